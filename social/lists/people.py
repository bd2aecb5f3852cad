"""Lists of people. Inactive accounts are in none of them."""

from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, QuerySet

from project.accounts import names
from social import queries
from social.models import Follow, Like


@dataclass(frozen=True)
class PersonCard:
    """A person, and how they stand to the viewer."""

    person: User
    followed: bool
    follows_back: bool

    @property
    def is_friend(self) -> bool:
        return self.followed and self.follows_back


def card(viewer: User, person: User) -> PersonCard:
    if viewer == person:
        return PersonCard(person, followed=False, follows_back=False)
    return PersonCard(
        person, queries.is_following(viewer, person), queries.is_following(person, viewer)
    )


def cards(viewer: User, user_ids: list[int]) -> list[PersonCard]:
    users = User.objects.annotate(
        followed=Exists(Follow.objects.filter(follower=viewer, target=OuterRef("pk"))),
        follows_back=Exists(Follow.objects.filter(follower=OuterRef("pk"), target=viewer)),
    ).in_bulk(user_ids)
    in_order = (users[pk] for pk in user_ids if pk in users)
    return [PersonCard(user, user.followed, user.follows_back) for user in in_order]


def active() -> QuerySet[User]:
    return User.objects.filter(is_active=True)


def search(viewer: User, text: str) -> QuerySet[User]:
    others = active().exclude(pk=viewer.pk)
    # With icontains, SQLite would fold the case of ASCII alone, and MySQL would drop accents.
    return others.filter(username__iregex=names.pattern(text)) if text else others


def followers(person: User) -> QuerySet[Follow]:
    return Follow.objects.filter(Exists(active().filter(pk=OuterRef("follower"))), target=person)


def following(person: User) -> QuerySet[Follow]:
    return Follow.objects.filter(Exists(active().filter(pk=OuterRef("target"))), follower=person)


def friends(person: User) -> QuerySet[Follow]:
    """Found among those whom the person follows, who are few even if their followers are many."""
    back = Follow.objects.filter(follower=OuterRef("target"), target=person)
    return following(person).filter(Exists(back))


def followed_likers(viewer: User, youtube_id: str) -> QuerySet[Follow]:
    liked = Like.objects.filter(user=OuterRef("target"), video__youtube_id=youtube_id)
    return following(viewer).filter(Exists(liked))
