"""A video's page, and liking it. Every id has a page, so none tells what was fetched."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_POST

from downloads.models import Video
from project.accounts.people import person
from project.paging import Page
from social import services
from social.lists import exports, people, videos
from social.views import pages
from social.views.replies import button_or_back


def detail(request: HttpRequest, youtube_id: str) -> HttpResponse:
    page = exports.of_video(person(request), youtube_id, request.GET.get("before", ""))
    context = {
        "video": videos.card(person(request), youtube_id),
        "page": page,
        # Later pages of exports stand alone, since `?before=` can mean only one list.
        "likers": _likers(request, youtube_id) if page.is_first else None,
    }
    return render(request, "social/video.html", context)


def likers(request: HttpRequest, youtube_id: str) -> HttpResponse:
    video = videos.card(person(request), youtube_id)
    context = {"video": video, "page": _likers(request, youtube_id)}
    return render(request, "social/video_likers.html", context)


@require_POST
def like(request: HttpRequest, youtube_id: str) -> HttpResponse:
    services.like(person(request), Video.objects.get_or_create(youtube_id=youtube_id)[0])
    return _button(request, youtube_id)


@require_POST
def unlike(request: HttpRequest, youtube_id: str) -> HttpResponse:
    if video := Video.objects.filter(youtube_id=youtube_id).first():
        services.unlike(person(request), video)
    return _button(request, youtube_id)


def _likers(request: HttpRequest, youtube_id: str) -> Page[people.PersonCard]:
    follows = people.followed_likers(person(request), youtube_id)
    return pages.of_follows(request, follows, "target_id")


def _button(request: HttpRequest, youtube_id: str) -> HttpResponse:
    context = {"video": videos.card(person(request), youtube_id)}
    page = reverse("video", args=[youtube_id])
    return button_or_back(request, "social/like_button.html", context, fallback=page)
