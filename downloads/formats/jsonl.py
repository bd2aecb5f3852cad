"""JSON Lines, for programs: one object a comment, with its text exactly as it was."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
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
    unwritten = _lines(export)
    while lines := b"".join(islice(unwritten, ROWS_AT_ONCE)):
        for character, escape in LINE_BREAKS.items():
            lines = lines.replace(character.encode(), escape)
        out.write(lines)


def records(
    rows: Iterable[Sequence[Any]], columns: Sequence[Column], zone: ZoneInfo
) -> Iterator[Record]:
    return map(dict, _refilled(rows, columns, partial(iso_time, zone=zone)))


def _lines(export: Export) -> Iterator[bytes]:
    """orjson spells a time as `iso_time` does. Those of the rows are in UTC already."""
    is_utc = export.zone.tzname(None) == "UTC"
    in_zone = None if is_utc else methodcaller("astimezone", export.zone)
    style = orjson.OPT_APPEND_NEWLINE | orjson.OPT_UTC_Z * is_utc
    for record in _refilled(export.rows, export.columns, in_zone):
        try:
            yield orjson.dumps(record, None, style)
        except orjson.JSONEncodeError:
            mended = {key: well_formed(e) if isinstance(e, str) else e for key, e in record.items()}
            yield orjson.dumps(mended, None, style)


def _refilled(
    rows: Iterable[Sequence[Any]], columns: Sequence[Column], time: Callable[[Any], object] | None
) -> Iterator[Record]:
    """Yield one dict again and again, since making a million takes seconds."""
    names, record = [column.name for column in columns], Record()
    optional = [column.name for column in columns if column.kind is Kind.OPTIONAL_TEXT]
    times = [(column.name, time) for column in columns if time and column.kind is Kind.TIME]
    for row in rows:
        record.update(zip(names, row, strict=True))
        for name in optional:
            record[name] = record[name] or None
        for name, convert in times:
            record[name] = record[name] and convert(record[name])
        yield record
