"""The library's tabs, a person's page, a video's page, and following, liking and sharing."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from downloads.access import find, own_or_404
from downloads.keys import Key
from downloads.models import DownloadTask, Video
from downloads.refusals import Refused
from project.accounts.people import person
from project.paging import Page, newest_first
from project.web.browsers import is_for_fragment
from project.web.local import local_path
from social import queries, services
from social.forms import SearchForm, ShareForm
from social.lists import exports, people, videos
from social.lists import feed as feeds
from social.models import Audience, Follow, Like, Share

EXPORT_OUTCOMES = {
    ShareForm.PRIVATE: _("This export is private now."),
    Audience.CHOSEN: _("The people you chose can open this export now."),
    Audience.FRIENDS: _("Your friends can open this export now."),
    Audience.EVERYONE: _("Everyone who is signed in can open this export now."),
}
WATCH_OUTCOMES = {
    ShareForm.PRIVATE: _("This watch is private now."),
    Audience.CHOSEN: _("The people you chose can open this watch now."),
    Audience.FRIENDS: _("Your friends can open this watch now."),
    Audience.EVERYONE: _("Everyone who is signed in can open this watch now."),
}


def feed(request: HttpRequest) -> HttpResponse:
    page = feeds.page(person(request), request.GET.get("before", ""))
    return render(request, "social/feed.html", {"page": page})


def shared(request: HttpRequest) -> HttpResponse:
    page = _page_of_exports(request, exports.shares(person(request)))
    return render(request, "social/shared.html", {"page": page})


def most_liked(request: HttpRequest) -> HttpResponse:
    page = videos.most_liked(person(request), request.GET.get("before", ""))
    return render(request, "social/most_liked.html", {"page": page})


def search(request: HttpRequest) -> HttpResponse:
    viewer, form, page = person(request), SearchForm(request.GET), None
    if form.is_valid():
        found = newest_first(request, people.search(viewer, form.cleaned_data["q"]))
        page = found.showing(people.cards(viewer, [user.pk for user in found.items]))
    return render(request, "social/people.html", {"form": form, "page": page})


def profile(request: HttpRequest, pk: int, tab: str) -> HttpResponse:
    subject = get_object_or_404(people.active(), pk=pk)
    context = {
        "page": _page_of_tab(request, subject, tab),
        "card": people.card(person(request), subject),
        "counts": queries.person_counts(subject),
        "is_me": subject == request.user,
    }
    return render(request, f"social/profile_{tab}.html", context)


def video(request: HttpRequest, youtube_id: str) -> HttpResponse:
    """Every id has a page, so none tells what was fetched."""
    page = exports.of_video(person(request), youtube_id, request.GET.get("before", ""))
    context = {
        "video": videos.card(person(request), youtube_id),
        "page": page,
        # Later pages of exports stand alone, since `?before=` can mean only one list.
        "likers": _page_of_likers(request, youtube_id) if page.is_first else None,
    }
    return render(request, "social/video.html", context)


def likers(request: HttpRequest, youtube_id: str) -> HttpResponse:
    card = videos.card(person(request), youtube_id)
    context = {"video": card, "page": _page_of_likers(request, youtube_id)}
    return render(request, "social/video_likers.html", context)


@require_POST
def set_following(request: HttpRequest, pk: int, on: bool) -> HttpResponse:
    viewer, subject = person(request), get_object_or_404(people.active(), pk=pk)
    change = services.follow if on else services.unfollow
    try:
        change(viewer, subject)
    except Refused as refusal:
        messages.error(request, str(refusal))
        return redirect("profile", pk)
    context = {"card": people.card(viewer, subject)}
    page = reverse("profile", args=[pk])
    return _button_or_back(request, "social/follow_button.html", context, fallback=page)


@require_POST
def set_liked(request: HttpRequest, youtube_id: str, on: bool) -> HttpResponse:
    viewer = person(request)
    if on:
        services.like(viewer, Video.objects.get_or_create(youtube_id=youtube_id)[0])
    elif known := Video.objects.filter(youtube_id=youtube_id).first():
        services.unlike(viewer, known)
    context = {"video": videos.card(viewer, youtube_id)}
    page = reverse("video", args=[youtube_id])
    return _button_or_back(request, "social/like_button.html", context, fallback=page)


def choose_audience(request: HttpRequest, key: Key) -> HttpResponse:
    """Only the owner may choose. Staff may open an export, but not publish it."""
    download = own_or_404(person(request), find(key))
    if request.method != "POST":  # The footer of a refused form leads back to this address.
        return redirect(download)
    form = ShareForm(download, request.POST)
    if form.has_error("audience"):
        messages.error(request, _("Choose who can open this export."))
        return redirect(download)
    if form.errors:  # An address could not carry a long list, and would put the names in logs.
        return render(request, "social/share.html", {"download": download, "share_form": form})
    try:
        form.save()
    except Refused as refusal:
        messages.error(request, str(refusal))
    else:
        outcomes = WATCH_OUTCOMES if download.is_check else EXPORT_OUTCOMES
        messages.success(request, outcomes[form.cleaned_data["audience"]])
    return redirect(download)


def _button_or_back(
    request: HttpRequest, template: str, context: dict[str, Any], *, fallback: str
) -> HttpResponse:
    """Answer a like or a follow in place with JavaScript, and by going back without it."""
    back = local_path(request.POST.get("next", "")) or fallback
    if not is_for_fragment(request):
        return HttpResponseRedirect(back)
    response = render(request, template, {**context, "back": back, "is_answer": True})
    response["HX-Trigger"] = "relation-changed"  # A profile then reloads its counts.
    return response


def _page_of_tab(request: HttpRequest, subject: User, tab: str) -> Page[Any]:
    match tab:
        case "exports":
            return _page_of_exports(request, exports.shares(person(request), user=subject))
        case "followers":
            return _page_of_people(request, people.followers(subject), end="follower_id")
        case "following":
            return _page_of_people(request, people.following(subject))
        case "friends":
            return _page_of_people(request, people.friends(subject))
    likes = newest_first(request, Like.objects.filter(user=subject), "like_by_user")
    cards = videos.cards(person(request), [like.video_id for like in likes.items])
    return likes.showing(list(cards.values()))


def _page_of_likers(request: HttpRequest, youtube_id: str) -> Page[people.PersonCard]:
    return _page_of_people(request, people.followed_likers(person(request), youtube_id))


def _page_of_people(
    request: HttpRequest, follows: QuerySet[Follow], end: str = "target_id"
) -> Page[people.PersonCard]:
    index = "follow_by_target" if end == "follower_id" else "follow_by_follower"
    page = newest_first(request, follows, index)
    user_ids = [getattr(follow, end) for follow in page.items]
    return page.showing(people.cards(person(request), user_ids))


def _page_of_exports(request: HttpRequest, shares: QuerySet[Share]) -> Page[DownloadTask]:
    page = newest_first(request, shares)
    return page.showing([share.task for share in page.items])
