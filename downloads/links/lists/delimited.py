"""Rows from a text file with commas, semicolons, tabs or bars between its columns."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator

from django.utils.translation import gettext as _

from downloads.links.lists.cells import Row
from downloads.links.text import LinkError

_SEPARATORS = "\t;,|，"
_SAMPLE_CHARACTERS = 50_000
_PLAIN_VALUE = re.compile(r"[\w:/.?=&@%-]+")
_END = "\0"


def decode(data: bytes) -> str:
    not_utf8 = _("This file is not UTF-8 text. Save it as “CSV UTF-8”, UTF-8 text or .xlsx.")
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise LinkError(not_utf8) from None
    if "\0" in text:
        raise LinkError(not_utf8)
    return text


def read_table(text: str) -> Iterator[Row]:
    sample = text[:_SAMPLE_CHARACTERS]
    separator = max(_SEPARATORS, key=lambda candidate: _fit(sample, candidate))
    for values in _checked_rows(text, separator):
        yield Row({column: value for column, value in enumerate(values) if value.strip()}, {})


def _fit(sample: str, separator: str) -> tuple[int, int]:
    """Count the rows of the commonest width, then tidy cells. Title rows defeat csv.Sniffer."""
    rows = [row for row in _rows(sample, separator) if len(row) > 1]
    widths = Counter(map(len, rows))
    tidy_cells = sum(bool(_PLAIN_VALUE.fullmatch(value)) for row in rows for value in row)
    return max(widths.values(), default=0), tidy_cells


def _rows(text: str, separator: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)


def _checked_rows(text: str, separator: str) -> Iterator[list[str]]:
    """An open quote swallows the rest of the file, and with it the end mark added here."""
    number = 1
    try:
        for row in _rows(f"{text}\n{_END}", separator):
            if row == [_END]:
                return
            if row and row[-1].endswith(_END):
                break
            yield row
            number += 1
    except csv.Error:
        pass  # A cell past the csv module's size limit, which the message covers too.
    message = _("Row %(row)s has an unclosed quote or a huge cell. Fix it, or save as .xlsx.")
    raise LinkError(message % {"row": number})
