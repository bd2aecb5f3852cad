"""The research package: exact tables, their schema for programs, and a README for people."""

import csv
import hashlib
import json
import re
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from functools import partial
from io import StringIO
from itertools import chain, islice
from typing import Any, BinaryIO, NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo
from zoneinfo import ZoneInfo

from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.translation import gettext

from downloads import limits
from downloads.formats.archives import closing, new_archive
from downloads.formats.csv import fields_of
from downloads.formats.export import (
    CHANGE_COLUMN,
    CODER_COLUMNS,
    DEFINITION_COLUMNS,
    VIDEO_COLUMNS,
    About,
    Cell,
    Column,
    Export,
    Kind,
)
from downloads.formats.networks import REPLY_COLUMNS, SHARED_COLUMNS, networks_of
from downloads.formats.values import iso_time, well_formed

ROWS_AT_ONCE = 250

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

# An underscore inside a word, and an ampersand that begins no entity, mean nothing there.
MARKUP = re.compile(r"[\\`*\[\]<>|~$]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)")
IN_CODE = re.compile("[`|]")  # A codebook's name is in a column's, and these would end its cell.
READR_TYPES = {Kind.NUMBER: "d", Kind.BOOLEAN: "l", Kind.TIME: "T"}


class Table(NamedTuple):
    name: str
    columns: Sequence[Column]
    size: int
    sha256: str

    @property
    def path(self) -> str:
        return f"{self.name}.csv"


def write(export: Export, out: BinaryIO) -> None:
    with new_archive(out) as archive:
        add = partial(_write_table, archive, export.zone)
        comments, *networks = _write_comments(export, add)
        about = export.about()
        tables = [comments, add("videos", VIDEO_COLUMNS, about.videos), *networks]
        if about.labels:
            tables.append(add("labels", DEFINITION_COLUMNS, about.labels))
        described = _descriptor(about, tables, export.zone)
        _write_text(
            archive, "datapackage.json", json.dumps(described, ensure_ascii=False, indent=2)
        )
        _write_text(archive, "README.md", _readme(about, tables, export.zone))


def _write_comments(export: Export, add: Callable[..., Table]) -> Iterator[Table]:
    """Write the comments, and then their networks if the export has them."""
    if not export.has_networks:
        yield add("comments", export.columns, export.rows)
        return
    with networks_of(export.names) as networks:
        yield add("comments", export.columns, networks.noting(export.rows))
        yield add("reply_network", REPLY_COLUMNS, networks.replies())
        if 1 < len(export.titles) <= limits.VIDEOS_PER_NETWORK:
            yield add("video_network", SHARED_COLUMNS, networks.shared_commenters())


def _write_table(
    archive: ZipFile,
    zone: ZoneInfo,
    name: str,
    columns: Sequence[Column],
    rows: Iterable[Sequence[Any]],
) -> Table:
    digest, size = hashlib.sha256(), 0
    lines = chain(
        [[column.name for column in columns]], fields_of(rows, columns, zone, well_formed)
    )
    # Its size is not known yet, and may pass 2 GiB.
    with closing(archive.open(_member(f"{name}.csv"), "w", force_zip64=True)) as part:
        while data := _encoded(islice(lines, ROWS_AT_ONCE)):
            digest.update(data)
            size += part.write(data)
    return Table(name, columns, size, digest.hexdigest())


def _encoded(lines: Iterable[Iterable[str]]) -> bytes:
    csv.writer(text := StringIO(newline="")).writerows(lines)
    return text.getvalue().encode()


def _write_text(archive: ZipFile, name: str, text: str) -> None:
    with closing(archive.open(_member(name), "w")) as part:
        part.write(well_formed(text.rstrip() + "\n").encode())


def _member(name: str) -> ZipInfo:
    """By default a member would be dated 1980, and readable by nobody else."""
    member = ZipInfo(name, time.localtime()[:6])
    member.compress_type, member.external_attr = ZIP_DEFLATED, 0o644 << 16
    return member


def _descriptor(about: About, tables: list[Table], zone: ZoneInfo) -> dict[str, Any]:
    """datapackage.json follows version 1 of the Frictionless standard."""
    comments, videos, *others = tables
    # A reply's parent need not be in a filtered file, so parent_id is no foreign key.
    video = {"fields": ["video_id"], "reference": {"resource": videos.name, "fields": ["video_id"]}}
    keys: dict[str, Any] = {"foreignKeys": [video]}
    # Over weeks, a comment can go and come back. It can also have several coders.
    if not {CHANGE_COLUMN, *CODER_COLUMNS} & set(comments.columns):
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
            *(_resource(each, {}, zone) for each in others),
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


def _readme(about: About, tables: list[Table], zone: ZoneInfo) -> str:
    def plain(value: Cell) -> str:
        """Titles and searches stay text, and on one line."""
        if isinstance(value, datetime):
            return iso_time(value.replace(microsecond=0), zone)
        return MARKUP.sub(r"\\\g<0>", " ".join(str("" if value is None else value).split()))

    short = [each for each in about.videos if not each.is_whole]
    context = {
        "title": plain(about.title),
        "facts": [(label, plain(value)) for label, value in about.facts],
        "missing": [(plain(each.video_id), plain(each.title), each.explanation) for each in short],
        "record": about.record,
        "methods": plain(about.methods),
        "citation": plain(about.citation),
        "tables": list(map(_described, tables)),
        "has_networks": any(each.columns == REPLY_COLUMNS for each in tables),
        "has_too_many_videos": len(about.videos) > limits.VIDEOS_PER_NETWORK,
        "most_videos": f"{limits.VIDEOS_PER_NETWORK:,}",
        "labels": [list(map(plain, each[:3])) for each in about.labels],
    }
    return render_to_string("package/README.md", context).lstrip()


def _described(table: Table) -> dict[str, object]:
    def named(kind: Kind) -> str:
        return json.dumps([each.name for each in table.columns if each.kind is kind])

    return {
        "name": table.name,
        "path": table.path,
        "codebook": [
            (IN_CODE.sub("_", name), TYPES[kind], gettext(meaning))
            for name, kind, _, meaning in table.columns
        ],
        "numbers": named(Kind.NUMBER),
        "flags": named(Kind.BOOLEAN),
        "times": named(Kind.TIME),
        "readr_types": "".join(READR_TYPES.get(each.kind, "c") for each in table.columns),
    }
