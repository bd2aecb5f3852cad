"""What the functions return. The rows stay in a temporary file, as JSON Lines."""

import threading
import weakref
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from io import BytesIO
from typing import IO, TYPE_CHECKING, Any, NamedTuple
from zoneinfo import ZoneInfo

from threadsheet.errors import Error

if TYPE_CHECKING:
    import pandas as pd

Row = dict[str, Any]

BYTES_AT_ONCE = 2**16


class Notice(NamedTuple):
    code: str
    message: str


class Result:
    """Rows that can be read any number of times, as dicts or as a DataFrame."""

    columns: dict[str, str]  # Each one's kind, by its name.
    videos: list[Row]
    warnings: list[Notice]
    date: datetime | None  # The comments are those posted up to this time.
    missing: Notice | None  # Why it is partial, if it is.

    def __init__(self, file: IO[bytes], about: Mapping[str, Any]) -> None:
        """`about` is what the API's request of that name gives. The file is now the result's."""
        self._file, self._lock, self._zone = file, threading.Lock(), ZoneInfo(about["time_zone"])
        self._about = about
        weakref.finalize(self, file.close)
        self.columns = about["columns"]
        self.videos = list(self._with_times(about["videos"], about["video_columns"]))
        self.warnings = list(dict.fromkeys(Notice(**each) for each in about["warnings"]))
        self.date = self._time(about["date"])
        self.missing = about["missing"] and Notice(**about["missing"])

    @property
    def is_partial(self) -> bool:
        return bool(self.missing)

    def __iter__(self) -> Iterator[Row]:
        for rows in self._chunks():
            yield from self._with_times(rows, self.columns)

    def __len__(self) -> int:
        return sum(lines.count(b"\n") for lines in self._lines())

    def __repr__(self) -> str:
        state = f", partial: {self.missing.code}" if self.missing else ""
        return f"<threadsheet.Result: {len(self):,} rows of {len(self.videos):,} videos{state}>"

    def __reduce__(self) -> tuple[Any, ...]:
        """A pool of processes pickles what is returned or raised."""
        return Result, (BytesIO(b"".join(self._lines())), self._about)

    def to_pandas(self) -> "pd.DataFrame":
        try:
            from threadsheet.frames import frame_of
        except ModuleNotFoundError as error:
            raise ModuleNotFoundError("A DataFrame needs pandas: pip install pandas") from error
        return frame_of(self._chunks(), self.columns, self._zone)

    def _lines(self) -> Iterator[bytes]:
        """Each reader keeps its own place, so loops over one result can nest."""
        place = 0
        while True:
            with self._lock:
                self._file.seek(place)
                lines = self._file.read(BYTES_AT_ONCE) + self._file.readline()
            if not lines:
                return
            place += len(lines)
            yield lines

    def _chunks(self) -> Iterator[list[Row]]:
        from orjson import loads

        return (loads(b"[%b]" % lines[:-1].replace(b"\n", b",")) for lines in self._lines())

    def _with_times(self, rows: Iterable[Row], columns: Mapping[str, str]) -> Iterator[Row]:
        times = [name for name, kind in columns.items() if kind == "time"]
        return (row | {name: self._time(row[name]) for name in times} for row in rows)

    def _time(self, text: str | None) -> datetime | None:
        return datetime.fromisoformat(text).astimezone(self._zone) if text else None


class Partial(Error):
    """Something is missing. `result` has the rest, which `allow_partial=True` would return."""

    result: Result


def checked(result: Result, *, allow_partial: bool) -> Result:
    if result.missing and not allow_partial:
        code, message = result.missing
        error = Partial(f"{message} With allow_partial=True you get what there is.", code)
        error.result = result
        raise error
    return result
