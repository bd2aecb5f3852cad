"""Which columns hold the links: those that a heading names, or else those that look like it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product

from downloads.links.addresses import Kind
from downloads.links.lists.cells import ADDRESSES, NOTHING, Cell, Content, read_cell
from downloads.links.lists.headings import NO_HEADING, Form, Heading
from downloads.links.meter import Meter, Steps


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
        """Those in which something was found."""
        return {row: cell for row in self.texts if (cell := self.cell(row)).findings}

    @cached_property
    def content(self) -> Content:
        """What most of its cells hold. Other sites' links may stand among YouTube's."""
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
    """Those headed as videos. Failing them as playlists, and failing those as channels."""
    for kind, is_full in product((Kind.VIDEO, Kind.PLAYLIST, Kind.CHANNEL), (True, False)):
        if found := [c for c in columns if c.heading.is_full == is_full and c.named_kind == kind]:
            best = min(each.content for each in found)
            return [each for each in found if each.content == best]
    return []


def guessed(columns: Sequence[Column]) -> list[Column]:
    """Those with the most preferred content. One that leaves most rows empty comes late."""
    fullest = max((len(each.cells) for each in columns), default=0)

    def lateness(column: Column) -> tuple[bool, Content]:
        if column.content == Content.VIDEO_ID:  # Some titles look like ids, but not most.
            is_convincing = 2 * sum(each.could_be_id for each in column.cells.values()) > fullest
        else:
            is_convincing = column.content in ADDRESSES and 2 * len(column.cells) >= fullest
        return not is_convincing, column.content

    useful = [each for each in columns if each.content != Content.OTHER]
    best = min(map(lateness, useful), default=(True, Content.OTHER))[1]
    return [each for each in useful if each.content == best]
