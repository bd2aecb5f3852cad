"""A person's page, a tab at a time, and following them."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from downloads.refusals import Refused
from project.accounts.people import person
from project.paging import Page
from social import queries, services
from social.lists import exports, people
from social.models import Like
from social.views import pages
from social.views.replies import button_or_back


def shared(request: HttpRequest, pk: int) -> HttpResponse:
    subject = _person_or_404(pk)
    shares = exports.shares(person(request), user=subject)
    return _tab(request, subject, "exports", pages.of_shares(request, shares))


def likes(request: HttpRequest, pk: int) -> HttpResponse:
    subject = _person_or_404(pk)
    page = pages.of_likes(request, Like.objects.filter(user=subject))
    return _tab(request, subject, "likes", page)


def followers(request: HttpRequest, pk: int) -> HttpResponse:
    subject = _person_or_404(pk)
    page = pages.of_follows(request, people.followers(subject), "follower_id")
    return _tab(request, subject, "followers", page)


def following(request: HttpRequest, pk: int) -> HttpResponse:
    subject = _person_or_404(pk)
    page = pages.of_follows(request, people.following(subject), "target_id")
    return _tab(request, subject, "following", page)


def friends(request: HttpRequest, pk: int) -> HttpResponse:
    subject = _person_or_404(pk)
    page = pages.of_follows(request, people.friends(subject), "target_id")
    return _tab(request, subject, "friends", page)


@require_POST
def follow(request: HttpRequest, pk: int) -> HttpResponse:
    subject = _person_or_404(pk)
    try:
        services.follow(person(request), subject)
    except Refused as refusal:
        messages.error(request, str(refusal))
        return redirect("profile", pk)
    return _button(request, subject)


@require_POST
def unfollow(request: HttpRequest, pk: int) -> HttpResponse:
    subject = _person_or_404(pk)
    services.unfollow(person(request), subject)
    return _button(request, subject)


def _person_or_404(pk: int) -> User:
    return get_object_or_404(people.active(), pk=pk)


def _tab(request: HttpRequest, subject: User, tab: str, page: Page[Any]) -> HttpResponse:
    context = {
        "card": people.card(person(request), subject),
        "counts": queries.person_counts(subject),
        "is_me": subject == request.user,
        "page": page,
    }
    return render(request, f"social/profile_{tab}.html", context)


def _button(request: HttpRequest, subject: User) -> HttpResponse:
    context = {"card": people.card(person(request), subject)}
    profile = reverse("profile", args=[subject.pk])
    return button_or_back(request, "social/follow_button.html", context, fallback=profile)
