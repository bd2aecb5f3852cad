"""Rows as a DataFrame. The columns' kinds decide the types, so nothing is guessed from a text."""

from collections.abc import Iterable, Mapping
from operator import itemgetter
from typing import Any
from zoneinfo import ZoneInfo

import pandas as pd

# The first type is for a column that has every value, and the second can hold missing ones.
TYPES = {"number": ("int64", "Int64"), "boolean": ("bool", "boolean"), "decimal": ("float64",) * 2}


def frame_of(
    chunks: Iterable[list[dict[str, Any]]], columns: Mapping[str, str], zone: ZoneInfo
) -> pd.DataFrame:
    """Each chunk is converted as it comes, since its dicts take several times the memory."""
    parts = {name: [_series([], kind, zone)] for name, kind in columns.items()}
    for rows in chunks:
        for name, kind in columns.items():
            parts[name].append(_series(list(map(itemgetter(name), rows)), kind, zone))
    series = {name: pd.concat(parts.pop(name), ignore_index=True) for name in columns}
    return pd.DataFrame(series, copy=False)


def _series(values: list[Any], kind: str, zone: ZoneInfo) -> pd.Series:
    if kind == "time":
        times = pd.to_datetime(values, utc=True, format="ISO8601", cache=False)
        return pd.Series(times.as_unit("us").tz_convert(zone))
    return pd.Series(values, dtype=TYPES[kind][None in values] if kind in TYPES else "string")
