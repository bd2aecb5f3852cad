"""JSON Lines, for programs: one object a comment, with its text exactly as it was."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, BinaryIO
from zoneinfo import ZoneInfo

from downloads.formats.export import Column, Export, Kind
from downloads.formats.values import iso_time, well_formed

ENCODER = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":"))

# JSON allows these inside a string, but some readers end a line at them.
LINE_BREAKS = {"\x85": r"\u0085", "\u2028": r"\u2028", "\u2029": r"\u2029"}


def write(export: Export, out: BinaryIO) -> None:
    for record in records(export.rows, export.columns, export.zone):
        out.write(_line(record))


def records(
    rows: Iterable[Sequence[Any]], columns: Sequence[Column], zone: ZoneInfo
) -> Iterator[dict[str, Any]]:
    names = [column.name for column in columns]
    optional = [column.name for column in columns if column.kind is Kind.OPTIONAL_TEXT]
    times = [column.name for column in columns if column.kind is Kind.TIME]
    for row in rows:
        record: dict[str, Any] = dict(zip(names, row, strict=True))
        for name in optional:
            record[name] = record[name] or None
        for name in times:
            record[name] = record[name] and iso_time(record[name], zone)
        yield record


def _line(record: dict[str, object]) -> bytes:
    line = well_formed(ENCODER.encode(record))
    for character, escape in LINE_BREAKS.items():
        line = line.replace(character, escape)
    return f"{line}\n".encode()
