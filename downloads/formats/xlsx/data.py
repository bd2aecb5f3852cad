"""The data layout, for programs: each column of the export as it is, made a column at a time."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from itertools import repeat

from openpyxl import Workbook
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.worksheet import Worksheet

from downloads.formats.export import Export, Kind, Row
from downloads.formats.xlsx import sheets
from downloads.formats.xlsx.rows import CellFormatter, Elements
from downloads.formats.xlsx.sheets import LEFT, PLAIN, TIME, WRAPPED, Style

STYLES = {
    Kind.TEXT: PLAIN,
    Kind.OPTIONAL_TEXT: PLAIN,
    Kind.LONG_TEXT: WRAPPED,
    Kind.NUMBER: sheets.NUMBER,
    Kind.DECIMAL: sheets.NUMBER,
    Kind.TIME: TIME,
    Kind.BOOLEAN: Style(LEFT, '"TRUE";"TRUE";"FALSE"'),  # or LibreOffice may show 1 and 0
}
AROUND_TEXT = ' t="inlineStr"><is>', "</is></c>"
AROUND_VALUE = {
    **dict.fromkeys([Kind.NUMBER, Kind.DECIMAL, Kind.TIME], ("><v>", "</v></c>")),
    Kind.BOOLEAN: (' t="b"><v>', "</v></c>"),
}
# Spelled in the place of a missing value, whose cell is then left out.
FILLERS = {Kind.NUMBER: 0, Kind.DECIMAL: 0, Kind.TIME: datetime(2000, 1, 1, tzinfo=UTC)}


@dataclass
class Layout:
    workbook: Workbook
    export: Export

    def add_comments_sheet(self) -> tuple[Worksheet, Elements]:
        headings = [(column.name, column.width) for column in self.export.columns]
        sheet = sheets.add_table(self.workbook, self.export.sheet, headings)
        style_ids = {kind: style.id_in(sheet) for kind, style in STYLES.items()}
        return sheet, partial(_elements, self.export, style_ids)

    def add_other_sheets(self) -> list[Worksheet]:
        about, zone = self.export.about(), self.export.zone
        return [sheets.add_about(self.workbook, "About", about.facts, about.table, zone)]


def _elements(
    export: Export, style_ids: Mapping[Kind, int], rows: list[Row], first: int
) -> Iterator[str]:
    numbers = [f"{number}" for number in range(first, first + len(rows))]
    return map("".join, zip(*_pieces(rows, numbers, export, style_ids), strict=False))


def _pieces(
    rows: list[Row], numbers: list[str], export: Export, style_ids: Mapping[Kind, int]
) -> Iterator[Iterable[str]]:
    """Yield each piece of a row's XML, from left to right, for all the rows at once."""
    formatter = CellFormatter(export.zone)
    yield from (repeat('<row r="'), numbers)
    pending = '">'  # Markup waits for the markup after it, since fewer pieces join faster.
    for index, values in enumerate(zip(*rows, strict=True)):
        kind = export.columns[index].kind
        start, middle, end = _markup(index, kind, style_ids[kind])
        blanks = (None, "") if kind is Kind.OPTIONAL_TEXT else (None,) * (None in values)
        contents = formatter.format(
            kind, [each or FILLERS.get(kind, "") for each in values] if blanks else values
        )
        if blanks:
            yield [
                pending if value in blanks else f"{pending}{start}{number}{middle}{content}{end}"
                for value, number, content in zip(values, numbers, contents, strict=True)
            ]
            pending = ""
        else:
            yield from (repeat(pending + start), numbers, repeat(middle), contents)
            pending = end
    yield repeat(f"{pending}</row>")


def _markup(index: int, kind: Kind, style_id: int) -> tuple[str, str, str]:
    """Return a column's cell, cut where its row number and its value go."""
    before, after = AROUND_VALUE.get(kind, AROUND_TEXT)
    return f'<c r="{get_column_letter(index + 1)}', f'" s="{style_id}"{before}', after
