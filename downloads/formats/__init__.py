"""Rows in, file out. Each format is imported on first use, since openpyxl is slow to load."""

from dataclasses import dataclass, replace
from enum import Flag, auto
from typing import TYPE_CHECKING

from django.conf import settings
from django.utils.module_loading import import_string
from django.utils.translation import gettext_lazy as _

from .export import (
    CHANGE_COLUMN,
    CODER_COLUMNS,
    COLUMNS,
    LISTED_COLUMNS,
    REPLYING_TO_COLUMN,
    ROW_COLUMNS,
    SETTLED,
    VIDEO_COLUMNS,
    VIDEO_NAME_COLUMNS,
    About,
    Cell,
    Column,
    Export,
    Kind,
    LabelRow,
    ListedVideo,
    Row,
    Sheet,
    VideoRow,
    Writer,
    label_columns,
)

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


class Need(Flag):
    """What a writer needs to be given, beyond the usual rows and facts."""

    NOTHING = 0
    LANGUAGE = auto()  # People read it, so it is translated, and `About` has the title and videos.
    RECORD = auto()  # `About.record`, with the title and videos, if the rows are comments.
    REPLYING_TO = auto()  # `REPLYING_TO_COLUMN`
    DERIVED_DATA = auto()  # It is refused unless the site may derive data.
    FEW_COMMENTS = auto()  # It is refused above `limits.COMMENTS_PER_HTML`.


@dataclass(frozen=True)
class Format:
    """It is declared apart from its writer, so that nothing has to import the writer to ask."""

    label: "StrOrPromise"
    writer_path: str = ""
    needs: Need = Need.NOTHING
    has_layouts: bool = False
    is_binary: bool = False
    is_table: bool = True  # It has whatever columns it is given.
    media_type: str | None = None  # Python's own guess depends on the server's programs.


DEFAULT = "xlsx"
BUILT_IN = {
    "xlsx": Format(
        _("Excel workbook (.xlsx)"),
        "downloads.formats.xlsx.write",
        has_layouts=True,
        is_binary=True,
        media_type="application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    ),
    "csv": Format(
        _("CSV, for spreadsheets (.csv)"), "downloads.formats.csv.write", media_type="text/csv"
    ),
    "jsonl": Format(
        _("JSON Lines, exact text for programs (.jsonl)"), "downloads.formats.jsonl.write"
    ),
    "zip": Format(
        _("Research package, with a codebook (.zip)"),
        "downloads.formats.package.write",
        needs=Need.LANGUAGE | Need.RECORD | Need.REPLYING_TO,
        is_binary=True,
        media_type="application/zip",
    ),
    "html": Format(
        _("Web page, to read or print without Excel (.html)"),
        "downloads.formats.html.write",
        needs=Need.LANGUAGE | Need.FEW_COMMENTS,
        is_table=False,
        media_type="text/html; charset=utf-8",
    ),
    "graphml": Format(
        _("Reply network, for Gephi (.graphml)"),
        "downloads.formats.graphml.write",
        needs=Need.RECORD | Need.REPLYING_TO | Need.DERIVED_DATA,
        is_table=False,
        media_type="application/graphml+xml",
    ),
    "parquet": Format(
        _("Parquet, typed columns for programs (.parquet)"),
        "downloads.formats.parquet.write",
        needs=Need.RECORD,
        is_binary=True,
        media_type="application/vnd.apache.parquet",
    ),
}
NEEDS = {each.writer_path: each.needs for each in BUILT_IN.values()}


def named(name: str) -> Format:
    """An operator may give any ending any writer. The needs are then those of that writer."""
    usual, path = BUILT_IN.get(name) or Format(name), settings.EXPORT_FORMATS.get(name, "")
    if path == usual.writer_path:
        return usual
    return replace(usual, label=name, writer_path=path, needs=NEEDS.get(path, Need.NOTHING))


def writer(name: str) -> Writer:
    """Import the function that writes files ending in `name`; KeyError if there is none."""
    write: Writer = import_string(settings.EXPORT_FORMATS[name])
    return write


def choices() -> list[tuple[str, "StrOrPromise"]]:
    return [(name, named(name).label) for name in settings.EXPORT_FORMATS]


def plain() -> list[str]:
    """These formats can hold any table."""
    return [name for name in settings.EXPORT_FORMATS if named(name).needs in Need.RECORD]
