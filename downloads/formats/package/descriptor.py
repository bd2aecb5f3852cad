"""datapackage.json, as version 1 of the Frictionless standard has it."""

from collections.abc import Sequence
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from django.utils import timezone
from django.utils.translation import gettext

from ..export import CHANGE_COLUMN, About, Column, Kind

TYPES = {
    Kind.TEXT: "string",
    Kind.OPTIONAL_TEXT: "string",
    Kind.LONG_TEXT: "string",
    Kind.NUMBER: "integer",
    Kind.TIME: "datetime",
    Kind.BOOLEAN: "boolean",
}
# In version 1 of the standard, a time without a declared format must be in UTC.
TIME_WITH_OFFSET = "%Y-%m-%dT%H:%M:%S%z"
# Stated in full, or a reader guesses it from the commenters' text.
DIALECT = {
    "delimiter": ",",
    "lineTerminator": "\r\n",
    "quoteChar": '"',
    "doubleQuote": True,
    "skipInitialSpace": False,
}


class Table(NamedTuple):
    name: str
    columns: Sequence[Column]
    size: int
    sha256: str

    @property
    def path(self) -> str:
        return f"{self.name}.csv"


def of(about: About, comments: Table, videos: Table, zone: ZoneInfo) -> dict[str, Any]:
    # A reply's parent need not be in a filtered file, so parent_id is no foreign key.
    video = {"fields": ["video_id"], "reference": {"resource": videos.name, "fields": ["video_id"]}}
    keys: dict[str, Any] = {"foreignKeys": [video]}
    if CHANGE_COLUMN not in comments.columns:  # Over weeks, a comment can go and come back.
        keys["primaryKey"] = ["comment_id"]
    return {
        "name": "youtube-comments",
        "title": about.title,
        "profile": "tabular-data-package",
        "created": timezone.now().isoformat(timespec="seconds"),
        "threadsheet": about.record,
        "resources": [
            _resource(comments, keys, zone),
            _resource(videos, {"primaryKey": ["video_id"]}, zone),
        ],
    }


def _field(column: Column, zone: ZoneInfo) -> dict[str, str]:
    has_offset = column.kind is Kind.TIME and zone.key != "UTC"
    return {
        "name": column.name,
        "type": TYPES[column.kind],
        **({"format": TIME_WITH_OFFSET} if has_offset else {}),
        "description": gettext(column.meaning),
    }


def _resource(table: Table, keys: dict[str, Any], zone: ZoneInfo) -> dict[str, Any]:
    fields = [_field(each, zone) for each in table.columns]
    return {
        "name": table.name,
        "path": table.path,
        "profile": "tabular-data-resource",
        "format": "csv",
        "mediatype": "text/csv",
        "encoding": "utf-8",
        "bytes": table.size,
        "hash": f"sha256:{table.sha256}",
        "dialect": DIALECT,
        "schema": {"fields": fields, **keys},
    }
