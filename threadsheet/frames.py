"""Rows as a DataFrame. The columns' kinds decide the types, so nothing is guessed from a text."""

from collections.abc import Iterable, Iterator, Mapping
from operator import itemgetter
from typing import Any
from zoneinfo import ZoneInfo

import pandas as pd

Chunks = Iterable[list[dict[str, Any]]]

ROWS_AT_ONCE = 50_000
# The first type is for a column that has every value, and the second can hold missing ones.
TYPES = {"number": ("int64", "Int64"), "boolean": ("bool", "boolean"), "decimal": ("float64",) * 2}


def frame_of(chunks: Chunks, columns: Mapping[str, str], zone: ZoneInfo) -> pd.DataFrame:
    parts = {name: [_series([], kind, zone)] for name, kind in columns.items()}
    for values in _by_column(chunks, list(columns)):
        for (name, kind), own in zip(columns.items(), values, strict=True):
            parts[name].append(_series(own, kind, zone))
    series = {name: pd.concat(parts.pop(name), ignore_index=True) for name in columns}
    return pd.DataFrame(series, copy=False)


def _by_column(chunks: Chunks, names: list[str]) -> Iterator[list[list[Any]]]:
    """Small chunks are turned fastest, and pandas wants large ones. All at once take gigabytes."""
    values: list[list[Any]] = [[] for _ in names]
    for rows in chunks:
        for own, more in zip(values, zip(*map(itemgetter(*names), rows), strict=True), strict=True):
            own += more
        if len(values[0]) >= ROWS_AT_ONCE:
            yield values
            values = [[] for _ in names]
    yield values


def _series(values: list[Any], kind: str, zone: ZoneInfo) -> pd.Series:
    if kind == "time":
        times = pd.to_datetime(values, utc=True, format="ISO8601", cache=False)
        return pd.Series(times.as_unit("us").tz_convert(zone))
    return pd.Series(values, dtype=TYPES[kind][None in values] if kind in TYPES else "string")
