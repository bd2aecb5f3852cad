"""The library's four tabs."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from project.accounts.people import person
from social.forms import SearchForm
from social.lists import exports, people, videos
from social.lists import feed as feeds
from social.views import pages


def feed(request: HttpRequest) -> HttpResponse:
    page = feeds.page(person(request), request.GET.get("before", ""))
    return render(request, "social/feed.html", {"page": page})


def shared(request: HttpRequest) -> HttpResponse:
    page = pages.of_shares(request, exports.shares(person(request)))
    return render(request, "social/shared.html", {"page": page})


def most_liked(request: HttpRequest) -> HttpResponse:
    page = videos.most_liked(person(request), request.GET.get("before", ""))
    return render(request, "social/most_liked.html", {"page": page})


def search(request: HttpRequest) -> HttpResponse:
    form, page = SearchForm(request.GET), None
    if form.is_valid():
        page = pages.of_users(request, people.search(person(request), form.cleaned_data["q"]))
    return render(request, "social/people.html", {"form": form, "page": page})
