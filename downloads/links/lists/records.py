"""JSON and JSON Lines, read as a table in which each key heads a column."""

import json
import re
from collections.abc import Iterator
from typing import Any

from downloads.links.lists.headings import parse_heading
from downloads.links.lists.tables import Column, guessed, named
from downloads.links.meter import Meter, Steps
from downloads.links.refusals import LinkError, LinkRefusal
from downloads.links.text import Finding

_START = re.compile(r'[\s\[]*+\{\s*+"|\s*+\[\s*+"[^"]*+"\s*+(?:,|\]\s*+\Z)')
_BLANKS = re.compile(r"\s*+")


def read_records(text: str, meter: Meter) -> list[tuple[int, Any]]:
    """Return the text's values, each after its line's number, or none if it is not JSON."""
    if not _START.match(text):
        return []
    meter.spend(Steps.JSON_VALUE * sum(map(text.count, ",[{")))
    values, end, decoder = [], 0, json.JSONDecoder(strict=False)
    line, start = 1, 0
    try:
        while (blanks := _BLANKS.match(text, end)) and blanks.end() < len(text):
            meter.count_row()
            line, start = line + text.count("\n", start, blanks.end()), blanks.end()
            value, end = decoder.raw_decode(text, start)
            values.append((line, value))
    except LinkError:
        raise
    except (RecursionError, ValueError):
        raise LinkError(LinkRefusal.DAMAGED_JSON, row=line) from None
    return values


def scan_records(records: list[Any], meter: Meter) -> Iterator[Finding]:
    """Records nest, so there are no rows to compare."""
    columns: dict[tuple[str, str], Column] = {}
    for parent, key, text in _texts(records):
        if (parent, key) not in columns:
            columns[parent, key] = Column(meter, parse_heading(key))
        texts = columns[parent, key].texts
        texts[len(texts)] = text, ""
    chosen = named([*columns.values()]) or guessed([*columns.values()])
    # The API's subscriptions repeat the subscriber's channelId beside each channel's.
    varied = [each for each in chosen if not len({*each.texts.values()}) == 1 < len(each.texts)]
    for column in varied or chosen:
        for cell in column.cells.values():
            yield from cell.findings


def _texts(records: list[Any]) -> Iterator[tuple[str, str, str]]:
    """Yield each text in the file's order, after the key of its object and its own key."""
    pending: list[tuple[str, str, Any]] = [("", "", records)]
    while pending:
        parent, key, value = pending.pop()
        if isinstance(value, str) and value:
            yield parent, key, value
        elif isinstance(value, list):
            pending += [(parent, key, each) for each in reversed(value)]
        elif isinstance(value, dict) and all(map(str.isdecimal, value)):  # A list, from pandas.
            pending.append((parent, key, [*value.values()]))
        elif isinstance(value, dict):
            # One that holds more of its own kind is a folder, such as a channel's tab in yt-dlp.
            items = [(key, value[key])] if isinstance(value.get(key), list) else [*value.items()]
            pending += [(key, *item) for item in reversed(items)]
