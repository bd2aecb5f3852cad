"""Reads the command's arguments. Anything wrong with them is found here, before any quota goes."""

import re
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime, tzinfo
from pathlib import Path
from typing import Any, Self

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.utils import timezone

from downloads import limits, queue
from downloads.comments import wall_clock
from downloads.comments.forms import LONGEST_TEXT
from downloads.links import (
    VIDEO_ID,
    Found,
    Kind,
    LinkError,
    find_links,
    gather_links,
    require_links,
)
from downloads.models.conditions import Conditions, Filters, InvalidConditions, Order
from downloads.models.work import BUILT_IN_ACCOUNT
from downloads.search.query import Query
from downloads.terminal import bad_input, output
from downloads.terminal.output import Output
from downloads.youtube.records import SURROGATE
from project.accounts.preferences import time_zone_of
from project.server import first_run


@dataclass(frozen=True)
class Request:
    user: User
    found: Found
    conditions: Conditions
    newest_videos: int | None
    fresh: bool
    output: Output

    @classmethod
    def read(cls, options: dict[str, Any]) -> Self:
        found = _links(options)
        place = output.named(options["output"])
        format = output.format_of(place, options["format"])
        if not options["no_wait"]:
            place.require_writable(format)
        first_run.prepare()
        user = _owner(options["user"])
        conditions = _conditions(options, user, format)
        return cls(user, found, conditions, options["newest_videos"], options["fresh"], place)

    def submit(self) -> queue.Receipt:
        return queue.submit(
            self.user,
            self.found.links,
            self.conditions,
            newest_videos=self.newest_videos,
            fresh=self.fresh,
            left_out=self.found.refused,
            label=self._label(),
        )

    def _label(self) -> str:
        """A playlist's title costs a unit, so its id will do where nobody would see the title."""
        is_unseen = self.user.username == BUILT_IN_ACCOUNT and self.output != output.named(None)
        first, *others = self.found.links
        return first.value[:100] if is_unseen and first.kind == Kind.PLAYLIST and not others else ""


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("links", nargs="*", metavar="LINK", help="a video, playlist or channel")
    add("-o", "--output", metavar="FILE", help="its ending sets the format; - is standard output")
    add("--from", dest="list_file", type=Path, metavar="FILE", help="links in txt, csv, tsv, xlsx")
    add("--format", help="the format where no file name gives one; default: xlsx")
    add("--order", default=Order.TIME.value, metavar="O", help=", ".join(Order.values))
    add("--newest", type=int, metavar="N", help="only the newest N threads")
    add("--since", metavar="DATE", help="only threads since 2026-03-09 or 2026-03-09T16:30")
    add("--no-replies", action="store_true", help="only top-level comments")
    add("--search", default="", metavar="QUERY", help='all words, "a phrase", a OR b, -word')
    add("--author", default="", metavar="TEXT", help="part of a name, or a channel's id")
    add("--until", metavar="DATE", help="only comments up to the end of that day or minute")
    add("--newest-videos", type=int, metavar="N", help="only the newest N videos of each list")
    add("--time-zone", metavar="ZONE", help="such as Asia/Shanghai; default: the user's, or UTC")
    add("--user", metavar="NAME", help="the account that owns the task")
    add("--fresh", action="store_true", help="fetch now, even if there is a recent copy")
    add("--no-wait", action="store_true", help="only submit")
    add("--wait-for-quota", action="store_true", help="wait for the reset when quota ends")
    add("--demo", action="store_true", help="use made-up videos and no key")


def _links(options: dict[str, Any]) -> Found:
    arguments = list(map(_as_link, options["links"]))
    text, path = "\n".join(arguments), options["list_file"]
    try:
        for argument in arguments:
            _require_usable(argument)
        if not path:
            return gather_links(text)
        with path.open("rb") as file:
            return gather_links(text, file)
    except LinkError as error:
        raise bad_input(error, error.code) from error
    except OSError as error:
        raise bad_input(f"Cannot read {path}: {error.strerror}.") from error


def _as_link(argument: str) -> str:
    """In a list, a token such as commentText is a heading. As an argument, it is meant as an id."""
    is_mixed_case = not (argument[1:].islower() or argument.isupper() or argument.isdigit())
    return f"youtu.be/{argument}" if VIDEO_ID.fullmatch(argument) and is_mixed_case else argument


def _require_usable(argument: str) -> None:
    for refusal in find_links(argument).refused:
        raise bad_input(f"{refusal.text}: {refusal.message}", refusal.code)
    try:
        require_links(argument)
    except LinkError as error:
        raise bad_input(f"{argument[:100]}: {error}", error.code) from error


def _owner(name: str | None) -> User:
    if name in (None, BUILT_IN_ACCOUNT):
        locked_out = {"is_active": False, "password": make_password(None)}
        return User.objects.get_or_create(username=BUILT_IN_ACCOUNT, defaults=locked_out)[0]
    if not (user := User.objects.filter(username=User.normalize_username(name)).first()):
        raise bad_input(f"There is no account named {name!r}.")
    if not user.is_active:
        raise bad_input(f"The account {name!r} is deactivated, so it may spend no quota.")
    return user


def _conditions(options: dict[str, Any], user: User, format: str) -> Conditions:
    videos = options["newest_videos"]
    if videos is not None and not 0 < videos <= limits.VIDEOS_PER_BATCH:
        raise bad_input(f"--newest-videos must be from 1 to {limits.VIDEOS_PER_BATCH:,}.")
    try:
        layout = Conditions(
            order=options["order"].lower(),
            format=format,
            time_zone=options["time_zone"] or time_zone_of(user.pk),
        )
        return replace(
            layout,
            newest=options["newest"],
            since=_since(options["since"], layout.zone) if options["since"] else None,
            replies=not options["no_replies"],
            filters=_filters(options, layout.zone),
        )
    except InvalidConditions as error:
        raise bad_input(f"Bad options: {error}.") from error


def _filters(options: dict[str, Any], zone: tzinfo) -> Filters:
    query, author = options["search"].strip(), options["author"].strip()
    if SURROGATE.search(query + author):
        raise bad_input("--search or --author has bytes that are no text in this terminal.")
    if len(author) > LONGEST_TEXT:
        raise bad_input(f"--author can have {LONGEST_TEXT} characters.")
    Query.parse(query)  # Its refusal is the hint.
    until = _until(options["until"], zone) if options["until"] else None
    return Filters(query=query, author=author, until=until)


def _since(text: str, zone: tzinfo) -> datetime:
    with _reading_date("--since", text):
        moment = datetime.fromisoformat(text)
        moment = moment.replace(tzinfo=moment.tzinfo or zone).astimezone(UTC)
    if moment > timezone.now():
        raise bad_input(f"--since {text} is in the future.")
    return moment


def _until(text: str, zone: tzinfo) -> datetime:
    """All of the day or the minute that it names, as on the site."""
    with _reading_date("--until", text):
        moment = datetime.fromisoformat(text)
        zone, minute = moment.tzinfo or zone, moment.replace(tzinfo=None)
        if re.search(r"[T ]\d\d:?\d\d:?\d\d", text, re.IGNORECASE):  # It names a second.
            return moment.replace(tzinfo=zone).astimezone(UTC)
        is_day = len(text) <= len("2026-03-09")
        return wall_clock.last_instant(
            minute.replace(hour=23, minute=59) if is_day else minute, zone
        )


@contextmanager
def _reading_date(flag: str, text: str) -> Iterator[None]:
    try:
        yield
    except (OverflowError, ValueError) as error:
        raise bad_input(f"{flag} needs a date like 2026-03-09, not {text!r}.") from error
