"""JSON Lines, for programs: one object a comment, with its text exactly as it was."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from functools import partial
from itertools import islice, repeat
from operator import methodcaller
from typing import Any, BinaryIO
from zoneinfo import ZoneInfo

import orjson

from downloads.formats.export import Column, Export, Kind
from downloads.formats.values import iso_time, well_formed

ROWS_AT_ONCE = 100
# JSON allows these inside a string, but some readers end a line at them.
LINE_BREAKS = {"\x85": rb"\u0085", "\u2028": rb"\u2028", "\u2029": rb"\u2029"}

Record = dict[str, Any]


def write(export: Export, out: BinaryIO) -> None:
    """orjson spells a time as `iso_time` does, and is quickest with Python's own UTC."""
    is_utc = export.zone.tzname(None) == "UTC"
    encode = partial(orjson.dumps, option=orjson.OPT_APPEND_NEWLINE | orjson.OPT_UTC_Z * is_utc)
    in_zone = methodcaller("astimezone", UTC if is_utc else export.zone)
    for some in _chunks(export.rows, export.columns, in_zone):
        try:
            lines = b"".join(map(encode, some))
        except orjson.JSONEncodeError:
            lines = b"".join(map(encode, map(_well_formed, some)))
        for character, escape in LINE_BREAKS.items():
            lines = lines.replace(character.encode(), escape)
        out.write(lines)


def records(
    rows: Iterable[Sequence[Any]], columns: Sequence[Column], zone: ZoneInfo
) -> Iterator[Record]:
    for some in _chunks(rows, columns, partial(iso_time, zone=zone)):
        yield from some


def _chunks(
    rows: Iterable[Sequence[Any]], columns: Sequence[Column], time: Callable[[datetime], object]
) -> Iterator[list[Record]]:
    names, unread = [column.name for column in columns], iter(rows)
    while some := list(map(dict, map(zip, repeat(names), islice(unread, ROWS_AT_ONCE)))):
        for name, kind, *_ in columns:
            if kind is Kind.OPTIONAL_TEXT:
                for record in some:
                    record[name] = record[name] or None
            elif kind is Kind.TIME:
                for record in some:
                    record[name] = record[name] and time(record[name])
        yield some


def _well_formed(record: Record) -> Record:
    return {name: well_formed(e) if isinstance(e, str) else e for name, e in record.items()}
