"""Reads the command's arguments. Anything wrong with them is found here, before any quota goes."""

from argparse import ArgumentParser
from dataclasses import replace
from typing import Any

from django.utils import timezone

from downloads import formats
from downloads.comments import labelled
from downloads.comments.forms import FilterForm
from downloads.models import Memberships, Mute
from downloads.models.conditions import (
    ANY_CHANGE,
    FILE_OPTIONS,
    FILTERS,
    OPTIONS,
    SCOPE_OPTIONS,
    Layout,
)
from downloads.terminal import bad_input, output
from downloads.terminal.arguments import Request, add_options, add_videos, read_found, valid
from downloads.terminal.output import Output


def read(options: dict[str, Any]) -> tuple[Request, Output]:
    place = output.named(options["output"])
    format = output.format_of(place, options["format"])
    if not options["no_wait"]:
        place.require_writable(format)
    if options["layout"] == Layout.READING and not formats.named(format).has_layouts:
        raise bad_input(f"--layout reading is for workbooks, and not for .{format}.")
    return read_request(options | {"format": format}), place


def read_request(options: dict[str, Any]) -> Request:
    refresh, quick = bool(options["fresh"] or options["changes"]), options["quick"]
    if quick and not refresh:
        raise bad_input("--quick goes with --refresh or --changes.")
    request = Request.read(options, read_found(options), refresh=refresh, quick=quick)
    conditions = request.conditions
    with timezone.override(conditions.zone):
        filters = valid(FilterForm(Memberships(request.user.pk), data=options)).filters()
    filters = Mute.filled_in(filters, request.user.pk, conditions)
    conditions = labelled.for_a_file(replace(conditions, filters=filters), request.user.pk)
    return replace(request, conditions=conditions)


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--output", metavar="FILE", help="Its ending sets the format. - is standard output.")
    add("--no-wait", action="store_true", help="Only submit.")
    add_comments(parser)
    add_options(parser, "the file", *FILE_OPTIONS, OPTIONS["order"])


def add_comments(parser: ArgumentParser) -> None:
    """Add what decides which comments are taken."""
    parser.add_argument(
        "--changes", action="store_const", const=ANY_CHANGE, help="Refresh, and take the changes."
    )
    add_videos(parser)
    add_options(parser, "what is fetched", *SCOPE_OPTIONS, OPTIONS["fresh"], OPTIONS["quick"])
    add_options(parser, "filters, which save no quota", *FILTERS)
