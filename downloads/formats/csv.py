"""CSV, for spreadsheets: text that would run as a formula gains an apostrophe."""

import codecs
import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import call
from typing import Any, BinaryIO
from zoneinfo import ZoneInfo

from downloads.formats.export import Column, Export, Kind
from downloads.formats.values import iso_time, well_formed

# No formula starts with -), and the emoticon ;-) is common.
SIGN = r"(?!-\))[=+\-@＝＋－＠]"
# An import may drop leading blanks and NULs, so they do not make a formula harmless.
FORMULA_START = re.compile(rf"[\t\r]|[\s\0]*{SIGN}")
# Where the list separator is a semicolon, our quotes stand in mid-cell and protect nothing. A cell
# then starts at each semicolon and line break, and a quote there, once doubled, reads as nothing.
BLANKS = r"(?:[^\S\r\n]|\0)*+"
BEFORE_INNER_FORMULA = re.compile(rf'[;\r\n]{BLANKS}"?{BLANKS}(?={SIGN})')


def write(export: Export, out: BinaryIO) -> None:
    out.write(codecs.BOM_UTF8)  # without it Excel assumes a legacy code page
    table = csv.writer(codecs.getwriter("utf-8")(out))
    table.writerow(map(_guarded, export.names))
    table.writerows(fields_of(export.rows, export.columns, export.zone, _guarded))


def fields_of(
    rows: Iterable[Sequence[Any]],
    columns: Sequence[Column],
    zone: ZoneInfo,
    spell_text: Callable[[str], str],
) -> Iterator[Iterator[str]]:
    by_kind: dict[Kind, Callable[[Any], str]] = {
        Kind.NUMBER: str,
        Kind.DECIMAL: str,
        Kind.TIME: lambda moment: iso_time(moment, zone),
        Kind.BOOLEAN: lambda flag: "true" if flag else "false",
    }
    converters = [by_kind.get(column.kind, spell_text) for column in columns]
    return (map(_or_blank if None in row else call, converters, row) for row in rows)


def _or_blank(convert: Callable[[Any], str], value: object) -> str:
    return "" if value is None else convert(value)


def _guarded(text: str) -> str:
    if FORMULA_START.match(text):
        text = "'" + text
    return well_formed(BEFORE_INNER_FORMULA.sub(_add_apostrophe, text))


def _add_apostrophe(match: re.Match[str]) -> str:
    return match[0] + "'"
