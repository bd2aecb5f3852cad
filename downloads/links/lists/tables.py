"""The links of a table. A heading decides their column, and without one it is guessed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from downloads.links.lists.cells import Cell, Content, read_cell
from downloads.links.lists.columns import Column, guessed, named
from downloads.links.lists.headings import Heading, may_be_full_heading, parse_heading
from downloads.links.meter import Meter, Steps
from downloads.links.refusals import LinkRefusal, leave_out
from downloads.links.text import Finding

# Further down, a cell such as “video” is a value, and only a full heading starts another table.
TITLE_ROWS = 10


class Row(NamedTuple):
    """Sparse, by column number: a sheet may have one stray cell in its last column."""

    texts: dict[int, str]  # A cell with only a hyperlink has an empty text.
    hyperlinks: dict[int, str]


def scan_tables(sheets: Iterable[Iterable[Row]], meter: Meter) -> Iterator[Finding]:
    """A full heading on one sheet also rules out guessing on the others."""
    tables = [_columns_of(rows, meter) for rows in sheets]
    may_guess = not any(each.has_full_heading for table in tables for each in table)
    for table in tables:
        if not (may_guess or named(table)):
            continue
        if len({each.place for each in table}) == 1:  # There is nothing to choose.
            yield from _scan(table, table, is_named=False)
        elif headed := named(table):
            yield from _scan(table, sorted(headed, key=_distrust), is_named=True)
        else:
            yield from _scan(table, guessed(table), is_named=False)


def _columns_of(rows: Iterable[Row], meter: Meter) -> list[Column]:
    """A sheet may have several headers. Each holds for the rows below it."""
    columns: dict[tuple[int, Heading | None], Column] = {}
    headings: dict[int, Heading] = {}
    for number, row in enumerate(rows):
        is_open = number < TITLE_ROWS and not any(each.is_full for each in headings.values())
        if found := _headings_in(row, meter, takes_halves=is_open):
            headings = found
            continue
        for place, text in row.texts.items():
            if (key := (place, headings.get(place))) not in columns:
                columns[key] = Column(meter, *key)
            columns[key].texts[number] = text
            if place in row.hyperlinks:
                columns[key].hyperlinks[number] = row.hyperlinks[place]
    return sorted(columns.values(), key=lambda each: each.place)


def _headings_in(row: Row, meter: Meter, *, takes_halves: bool) -> dict[int, Heading]:
    likely = [] if takes_halves else [*filter(may_be_full_heading, row.texts.values())]
    meter.spend(Steps.TEXT * len(likely))
    if not (takes_halves or any(each and each.is_full for each in map(parse_heading, likely))):
        return {}
    meter.spend(Steps.ADDRESS + Steps.TEXT * len(row.texts))
    found = {place: each for place, text in row.texts.items() if (each := parse_heading(text))}
    # With a value beside it, “Video id” labels its row and not its column.
    cells = (read_cell(meter, text, row.hyperlinks.get(n, "")) for n, text in row.texts.items())
    return {} if found and any(each.is_surely_a_link for each in cells) else found


def _distrust(column: Column) -> tuple[bool, bool]:
    """A bare “id” may be any program's own."""
    if column.has_full_heading:
        return False, False
    return True, column.sampled_content == Content.VIDEO_ID


def _scan(table: list[Column], chosen: list[Column], *, is_named: bool) -> Iterator[Finding]:
    rows: defaultdict[int, list[Column]] = defaultdict(list)
    for column in chosen:
        for number in column.texts if is_named else column.cells:
            rows[number].append(column)
    answered = set()
    for number in sorted(rows):
        cells: Iterable[Cell] = (each.cell(number) for each in rows[number])
        if is_named:  # They name the same thing, so an address makes up for a damaged id.
            cells = [next((each for each in cells if each.links), rows[number][0].cell(number))]
        for cell in cells:
            yield from cell.findings
            if cell.content != Content.OTHER:
                answered.add(number)
    if rows:  # Only a header tells where the titles above a table end.
        yield from _passed_over(table, answered, top=min(rows) if is_named else 0)


def _passed_over(table: list[Column], answered: set[int], top: int) -> Iterator[Finding]:
    """Report the link of a row that has none in the chosen columns, or it would vanish."""
    for column in table:
        cells = (column.cell(row) for row in column.texts if row >= top and row not in answered)
        for cell in filter(lambda each: each.is_surely_a_link, cells):
            column.meter.spend(Steps.LEFT_OUT * len(cell.links))
            yield from (leave_out(link.url, LinkRefusal.ROW_WITHOUT_VIDEO) for link in cell.links)
