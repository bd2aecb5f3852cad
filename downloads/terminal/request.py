"""Reads the command's arguments. Anything wrong with them is found here, before any quota goes."""

import re
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime, tzinfo
from pathlib import Path
from typing import Any, Self

from django.conf import settings
from django.contrib.auth.models import User
from django.utils import timezone

from downloads.clock import spell_zone
from downloads.comments.forms import LONGEST_TEXT
from downloads.links import (
    Found,
    Kind,
    name_of_list,
)
from downloads.models import Sender
from downloads.models.conditions import (
    ANY_CHANGE,
    WORKBOOK,
    Conditions,
    Filters,
    InvalidConditions,
    Layout,
    Order,
)
from downloads.models.task import BUILT_IN_ACCOUNT
from downloads.search.query import Query
from downloads.terminal import bad_input, output
from downloads.terminal.arguments import owner, read_links, read_newest_videos
from downloads.terminal.output import Output
from downloads.youtube.records import SURROGATE
from project import wall_clock
from project.accounts.preferences import language_of, time_zone_of
from project.server import first_run


@dataclass(frozen=True)
class Request:
    user: User
    found: Found
    list_name: str
    conditions: Conditions
    newest_videos: int | None
    refresh: bool
    quick: bool
    no_wait: bool
    output: Output

    @classmethod
    def read(cls, options: dict[str, Any]) -> Self:
        refresh, quick = options["refresh"] or options["changes"], options["quick"]
        if quick and not refresh:
            raise bad_input("--quick goes with --refresh or --changes.")
        found = read_links(options["links"], options["list_file"])
        place = output.named(options["output"])
        format = output.format_of(place, options["format"])
        if not options["no_wait"]:
            place.require_writable(format)
        first_run.prepare()
        user = owner(options["user"])
        conditions = _conditions(options, user, format)
        videos = read_newest_videos(options)
        path, no_wait = options["list_file"], options["no_wait"]
        name = name_of_list(path.name) if path and path.suffix else ""  # A pipe has no ending.
        return cls(user, found, name, conditions, videos, refresh, quick, no_wait, place)

    @property
    def options(self) -> dict[str, Any]:
        """What `queue.submit` takes beside the links and the conditions."""
        return {
            "newest_videos": self.newest_videos,
            "refresh": self.refresh,
            "quick": self.quick,
            "left_out": self.found.refused,
            "label": self.list_name or self._label(),
            "sender": Sender.COMMAND,
        }

    def _label(self) -> str:
        """A playlist's title costs a unit, so its id will do where nobody would see the title."""
        is_unseen = self.user.username == BUILT_IN_ACCOUNT and self.output != output.named(None)
        first, *others = self.found.links
        return first.value[:100] if is_unseen and first.kind == Kind.PLAYLIST and not others else ""


def add_arguments(parser: ArgumentParser) -> None:
    add, languages = parser.add_argument, list(dict(settings.LANGUAGES))
    add("links", nargs="*", metavar="LINK", help="a video, playlist or channel")
    add("-o", "--output", metavar="FILE", help="its ending sets the format; - is standard output")
    add("--from", dest="list_file", type=Path, metavar="FILE", help="links in xlsx or any text")
    add("--format", help="the format where no file name gives one; default: xlsx")
    add("--layout", type=str.lower, choices=Layout.values, help="of a workbook; default: data")
    add("--language", type=str.lower, choices=languages, help="of the reading layout or a zip")
    add("--pseudonyms", action="store_true", help="replace commenters' names and ids")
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
    add("--refresh", "--fresh", action="store_true", help="fetch now, and say what has changed")
    add("--changes", action="store_true", help="refresh, and write only what has changed")
    add(
        "--quick",
        action="store_true",
        help="refresh for less: carry unchanged threads' replies over",
    )
    add("--no-wait", action="store_true", help="only submit")
    add("--wait-for-quota", action="store_true", help="wait for the reset when quota ends")
    add("--demo", action="store_true", help="use made-up videos and no key")


def _conditions(options: dict[str, Any], user: User, format: str) -> Conditions:
    if options["layout"] == Layout.READING and format != WORKBOOK:
        raise bad_input(f"--layout reading is for workbooks, and not for .{format}.")
    try:
        layout = Conditions(
            order=options["order"].lower(),
            format=format,
            layout=options["layout"] or Conditions.layout,
            pseudonyms_of=user.pk if options["pseudonyms"] else None,
            named_time_zone=spell_zone(options["time_zone"] or ""),
            named_language=options["language"] or "",
        ).localized(time_zone_of(user.pk), language_of(user.pk))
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
    Query.typed(query)  # Its refusal is the hint.
    until = _until(options["until"], zone) if options["until"] else None
    return Filters(query=query, author=author, until=until, changes=ANY_CHANGE * options["changes"])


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
