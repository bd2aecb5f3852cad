"""JSON Lines, for programs: one object a comment, with its text exactly as it was."""

import json
from typing import BinaryIO
from zoneinfo import ZoneInfo

from .export import Export, Row
from .values import iso_time, well_formed

ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))

# JSON allows these inside a string, but some readers end a line at them.
LINE_BREAKS = {"\x85": r"\u0085", "\u2028": r"\u2028", "\u2029": r"\u2029"}


def write(export: Export, out: BinaryIO) -> None:
    for row in export.rows:
        out.write(_line(_record(row, export.zone)))


def _record(row: Row, zone: ZoneInfo) -> dict[str, object]:
    return row._asdict() | {
        "parent_id": row.parent_id or None,
        "published_at": iso_time(row.published_at, zone),
        "updated_at": iso_time(row.updated_at, zone),
    }


def _line(record: dict[str, object]) -> bytes:
    line = well_formed(ENCODER.encode(record))
    for character, escape in LINE_BREAKS.items():
        line = line.replace(character, escape)
    return f"{line}\n".encode()
