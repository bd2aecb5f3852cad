"""Reads. Single lookups go through the cache. Access never does."""

from typing import NamedTuple

from django.contrib.auth.models import AnonymousUser, User
from django.db.models import Exists, OuterRef, Q

from downloads.models import DownloadTask, Purpose, Video
from downloads.models.task import TaskQuerySet
from social.cache import keys, read_through
from social.models import Audience, Follow, Like, PersonCounts, Share, VideoCounts


class Counts(NamedTuple):
    followers: int = 0
    following: int = 0
    likes: int = 0


def is_following(user: User, target: User) -> bool:
    return read_through(
        keys.follow(user.pk, target.pk),
        lambda: Follow.objects.filter(follower=user.pk, target=target.pk).exists(),
    )


def are_friends(user: User, other: User) -> bool:
    return is_following(user, other) and is_following(other, user)


def has_liked(user: User, video: Video) -> bool:
    return read_through(
        keys.like(user.pk, video.pk),
        lambda: Like.objects.filter(user=user.pk, video=video.pk).exists(),
    )


def person_counts(user: User) -> Counts:
    def load() -> tuple[int, ...]:
        return PersonCounts.objects.filter(pk=user.pk).values_list(*Counts._fields).first() or ()

    return Counts(*read_through(keys.person(user.pk), load))


def like_count(video: Video) -> int:
    def load() -> int:
        return VideoCounts.objects.filter(pk=video.pk).values_list("likes", flat=True).first() or 0

    return read_through(keys.video(video.pk), load)


def shared_tasks(viewer: User | AnonymousUser) -> TaskQuerySet:
    """The shared exports and watches that the viewer may open, their own included."""
    tasks: TaskQuerySet = DownloadTask.objects.all()
    if not viewer.is_active:
        return tasks.none()
    follows_owner = Exists(Follow.objects.filter(follower=viewer.pk, target=OuterRef("user")))
    followed_back = Exists(Follow.objects.filter(follower=OuterRef("user"), target=viewer.pk))
    is_chosen = Exists(Share.people.through.objects.filter(share=OuterRef("share"), user=viewer.pk))
    may_open = (
        Q(user=viewer.pk)
        | Q(share__audience=Audience.EVERYONE)
        | Q(follows_owner, followed_back, share__audience=Audience.FRIENDS)
        | Q(is_chosen, share__audience=Audience.CHOSEN)
    )
    shareable = tasks.with_file() | tasks.filter(purpose=Purpose.WATCH, batch=None)
    return shareable.filter(may_open, share__isnull=False, user__is_active=True)
