"""The rows of a text whose cells are parted by commas, tabs or the like."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any

from downloads.links.lists.headings import NO_HEADING, parse_heading
from downloads.links.lists.tables import TITLE_ROWS, TableRow
from downloads.links.meter import Meter, Steps, check_row_length
from downloads.links.refusals import LinkError, LinkRefusal

_SEPARATORS = "\t;,|，"
_SAMPLE_CHARACTERS = 50_000
_PLAIN_VALUE = re.compile(r"[\w:/.?=&@%-]+")
_LINE = re.compile(r"([^\r\n]*+)(?:\r\n?|\n|\Z)")
_END = "\ud800"  # No decoded text holds it.


def looks_like_table(text: str) -> bool:
    """A table has a header, or tabs in most of its lines. Notes have a stray comma or tab too."""
    sample = text[:_SAMPLE_CHARACTERS]
    lines = [*filter(str.strip, sample.splitlines())]
    has_tabs = 2 * sum("\t" in each.lstrip() for each in lines) > len(lines)
    return has_tabs or any(_has_header(_sample_rows(sample, each)) for each in _SEPARATORS)


def read_table(text: str, meter: Meter) -> Iterator[TableRow]:
    for values in split_rows(text, meter, _has_header):
        if filled := sum(map(bool, map(str.strip, values))):
            meter.count_row(filled)
            yield TableRow(
                {column: value for column, value in enumerate(values) if value.strip()}, {}
            )


def split_rows(
    text: str, meter: Meter, has_header: Callable[[list[list[str]]], bool]
) -> Iterator[list[str]]:
    """Return every row, even an empty one, split at the separator that fits best."""
    samples = {each: _sample_rows(text[:_SAMPLE_CHARACTERS], each) for each in _SEPARATORS}
    separator = max(samples, key=lambda each: (has_header(samples[each]), _fit(samples[each])))
    is_unquoted = separator == "\t" and '"' in text and not _is_well_quoted(text, meter)
    quoting = csv.QUOTE_NONE if is_unquoted else csv.QUOTE_MINIMAL
    return rows_of(text, meter, delimiter=separator, quoting=quoting)


def _sample_rows(sample: str, separator: str) -> list[list[str]]:
    rows = csv.reader(io.StringIO(sample, newline=None), delimiter=separator, skipinitialspace=True)
    return [row for row in rows if len(row) > 1]


def _has_header(rows: list[list[str]]) -> bool:
    """Half a heading is a common word, so its row must be as wide as the next, and hold no link."""
    for row, below in pairwise(rows[:TITLE_ROWS]):
        headings = set(map(parse_heading, row)) - {NO_HEADING}
        heads_next_row = len(row) == len(below) and "youtu" not in "".join(row)
        if any(each.is_full or heads_next_row for each in headings):
            return True
    return False


def _fit(rows: list[list[str]]) -> tuple[int, int]:
    """Score a separator by its even rows and tidy cells. Titles defeat csv.Sniffer."""
    widths = Counter(map(len, rows))
    tidy_cells = sum(bool(_PLAIN_VALUE.fullmatch(value)) for row in rows for value in row)
    return max(widths.values(), default=0), tidy_cells


def _is_well_quoted(text: str, meter: Meter) -> bool:
    """Many programs write tabs and no quoting, so that a title's quote would swallow rows."""
    try:
        deque(rows_of(text, meter, delimiter="\t", strict=True), maxlen=0)
    except LinkError as error:
        if error.code != LinkRefusal.UNCLOSED_QUOTE:
            raise
        return False
    return True


def rows_of(text: str, meter: Meter, **dialect: Any) -> Iterator[list[str]]:
    """An open quote swallows the rest of the file, and with it the end mark added here."""
    number, length = 1, 0

    def lines() -> Iterator[str]:
        nonlocal length
        for line in _LINE.finditer(text):
            length += line.end() - line.start()
            check_row_length(length)
            meter.spend(Steps.WORD)
            yield f"{line[1]}\n"
        yield _END

    try:
        for row in csv.reader(lines(), skipinitialspace=True, **dialect):
            if row == [_END]:
                return
            if row and row[-1].endswith(_END):
                break
            meter.spend(Steps.ROW + len(row) // 8)  # Empty rows and cells count only here.
            yield row
            number, length = number + 1, 0
    except csv.Error:
        pass  # A cell past the csv module's size limit, which the message covers too.
    raise LinkError(LinkRefusal.UNCLOSED_QUOTE, row=number)
