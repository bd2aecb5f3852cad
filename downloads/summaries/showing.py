"""Fills in a counted table's names and texts, as the selection may show them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, NamedTuple

from django.utils.translation import gettext

from downloads.comments.selection import Selection
from downloads.formats import Column, Kind
from downloads.models import Comment
from downloads.search import lines
from downloads.summaries import comparing
from downloads.summaries.base import COMMENTS, Line, Reading, Summary, Table
from project.chunks import in_chunks


class Row(NamedTuple):
    cells: dict[str, Any]  # By the names of the columns.
    filters: Mapping[str, str]
    example: Comment | None


def narrowed(params: Mapping[str, Any], filters: Mapping[str, str]) -> dict[str, Any]:
    """Add a line's filters to those of the page or the request that it is on."""
    own = filters.get("line", "")
    if params.get("sample") and own:  # Any other filter would draw another sample.
        own, filters = lines.joined(lines.By.SAMPLE.of("within"), own), {}
    line = lines.joined(str(params.get("line") or ""), own)
    return {name: value for name, value in {**params, **filters, "line": line}.items() if value}


@dataclass
class Shown:
    summary: Summary
    table: Table
    reading: Reading

    @cached_property
    def columns(self) -> list[Column]:
        summary = self.summary
        searches = self.reading.searches if summary.compares else ()
        return [summary.value, COMMENTS, *comparing.columns_for(searches), *summary.facts]

    @property
    def comments(self) -> int:
        return sum(each.comments for each in self.table.lines)

    @cached_property
    def most(self) -> int:
        return max((each.comments for each in self.table.lines), default=0)

    @property
    def note(self) -> str:
        first = gettext("These are only the first %(number)s lines.")
        return first % {"number": f"{len(self.table.lines):,}"} if self.table.is_cut else ""

    def heading(self, column: Column) -> str:
        """A search's columns have its name, in any language."""
        return gettext(column.meaning) if column.meaning else column.name

    def rows(self, start: int = 0, end: int | None = None) -> list[Row]:
        some = self.table.lines[start:end]
        examples = _examples(self.reading.selection, some)
        return [
            self._row(each, examples.get(each.example))
            for each in some
            if each.example in examples or not each.example  # Expiry may be deleting it.
        ]

    def values(self, rows: list[Row] | None = None) -> list[Any]:
        names = [each.name for each in self.columns]
        return [tuple(map(row.cells.get, names)) for row in (self.rows() if rows is None else rows)]

    def _row(self, line: Line, example: Comment | None) -> Row:
        cells = {"value": line.value, "comments": line.comments, **line.facts}
        cells |= self.summary.from_example(example) if example else {}
        for each in self.summary.facts:
            if each.kind == Kind.TIME:
                cells[each.name] = datetime.fromtimestamp(cells[each.name], UTC)
        return Row(cells, line.filters, example)


def _examples(selection: Selection, some: Sequence[Line]) -> dict[int, Comment]:
    keys = in_chunks([each.example for each in some if each.example])
    return selection.shown(each for pks in keys for each in Comment.objects.filter(pk__in=pks))


def counted(wanted: Sequence[Summary], reading: Reading) -> dict[str, Shown]:
    """Count here and now, however long it takes."""
    return {each.name: Shown(each, each.count(reading), reading) for each in wanted}
