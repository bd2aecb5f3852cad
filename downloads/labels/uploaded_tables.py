"""The tables of comments in an uploaded file, whatever its format."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import PureWindowsPath
from typing import Any, BinaryIO, NamedTuple

from django.conf import settings
from django.db.models import TextChoices
from django.utils import translation
from django.utils.translation import gettext_lazy as _

from downloads.links import LinkError, LinkRefusal
from downloads.links.lists.delimited import split_rows
from downloads.links.lists.files import ZIP, content_of, decode
from downloads.links.lists.parts import Parts
from downloads.links.lists.records import read_records
from downloads.links.lists.tables import TITLE_ROWS
from downloads.links.meter import Meter
from downloads.refusals import Refused


class LabelFileRefusal(TextChoices):
    NO_ID_COLUMN = (
        "no_id_column",
        _("The file starts with no header that has “comment_id”. Add your labels to an export."),
    )
    NO_LABEL_COLUMN = (
        "no_label_column",
        _("No column of labels was found beside the comments. Head it “%(heading)s”."),
    )
    TWO_COLUMNS = (
        "two_columns",
        _("The columns “%(first)s” and “%(second)s” fit equally. Keep one, headed “%(heading)s”."),
    )
    ROW_TOO_WIDE = (
        "row_too_wide",
        _("Row %(row)s has more cells than the header. Fix it, or save as .xlsx."),
    )
    BAD_JSON_LINE = (
        "bad_json_line",
        _("Line %(row)s is damaged, or is not one comment with plain values. Save as JSON Lines."),
    )
    EMPTY = "label_file_empty", _("This file is empty. Add the labels and save it again.")
    UNKNOWN_TYPE = (
        "label_file_type",
        _("This is no export, or it is damaged. Save the labels as .xlsx, .csv or .jsonl."),
    )
    NOT_A_PACKAGE = (
        "not_a_package",
        _(
            "This is neither an .xlsx workbook nor a .zip with exactly one comments.csv. "
            "Save the labels as .xlsx or .csv."
        ),
    )
    TOO_LARGE = (
        "label_file_too_large",
        _(
            "This file, or what it unpacks to, is larger than %(size)s MB. "
            "Keep only the columns of ids, labels and coders, or split it."
        ),
    )
    TOO_MANY_ROWS = (
        "label_file_too_many_rows",
        _("This file has more than %(limit)s rows. Keep only those with labels, or split it."),
    )
    TOO_MANY_CELLS = (
        "label_file_too_many_cells",
        _(
            "This file has more than %(limit)s filled cells. "
            "Keep only the columns of ids, labels and coders, or split it."
        ),
    )
    ROW_TOO_LONG = (
        "label_file_row_too_long",
        _("A row has more than %(limit)s characters. Put each comment in a row of its own."),
    )
    TOO_MUCH_TO_READ = (
        "label_file_too_much",
        _(
            "This file holds too much to read at once. "
            "Keep only the columns of ids, labels and coders, or split it."
        ),
    )


# The shared readers' other refusals do not speak of links.
REWORDED: dict[str, LabelFileRefusal] = {
    LinkRefusal.DAMAGED_JSON: LabelFileRefusal.BAD_JSON_LINE,
    LinkRefusal.EMPTY_FILE: LabelFileRefusal.EMPTY,
    LinkRefusal.UNKNOWN_FILE_TYPE: LabelFileRefusal.UNKNOWN_TYPE,
    LinkRefusal.FILE_TOO_LARGE: LabelFileRefusal.TOO_LARGE,
    LinkRefusal.WORKBOOK_TOO_LARGE: LabelFileRefusal.TOO_LARGE,
    LinkRefusal.TOO_MANY_ROWS: LabelFileRefusal.TOO_MANY_ROWS,
    LinkRefusal.TOO_MANY_CELLS: LabelFileRefusal.TOO_MANY_CELLS,
    LinkRefusal.ROW_TOO_LONG: LabelFileRefusal.ROW_TOO_LONG,
    LinkRefusal.TOO_MUCH_TO_READ: LabelFileRefusal.TOO_MUCH_TO_READ,
}

NumberedRow = tuple[int, dict[Any, Any]]  # Its cells are keyed by column number, or by JSON's keys.
IsHeader = Callable[[Iterable[str]], bool]


class Table(NamedTuple):
    headings: dict[Any, str]
    rows: Iterable[NumberedRow]


def tables_in(file: BinaryIO, meter: Meter, is_header: IsHeader) -> list[Table]:
    """Return those that have a header."""
    data = content_of(file)
    if data.startswith(ZIP):
        tables = _in_archive(data, meter, is_header)
    else:
        tables = [_in_text(decode(data), meter, is_header)]
    return [each for each in tables if each.headings]


def in_every_language(texts: Callable[[], list[str]]) -> list[str]:
    found = []
    for language, _name in settings.LANGUAGES:
        with translation.override(language):
            found += texts()
    return found


def _in_archive(data: bytes, meter: Meter, is_header: IsHeader) -> list[Table]:
    try:
        parts = Parts(data, meter)
        if "_rels/.rels" in parts:
            return [_under_header(rows, is_header) for rows in _sheets(parts, meter)]
        # Some Windows programs part a path with backslashes.
        paths = [each for each in parts if PureWindowsPath(each).name.lower() == "comments.csv"]
        if len(paths) != 1:
            raise Refused(LabelFileRefusal.NOT_A_PACKAGE)
        return [_in_text(decode(parts.content(paths[0])), meter, is_header)]
    except Refused:
        raise
    except Exception as error:  # The zip, XML and formula readers share no error class.
        raise Refused(LabelFileRefusal.UNKNOWN_TYPE) from error


def _sheets(parts: Parts, meter: Meter) -> Iterator[Iterator[NumberedRow]]:
    """A summary may list comments too. Only where no sheet has kept its name are all read."""
    # Importing openpyxl is slow, and most processes never read a workbook.
    from downloads.links.lists.workbooks import Workbook

    book = Workbook(parts, meter)
    if not book.sheets:
        raise LinkError(LinkRefusal.DAMAGED_WORKBOOK)
    names = in_every_language(lambda: [translation.pgettext("sheet", "Comments")])
    # A further sheet is “Comments 2”, and a copy of one is “Comments (2)” or “Comments_2”.
    own = [path for path, name in book.sheets.items() if name.rstrip("0123456789 ()_") in names]
    for path in own or book.sheets:
        yield ((row.number, row.texts) for row in book.rows(path) if row.texts)


def _in_text(text: str, meter: Meter, is_header: IsHeader) -> Table:
    if records := read_records(text, meter):
        return _of_records(records, is_header)
    lines = split_rows(text, meter, lambda rows: any(map(is_header, rows[:TITLE_ROWS])))
    headings, rows = _under_header(_filled(lines, meter), is_header)
    return Table(headings, _checked(rows, len(headings)))


def _filled(lines: Iterable[list[str]], meter: Meter) -> Iterator[NumberedRow]:
    for number, values in enumerate(lines, 1):
        if filled := sum(map(bool, map(str.strip, values))):
            meter.count_row(filled)
            yield number, dict(enumerate(values))


def _checked(rows: Iterable[NumberedRow], width: int) -> Iterator[NumberedRow]:
    for number, cells in rows:
        # After a stray separator, the labels' column would hold another column's value.
        if any(map(str.strip, islice(cells.values(), width, None))):
            raise Refused(LabelFileRefusal.ROW_TOO_WIDE, row=number)
        # R writes NA for an empty cell.
        yield number, {column: text for column, text in cells.items() if text != "NA"}


def _under_header(rows: Iterator[NumberedRow], is_header: IsHeader) -> Table:
    for _number, header in islice(rows, TITLE_ROWS):
        if is_header(header.values()):
            # Files that were joined repeat their header.
            return Table(header, (row for row in rows if row[1] != header))
    return Table({}, [])


def _of_records(records: list[tuple[int, Any]], is_header: IsHeader) -> Table:
    if len(records) == 1 and isinstance(records[0][1], list):  # It is plain JSON.
        records = list(enumerate(records[0][1], 1))
    for number, record in records:
        if not isinstance(record, dict):
            raise Refused(LabelFileRefusal.BAD_JSON_LINE, row=number)
    keys = {key: key for _number, record in records for key in record}
    return Table(keys if is_header(keys) else {}, records)
