"""The links of a table. A heading decides their column, and without one it is guessed."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import NamedTuple

from downloads.links.addresses import Kind, Link
from downloads.links.lists.cells import ADDRESSES, NOTHING, Cell, Content, read_cell
from downloads.links.lists.headings import NO_HEADING, Form, Heading, is_full_heading, parse_heading
from downloads.links.meter import Meter, Steps
from downloads.links.refusals import LinkRefusal, leave_out
from downloads.links.text import Finding

# Further down, a cell such as “video” is a value, and only a full heading starts another table.
TITLE_ROWS = 20


@dataclass(eq=False)
class Column:
    """Its cells are keyed by their rows, and are read only once they are asked for."""

    meter: Meter
    heading: Heading
    texts: dict[int, tuple[str, str]] = field(default_factory=dict)  # Each with its hyperlink.
    _read: dict[tuple[str, str], Cell] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.meter.spend(Steps.COLUMN)

    def cell(self, row: int) -> Cell:
        if not (key := self.texts.get(row)):
            return NOTHING
        cell = self._read.get(key) or read_cell(self.meter, *key, self.heading)
        if cell.findings:
            self.meter.spend(Steps.ROW * len(cell.findings))
            self._read[key] = cell
        return cell

    @cached_property
    def cells(self) -> dict[int, Cell]:
        """Return the cells in which something was found."""
        return {row: cell for row in self.texts if (cell := self.cell(row)).findings}

    @cached_property
    def content(self) -> Content:
        """Return what most of the cells hold. Other sites' links may stand among YouTube's."""
        cells = self.cells.values()
        counts = Counter(each.content for each in cells)
        if not any(each.is_sure and each.content == Content.VIDEO_ID for each in cells):
            del counts[Content.VIDEO_ID]
        top = 0 if self.heading != NO_HEADING else min(self.cells, default=0)  # Below any titles.
        filled = sum(row >= top for row in self.texts)
        alone = [each for each in Content if each.kind and counts[each]]
        if alone and 2 * (counts.total() - counts[Content.TEXT]) > filled:
            return max(alone, key=counts.__getitem__)
        return Content.TEXT if counts.keys() & {*ADDRESSES, Content.TEXT} else Content.OTHER

    @cached_property
    def named_kind(self) -> Kind | None:
        """Half a heading needs the cells to agree, for “Video” may stand above titles."""
        if self.heading == NO_HEADING or self.heading.is_full:
            return self.heading.kind
        if self.heading.form == Form.LINK and self.content == Content.TEXT:
            links = (link for cell in self.cells.values() for link in cell.links)
            return Kind.VIDEO if any(each.kind == Kind.VIDEO for each in links) else None
        return self.content.kind


def named(columns: Sequence[Column]) -> list[Column]:
    """Return the columns headed as videos, or else as playlists, or else as channels."""
    for kind, is_full in product((Kind.VIDEO, Kind.PLAYLIST, Kind.CHANNEL), (True, False)):
        if found := [c for c in columns if c.heading.is_full == is_full and c.named_kind == kind]:
            best = min(each.content for each in found)
            return [each for each in found if each.content == best]
    return []


def guessed(columns: Sequence[Column]) -> list[Column]:
    """Return the columns with the most preferred content. Mostly empty ones rank last."""
    fullest = max((len(each.cells) for each in columns), default=0)

    def rank(column: Column) -> tuple[bool, Content]:
        if column.content == Content.VIDEO_ID:  # Some titles look like ids, but not most.
            is_convincing = 2 * sum(each.could_be_id for each in column.cells.values()) > fullest
        else:
            is_convincing = column.content in ADDRESSES and 2 * len(column.cells) >= fullest
        return not is_convincing, column.content

    useful = [each for each in columns if each.content != Content.OTHER]
    best = min(map(rank, useful), default=(True, Content.OTHER))[1]
    return [each for each in useful if each.content == best]


class TableRow(NamedTuple):
    """The cells are keyed by column number, since a sheet may have a stray one far to the right."""

    texts: dict[int, str]  # A cell with only a hyperlink has an empty text.
    hyperlinks: dict[int, str]
    number: int = 0  # In its sheet, if it is from a workbook.


_Table = dict[tuple[int, Heading], Column]  # By their places and headings.


def scan_tables(sheets: Iterable[Iterable[TableRow]], meter: Meter) -> Iterator[Finding]:
    """A heading on one sheet also rules out guessing on the others."""
    tables = [_table_of(rows, meter) for rows in sheets]
    may_guess = not any(named([*table.values()]) for table in tables)
    for table in tables:
        columns = [*table.values()]
        headed = named(columns)
        if not (headed or may_guess):
            yield from _scan(columns, [], top=0)
        elif len({place for place, _heading in table}) == 1:  # There is nothing to choose.
            yield from _scan(columns, columns, top=0)
        elif headed:  # Only a header tells where the titles above a table end.
            yield from _scan(columns, headed, top=min(min(each.texts) for each in headed))
        else:
            yield from _scan(columns, guessed(columns), top=0)


def _table_of(rows: Iterable[TableRow], meter: Meter) -> _Table:
    """A sheet may have several headers. Each holds for the rows below it."""
    table: _Table = {}
    header: dict[int, Heading] = {}
    header_row = 0
    for number, row in enumerate(rows):
        if number == header_row + 1 and len(header) == 1 < len(row.texts):
            header = {}  # That was a title, such as “Video links”.
        is_settled = number >= TITLE_ROWS or any(each.is_full for each in header.values())
        allows_half_headings = not is_settled and len(row.texts) >= len(header)
        if found := _header(row, meter, allows_half_headings=allows_half_headings):
            header, header_row = found, number
            continue
        for place, text in row.texts.items():
            if (key := (place, header.get(place, NO_HEADING))) not in table:
                table[key] = Column(meter, key[1])
            table[key].texts[number] = text, row.hyperlinks.get(place, "")
    return dict(sorted(table.items(), key=lambda item: item[0][0]))


def _header(row: TableRow, meter: Meter, *, allows_half_headings: bool) -> dict[int, Heading]:
    if not (
        allows_half_headings or any(is_full_heading(each, meter) for each in row.texts.values())
    ):
        return {}
    meter.spend(Steps.ADDRESS + Steps.TEXT * len(row.texts))
    found = {place: parse_heading(text) for place, text in row.texts.items()}
    # With a value beside it, “Video id” labels its row and not its column.
    cells = (read_cell(meter, text, row.hyperlinks.get(n, "")) for n, text in row.texts.items())
    return {} if {*found.values()} <= {NO_HEADING} or any(each.is_sure for each in cells) else found


def _scan(columns: list[Column], chosen: list[Column], top: int) -> Iterator[Finding]:
    rows: defaultdict[int, list[Column]] = defaultdict(list)
    for column in columns:
        for number in column.texts:
            rows[number].append(column)
    wanted, kind = set(chosen), chosen[0].named_kind if chosen else None
    for number in sorted(each for each in rows if each >= top):
        found = _findings((each for each in rows[number] if each in wanted), number)
        if kind and not any(isinstance(each, Link) for each in found):
            # Another heading names the same thing, so an address makes up for a damaged id.
            same_kind = (c for c in rows[number] if c.named_kind == kind and c.cell(number).links)
            found = _findings(same_kind, number) or found
        yield from found or _passed_over(rows[number], number, with_texts=not kind)


def _findings(columns: Iterable[Column], row: int) -> list[Finding]:
    return [found for column in columns for found in column.cells.get(row, NOTHING).findings]


def _passed_over(columns: list[Column], row: int, *, with_texts: bool) -> Iterator[Finding]:
    """Report the link of a row that has none in the chosen columns, or it would vanish."""
    for column in columns:
        cell = column.cell(row)
        if cell.is_sure or (with_texts and cell.content == Content.TEXT):
            column.meter.spend(Steps.LEFT_OUT * len(cell.links))
            yield from (leave_out(link.url, LinkRefusal.ROW_WITHOUT_VIDEO) for link in cell.links)
