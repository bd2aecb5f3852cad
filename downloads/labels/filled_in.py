"""Read an export in which somebody has filled in a column of labels."""

import json
import math
import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO, NamedTuple

from django.utils.translation import pgettext

from downloads.formats import CHANGE_COLUMN, COLUMNS, REPLYING_TO_COLUMN
from downloads.formats.csv import BLANKS, FORMULA_START
from downloads.formats.values import well_formed
from downloads.labels.uploaded_tables import (
    REWORDED,
    LabelFileRefusal,
    Table,
    in_every_language,
    tables_in,
)
from downloads.links import LinkError
from downloads.links.meter import Meter, Steps
from downloads.models.memberships import plain_name
from downloads.refusals import Refused

# An export has more columns than a list of links. This is enough for as many cells as it may have.
STEPS = 8_000_000

_LONGEST_HEADING = 300
# Depending on its locale, R keeps a byte order mark as the start of the first heading.
_MARKS_IN_R = ("", "X.U.FEFF.", "X...", "ï..")
_READING_HEADINGS = (
    *("Comment", "Author", "Time", "Likes", "Replies"),
    *("Video", "Change", "Link", "Notes"),
)
_GUARD = re.compile(rf"""((?:\A|[;；\r\n]){BLANKS}"?{BLANKS})'(?={FORMULA_START.pattern})""")
# Excel stores a carriage return as _x000D_.
_BETWEEN_LABELS = re.compile(r"[;；\n\r\v\x85\u2028\u2029]|_x000D_")
_WHOLE_NUMBER = re.compile(r"(-?[0-9]+)(?:\.0+|,00?)")
# Excel stores 1.1 as 1.1000000000000001.
_LONG_FRACTION = re.compile(r"-?[0-9]+\.[0-9]{14,20}(?:E-[0-9]+)?")


class FilledRow(NamedTuple):
    number: int  # As the person's program shows it. In JSON Lines it is the line.
    comment_id: str  # A real id or a pseudonym, or "" if the row has none.
    labels: list[str]
    coder: str
    exported: list[str] | None = None  # Its labels at the export, if the file still tells.


class _Names:
    """The headings of one column, in any case, width or spacing, or as R respells them."""

    def __init__(self, *names: str) -> None:
        self.usual = names[0]
        self._exact = set(map(_folded, names))
        letters = {re.sub(r"[\W_]", "", each) for each in self._exact} - {""}
        # R puts an X before a name that does not start with a letter.
        self._in_r = letters | {f"x{each}" for each in letters if not each[0].isalpha()}

    def __contains__(self, heading: str) -> bool:
        if not 0 < len(heading) <= _LONGEST_HEADING:
            return False
        folded = _folded(heading)
        return folded in self._exact or folded.replace(".", "").replace("_", "") in self._in_r

    def are_among(self, headings: Iterable[str]) -> bool:
        return any(each in self for each in headings)


def read(file: BinaryIO, codebook: str) -> list[FilledRow]:
    """Return the rows that have labels of the codebook with that name, or raise Refused."""
    try:
        return list(_read(file, codebook, Meter(STEPS)))
    except LinkError as error:
        if error.code in REWORDED:
            raise Refused(REWORDED[error.code], **error.values) from error
        raise


def _read(file: BinaryIO, codebook: str, meter: Meter) -> Iterator[FilledRow]:
    ids = _Names(
        *(f"{mark}comment_id" for mark in _MARKS_IN_R),
        *in_every_language(lambda: [pgettext("heading", "Comment id")]),
    )
    if not (tables := tables_in(file, meter, ids.are_among)):
        raise Refused(LabelFileRefusal.NO_ID_COLUMN)
    choices, coders = _label_headings(codebook), _Names("coder")
    heading = choices[0].usual
    words = in_every_language(lambda: [pgettext("heading", "Given by")])
    givers = _Names(*(f"{each}: {codebook}" for each in words))
    labelled = [
        (table, column)
        for table in tables
        if (column := _column(table, heading, *choices)) is not None
    ]
    if not labelled:
        raise Refused(LabelFileRefusal.NO_LABEL_COLUMN, heading=heading)
    for table, column in labelled:
        others = [_column(table, each.usual, each) for each in (ids, coders)]
        given_by = _column(table, givers.usual, givers)
        for number, cells in table.rows:
            if labels := _labels(_text(cells.get(column), number, meter), meter):
                comment_id, coder = (_text(cells.get(each), number, meter) for each in others)
                signed = _labels(_text(cells.get(given_by), number, meter), meter)
                exported = None if given_by is None else [e.partition(": ")[2] for e in signed]
                yield FilledRow(number, comment_id, labels, _as_typed(coder), exported)


def _label_headings(codebook: str) -> list[_Names]:
    """Return them in the order in which they are preferred."""
    words = ["labels", "label", *in_every_language(lambda: [pgettext("heading", "Labels")])]
    full = _Names(*(f"{word}: {codebook}" for word in words))
    taken = _Names(
        *("coder", *COLUMNS, CHANGE_COLUMN.name, REPLYING_TO_COLUMN.name),
        *in_every_language(lambda: [pgettext("heading", each) for each in _READING_HEADINGS]),
    )
    # A codebook called “Notes” must not take the export's own notes for its labels.
    return [full, *([] if codebook in taken else [_Names(codebook)]), _Names(*words)]


def _column(table: Table, expected: str, *choices: _Names) -> Any:
    """Return the key of the column that fits best, or None."""
    for names in choices:
        if found := [key for key, heading in table.headings.items() if heading in names]:
            first = table.headings[found[0]]
            # pandas and R number the second of two columns with one name.
            found += [key for key, heading in table.headings.items() if heading == f"{first}.1"]
            if len(found) > 1:
                second = table.headings[found[1]]
                refusal = LabelFileRefusal.TWO_COLUMNS
                raise Refused(refusal, first=first, second=second, heading=expected)
            return found[0]
    return None


def _folded(heading: str) -> str:
    text = unicodedata.normalize("NFKC", _GUARD.sub(r"\1", heading)).casefold()
    return re.sub(r"[\s\u200b\ufeff]", "", text)


def _text(value: object, number: int, meter: Meter) -> str:
    """Spell a cell or a value from JSON, without the apostrophes that our CSV adds."""
    pieces = []
    for each in value if isinstance(value, list) else [value]:
        if isinstance(each, list | dict):
            raise Refused(LabelFileRefusal.BAD_JSON_LINE, row=number)
        if not (each is None or (isinstance(each, float) and math.isnan(each))):
            pieces.append(each if isinstance(each, str) else json.dumps(each))
    text = ";".join(pieces)
    meter.count_text(len(text))  # In a workbook, many cells can share one long text.
    return well_formed(_GUARD.sub(r"\1", text)).strip()


def _labels(text: str, meter: Meter) -> list[str]:
    pieces = _BETWEEN_LABELS.split(text)
    meter.spend(Steps.ROW * len(pieces))
    return [_as_typed(each) for each in map(str.strip, pieces) if each]


def comparable(label: str) -> str:
    """Two labels are the same if a file cannot keep them apart, like 1 and 1.0."""
    return _as_typed(plain_name(label))


def _as_typed(text: str) -> str:
    """Undo what programs do to a number."""
    if whole := _WHOLE_NUMBER.fullmatch(text):
        return whole[1]
    return f"{float(text):.15g}" if _LONG_FRACTION.fullmatch(text) else text
