"""The value of the filter `line`, which names the comments that a line of a summary counts.

It has one condition a row, as KIND:VALUE, and a comment must meet them all.
"""

import re
from collections.abc import Iterator
from datetime import datetime, tzinfo
from enum import StrEnum
from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from downloads.refusals import Refused
from downloads.search import moments
from downloads.search.query import Query

MOST_CONDITIONS = 10
LONGEST = 2000


class By(StrEnum):
    SEARCH = "search"  # A query.
    TEXT = "text"  # The code of a key in that column of the blocks.
    AUTHOR = "author"  # Likewise.
    SITE = "site"
    MOMENT = "moment"  # The first and the last second, as 83-90.
    TIME = "time"  # The start, and the time just after the end, with a slash between.
    VIDEO = "video"
    COMMENT = "comment"  # Its key in this copy.
    LABEL = "label"  # Its title.
    SAMPLE = "sample"  # The rows after this one narrow a sample, and not what it is drawn from.

    def of(self, value: object) -> str:
        return f"{self}:{' '.join(str(value).split())}"


class Condition(NamedTuple):
    by: By
    typed: str
    value: Any


def parse(line: str) -> list[Condition]:
    """Raise ValueError unless a summary could have made it."""
    rows = [each.strip().partition(":") for each in line.splitlines()]
    if len(rows) > MOST_CONDITIONS:
        raise ValueError(line)
    return [Condition(By(by), typed, _value(By(by), typed)) for by, _colon, typed in rows]


def around_sample(line: str) -> tuple[list[Condition], list[Condition]]:
    conditions = parse(line)
    end = next((n for n, each in enumerate(conditions) if each.by == By.SAMPLE), len(conditions))
    return conditions[:end], conditions[end + 1 :]


def labels_in(line: str) -> list[str]:
    return [each.value for each in parse(line) if each.by == By.LABEL]


def _value(by: By, typed: str) -> object:
    if not typed:
        raise ValueError(by)
    if by == By.SEARCH:
        try:
            return Query.typed(typed)
        except Refused as refusal:
            raise ValueError(typed) from refusal
    if by == By.MOMENT:
        first, last = map(int, re.findall(r"\d{1,6}", typed))
        return range(first, last + 1)
    if by == By.TIME:
        start, end = (datetime.strptime(each, "%Y-%m-%dT%H:%M%z") for each in typed.split("/"))
        return start, end
    return int(typed) if by == By.COMMENT else typed


def of_word(text: str) -> str:
    return By.SEARCH.of(f'"{text}"')


def of_period(start: datetime, end: datetime, zone: tzinfo) -> str:
    ends = (each.astimezone(zone).isoformat(timespec="minutes") for each in (start, end))
    return By.TIME.of("/".join(ends))


def of_seconds(first: int, last: int) -> str:
    return By.MOMENT.of(f"{first}-{last}")


def joined(*lines: str) -> str:
    return "\n".join(dict.fromkeys(row for each in lines for row in each.splitlines()))


def in_words(line: str) -> str:
    try:
        return ", ".join(_phrases(parse(line)))
    except ValueError:  # It is withheld, and says so.
        return _("a line of a summary %(value)s") % {"value": line}


def _phrases(conditions: list[Condition]) -> Iterator[str]:
    for by, typed, value in conditions:
        match by:
            case By.SEARCH:
                yield _("text matches %(value)s") % {"value": typed}
            case By.TEXT:
                yield _("copies of one text")
            case By.AUTHOR:
                yield _("one author's comments")
            case By.SITE:
                yield _("links to %(value)s") % {"value": typed}
            case By.MOMENT:
                ends = dict.fromkeys(map(moments.spelled, (value.start, max(value.stop - 1, 0))))
                yield _("the moment %(value)s") % {"value": "–".join(ends)}
            case By.TIME:
                start, end = (each.isoformat(" ", "minutes") for each in value)
                yield _("from %(start)s up to %(end)s") % {"start": start, "end": end}
            case By.VIDEO:
                yield _("under the video %(value)s") % {"value": typed}
            case By.COMMENT:
                yield _("one comment")
            case By.LABEL:
                yield _("with the label %(value)s") % {"value": typed}
            case By.SAMPLE:
                yield _("within the sample")
