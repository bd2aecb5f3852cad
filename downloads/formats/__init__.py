"""Rows in, file out. Each format is imported on first use, since openpyxl is slow to load."""

from typing import TYPE_CHECKING

from django.conf import settings
from django.utils.module_loading import import_string
from django.utils.translation import gettext_lazy as _

from .export import (
    CHANGE_COLUMN,
    COLUMNS,
    REPLYING_TO_COLUMN,
    ROW_COLUMNS,
    VIDEO_COLUMNS,
    About,
    Cell,
    ChangedRow,
    Column,
    Export,
    Kind,
    Row,
    VideoRow,
    Writer,
)

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

__all__ = [
    "CHANGE_COLUMN",
    "COLUMNS",
    "REPLYING_TO_COLUMN",
    "ROW_COLUMNS",
    "VIDEO_COLUMNS",
    "About",
    "Cell",
    "ChangedRow",
    "Column",
    "Export",
    "Kind",
    "Row",
    "VideoRow",
    "Writer",
    "choices",
    "writer",
]

LABELS = {
    "xlsx": _("Excel workbook (.xlsx)"),
    "csv": _("CSV, for spreadsheets (.csv)"),
    "jsonl": _("JSON Lines, exact text for programs (.jsonl)"),
    "zip": _("Research package, with a codebook (.zip)"),
}


def writer(name: str) -> Writer:
    """Import the function that writes files ending in `name`; KeyError if there is none."""
    write: Writer = import_string(settings.EXPORT_FORMATS[name])
    return write


def choices() -> list[tuple[str, "StrOrPromise"]]:
    return [(name, LABELS.get(name, name)) for name in settings.EXPORT_FORMATS]
