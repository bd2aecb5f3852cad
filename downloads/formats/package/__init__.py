"""The research package: exact tables, their schema for programs, and a README for people."""

import csv
import hashlib
import json
import time
from collections.abc import Iterable, Sequence
from io import StringIO
from itertools import chain, islice
from typing import Any, BinaryIO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo
from zoneinfo import ZoneInfo

from ..archives import closing, new_archive
from ..csv import fields_of
from ..export import VIDEO_COLUMNS, Column, Export
from ..values import well_formed
from . import descriptor, readme
from .descriptor import Table

ROWS_AT_ONCE = 250


def write(export: Export, out: BinaryIO) -> None:
    with new_archive(out) as archive:
        comments = _write_table(archive, "comments", export.columns, export.rows, export.zone)
        about = export.about()
        videos = _write_table(archive, "videos", VIDEO_COLUMNS, about.videos, export.zone)
        described = descriptor.of(about, comments, videos, export.zone)
        _write_text(
            archive, "datapackage.json", json.dumps(described, ensure_ascii=False, indent=2)
        )
        _write_text(archive, "README.md", readme.of(about, comments, videos, export.zone))


def _write_table(
    archive: ZipFile,
    name: str,
    columns: Sequence[Column],
    rows: Iterable[Sequence[Any]],
    zone: ZoneInfo,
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
    """By default it would be dated 1980, and readable by nobody else."""
    member = ZipInfo(name, time.localtime()[:6])
    member.compress_type, member.external_attr = ZIP_DEFLATED, 0o644 << 16
    return member
