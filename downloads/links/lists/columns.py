"""Which columns hold the links: those that a heading names, or else those that look like it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from downloads.links.addresses import Kind
from downloads.links.lists.cells import NOTHING, Cell, Content, read_cell
from downloads.links.lists.headings import Heading
from downloads.links.meter import Meter, Steps
from downloads.links.refusals import LeftOut, LinkRefusal

_PRECEDENCE = (Kind.VIDEO, Kind.PLAYLIST, Kind.CHANNEL)
_SAMPLE_CELLS = 50
_PLAINLY_YOUTUBES = {Content.VIDEO_ADDRESS, Content.PLAYLIST, Content.CHANNEL}


@dataclass(eq=False)
class Column:
    """Its cells are keyed by their rows, and are read only once they are asked for."""

    meter: Meter
    place: int
    heading: Heading | None
    texts: dict[int, str] = field(default_factory=dict)
    hyperlinks: dict[int, str] = field(default_factory=dict)
    _read: dict[tuple[str, str], Cell] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.meter.spend(Steps.COLUMN)

    def cell(self, row: int) -> Cell:
        if row not in self.texts:
            return NOTHING
        key = self.texts[row], self.hyperlinks.get(row, "")
        cell = self._read.get(key) or read_cell(self.meter, *key, self.heading)
        if cell.findings:
            self.meter.spend(Steps.ROW * len(cell.findings))
            self._read[key] = cell
        return cell

    @cached_property
    def cells(self) -> dict[int, Cell]:
        """Those in which something was found."""
        return {row: cell for row in self.texts if (cell := self.cell(row)).findings}

    @property
    def has_full_heading(self) -> bool:
        return bool(self.heading and self.heading.is_full)

    @cached_property
    def sampled_content(self) -> Content:
        rows = list(self.texts)[:: len(self.texts) // _SAMPLE_CELLS + 1]
        return _content(list(map(self.cell, rows)), len(rows))

    @property
    def named_kind(self) -> Kind | None:
        """Half a heading needs the cells to agree, for “Video” may stand above titles."""
        if not (self.heading and self.texts):
            return None
        return self.heading.kind if self.heading.is_full else self.sampled_content.kind


def named(columns: Sequence[Column]) -> list[Column]:
    """Those headed as videos. Failing them as playlists, and failing those as channels."""
    by_kind = ([each for each in columns if each.named_kind == kind] for kind in _PRECEDENCE)
    return next(filter(None, by_kind), [])


def guessed(columns: Sequence[Column]) -> list[Column]:
    """Those with the most preferred content. One that leaves most rows empty comes late."""
    top = min((min(each.cells) for each in columns if each.cells), default=0)  # Below any titles.
    filled = {each: sum(row >= top for row in each.texts) for each in columns}
    contents = {each: _content(each.cells.values(), filled[each]) for each in columns}
    fullest = max(filled.values(), default=0)

    def lateness(column: Column) -> tuple[bool, int]:
        content = contents[column]
        is_convincing = content in {*_PLAINLY_YOUTUBES, Content.VIDEO_ID}
        return not (is_convincing and 2 * len(column.cells) >= fullest), content.value

    best = min(contents, key=lateness, default=None)
    if not best or contents[best] == Content.OTHER:
        return []
    return [each for each in columns if contents[each] == contents[best]]


def _content(cells: Iterable[Cell], filled: int) -> Content:
    """What most of a column's cells hold. Other sites' links may stand among YouTube's."""
    found = [each for each in cells if each.findings]
    counts = Counter(each.content for each in found)
    if not any(map(_proves_ids, found)):
        del counts[Content.VIDEO_ID]
    alone = [each for each in Content if each.kind and counts[each]]
    if alone and 2 * (counts.total() - counts[Content.TEXT_WITH_LINKS]) > filled:
        return max(alone, key=counts.__getitem__)
    if counts.keys() & {*_PLAINLY_YOUTUBES, Content.TEXT_WITH_LINKS}:
        return Content.TEXT_WITH_LINKS
    return Content.OTHER_ADDRESS if counts[Content.OTHER_ADDRESS] else Content.OTHER


def _proves_ids(cell: Cell) -> bool:
    is_formula = any(
        isinstance(each, LeftOut) and each.code == LinkRefusal.ID_AS_FORMULA
        for each in cell.findings
    )
    return cell.content == Content.VIDEO_ID and (is_formula or cell.is_surely_a_link)
