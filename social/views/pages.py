"""Pages of relations, turned into pages of what their rows show."""

from typing import Literal

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest

from downloads.models import DownloadTask
from project.accounts.people import person
from project.paging import Page, newest_first
from social.lists import people, videos
from social.models import Follow, Like, Share


def of_users(request: HttpRequest, users: QuerySet[User]) -> Page[people.PersonCard]:
    page = newest_first(request, users)
    return page.showing(people.cards(person(request), [user.pk for user in page.items]))


def of_follows(
    request: HttpRequest, follows: QuerySet[Follow], end: Literal["follower_id", "target_id"]
) -> Page[people.PersonCard]:
    index = "follow_by_target" if end == "follower_id" else "follow_by_follower"
    page = newest_first(request, follows, index)
    user_ids = [getattr(follow, end) for follow in page.items]
    return page.showing(people.cards(person(request), user_ids))


def of_likes(request: HttpRequest, likes: QuerySet[Like]) -> Page[videos.VideoCard]:
    page = newest_first(request, likes, "like_by_user")
    cards = videos.cards(person(request), [like.video_id for like in page.items])
    return page.showing(list(cards.values()))


def of_shares(request: HttpRequest, shares: QuerySet[Share]) -> Page[DownloadTask]:
    page = newest_first(request, shares)
    return page.showing([share.task for share in page.items])
