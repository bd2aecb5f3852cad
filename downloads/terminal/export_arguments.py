"""Reads the command's arguments. Anything wrong with them is found here, before any quota goes."""

from argparse import ArgumentParser
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from django.contrib.auth.models import User
from django.utils import timezone

from downloads.comments.forms import FilterForm
from downloads.links import Found, Kind, name_of_list
from downloads.models import Sender
from downloads.models.conditions import (
    ANY_CHANGE,
    FILE_OPTIONS,
    FILTERS,
    OPTIONS,
    SCOPE_OPTIONS,
    Conditions,
    Layout,
)
from downloads.models.task import BUILT_IN_ACCOUNT
from downloads.terminal import bad_input, output
from downloads.terminal.arguments import add_options, owner, read_links, read_options, valid
from downloads.terminal.output import Output
from project.server import first_run


@dataclass(frozen=True)
class ExportArguments:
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
        refresh, quick = bool(options["fresh"] or options["changes"]), options["quick"]
        if quick and not refresh:
            raise bad_input("--quick goes with --refresh or --changes.")
        found = read_links(options["links"], options["list_file"])
        place = output.named(options["output"])
        format = output.format_of(place, options["format"])
        if not options["no_wait"]:
            place.require_writable(format)
        first_run.prepare()
        user = owner(options["user"])
        conditions, videos = read_options(options | {"format": format}, user)
        if options["layout"] == Layout.READING and not conditions.file_format.has_layouts:
            raise bad_input(f"--layout reading is for workbooks, and not for .{format}.")
        with timezone.override(conditions.zone):
            conditions = replace(conditions, filters=valid(FilterForm(data=options)).filters())
        path, no_wait = Path(options["list_file"] or ""), options["no_wait"]
        name = name_of_list(path.name) if path.suffix else ""  # A pipe has no ending.
        return cls(user, found, name, conditions, videos, refresh, quick, no_wait, place)

    @property
    def options(self) -> dict[str, Any]:
        """Return what `queue.submit` takes beside the links and the conditions."""
        return {
            "newest_videos": self.newest_videos,
            "refresh": self.refresh,
            "quick": self.quick,
            "left_out": self.found.refused,
            "label": self.list_name or self._label(),
            "sender": Sender.COMMAND,
        }

    def _label(self) -> str:
        """Reading a playlist's title costs a unit, so its id is the name where nobody sees it."""
        is_unseen = self.user.username == BUILT_IN_ACCOUNT and self.output != output.named(None)
        first, *others = self.found.links
        return first.value[:100] if is_unseen and first.kind == Kind.PLAYLIST and not others else ""


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("links", nargs="*", metavar="LINK", help="A video, playlist or channel.")
    add("--from", dest="list_file", metavar="FILE", help="A list of links. - is standard input.")
    add("-o", "--output", metavar="FILE", help="Its ending sets the format. - is standard output.")
    add("--user", metavar="NAME", help="The account that owns the download.")
    add("--no-wait", action="store_true", help="Only submit.")
    add("--wait-for-quota", action="store_true", help="When quota ends, wait for the reset.")
    add("--demo", action="store_true", help="Use made-up videos and no key.")
    add("--changes", action="store_const", const=ANY_CHANGE, help="Refresh, and write the changes.")
    add_options(parser, "the file", *FILE_OPTIONS, OPTIONS["order"])
    add_options(parser, "what is fetched", *SCOPE_OPTIONS, OPTIONS["fresh"], OPTIONS["quick"])
    add_options(parser, "filters, which save no quota", *FILTERS)
