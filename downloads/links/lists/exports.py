"""The videos of Threadsheet's own files.

Their layout is known, so the comments are not read. That lets in a file of any size up to the limit
for uploads, and keeps out the links that commenters wrote.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TYPE_CHECKING

from django.conf import settings
from django.utils import translation

from downloads.links.addresses import Kind
from downloads.links.lists.delimited import rows_of
from downloads.links.lists.headings import Form, parse_heading
from downloads.links.lists.parts import Parts
from downloads.links.lists.tables import TableRow, scan_tables
from downloads.links.meter import Meter
from downloads.links.text import Finding

if TYPE_CHECKING:
    from downloads.links.lists.workbooks import Workbook

_CSV = b"\xef\xbb\xbfcomment_id,parent_id,video_id,author,author_channel_id,text,"
_JSON_LINE = re.compile(
    rb'^\{"comment_id":"[^"\n]*+","parent_id":[^,\n]*+,"video_id":"([\w-]{11})"', re.MULTILINE
)
# A web page and a network name their videos at the top.
_LISTED = re.compile(
    rb'(?:<!doctype html>\s*+<html data-video-ids="|<\?xml .{,2000}?<data key="video_ids">)'
    rb"([\w -]*+)",
    re.DOTALL,
)
_PACKAGE_VIDEOS = "videos.csv"


def is_own_text(data: bytes) -> bool:
    return data.startswith(_CSV) or bool(_JSON_LINE.match(data) or _LISTED.match(data))


def scan_own_text(data: bytes, meter: Meter) -> Iterator[Finding]:
    if data.startswith(_CSV):
        ids = (row[2] for row in rows_of(data.decode(errors="replace"), meter) if row[2:])
    elif listed := _LISTED.match(data):
        ids = (each.decode() for each in listed[1].split())
    else:
        ids = (match[1].decode() for match in _JSON_LINE.finditer(data))
    return scan_tables([_each_once(chain(["video_id"], ids), meter)], meter)


def _each_once(texts: Iterable[str], meter: Meter) -> Iterator[TableRow]:
    for text in filter(None, dict.fromkeys(texts)):
        meter.count_row()
        yield TableRow({0: text}, {})


def is_package(parts: Parts) -> bool:
    return "datapackage.json" in parts and _PACKAGE_VIDEOS in parts


def scan_package(parts: Parts, meter: Meter) -> Iterator[Finding]:
    text = parts.content(_PACKAGE_VIDEOS).decode(errors="replace")
    ids = (row[0] for row in rows_of(text, meter) if row)  # Descriptions are long, and have links.
    return scan_tables([_each_once(ids, meter)], meter)


def sheets_to_read(book: "Workbook") -> list[Iterable[TableRow]]:
    """An export's own sheets give way to the one table that names its videos.

    It is known by their names, which last when another program saves it.
    """
    names = {path: name.rstrip("0123456789 ") for path, name in book.sheets.items()}
    paths = {name: path for path, name in reversed(names.items())}
    for own in _sheet_names():
        comments, videos, about = own
        is_export = comments in paths and about in paths
        if is_export and (table := _videos_in(book.rows(paths.get(videos, paths[about])))):
            return [table, *(book.rows(path) for path in names if names[path] not in own)]
    return [book.rows(path) for path in names]


def _sheet_names() -> Iterator[list[str]]:
    for language, _name in settings.LANGUAGES:
        with translation.override(language):
            names = [translation.pgettext("sheet", n) for n in ("Comments", "Videos", "About")]
        yield names


def _videos_in(rows: Iterator[TableRow]) -> Iterator[TableRow] | None:
    """Skip the facts above a table of videos. In a file of one video, a fact gives its id."""
    for row in rows:
        texts = list(row.texts.values())
        if len(texts) > 2:
            return chain([row], rows)
        if texts and parse_heading(texts[0]) == (Kind.VIDEO, Form.ID):
            return (TableRow({0: each}, {}) for each in texts)
    return None
