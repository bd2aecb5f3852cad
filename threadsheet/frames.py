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
    values: dict[str, list[Any]] = {name: [] for name in columns}
    for rows in chunks:
        for name, own in values.items():
            own.extend(map(itemgetter(name), rows))
    series = {name: _series(values.pop(name), kind, zone) for name, kind in columns.items()}
    return pd.DataFrame(series, copy=False)


def _series(values: list[Any], kind: str, zone: ZoneInfo) -> pd.Series:
    if kind == "time":
        times = pd.to_datetime(values, utc=True, format="ISO8601")
        return pd.Series(times.as_unit("us").tz_convert(zone))
    return pd.Series(values, dtype=TYPES[kind][None in values] if kind in TYPES else "string")
