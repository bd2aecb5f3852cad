"""Finds the times of a video, such as 1:23 and 1:02:03, in written or folded text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

UNDER_60 = r"[0-5０-５]"
# It is no part of a word, of an address or of a longer number, and no time of day.
TIME = re.compile(
    rf"(?<![\da-z])(?<!\d[:：.])(?:(\d\d?)[:：]({UNDER_60}?\d)|(\d{{1,3}}))[:：]({UNDER_60}\d)"
    r"(?!\d|[:：]\d| ?(?:pm|[ap]\.m|am(?! i\b))(?![a-z]))",
    re.IGNORECASE,
)


class Moment(NamedTuple):
    start: int  # In the text.
    end: int
    second: int


def find(text: str, length: int | None) -> Iterator[Moment]:
    """A time past the video's length is no moment. Where that is unknown, every time is one."""
    for time in TIME.finditer(text):
        hours, minutes, only_minutes, seconds = map(int, time.groups("0"))
        second = hours * 3600 + (minutes + only_minutes) * 60 + seconds
        if not length or second <= length:
            yield Moment(*time.span(), second)


def seconds_in(text: str, length: int | None) -> set[int]:
    return {each.second for each in find(text, length)}


def spelled(second: int) -> str:
    hours, minutes = divmod(second // 60, 60)
    return f"{hours}:{minutes:02}:{second % 60:02}" if hours else f"{minutes}:{second % 60:02}"
