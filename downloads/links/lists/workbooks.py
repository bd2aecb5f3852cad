"""The cells and hyperlinks of an .xlsx file.

openpyxl's quick mode drops hyperlinks, its full mode builds every cell of a merged range, and
neither gives a formula together with its result or can be stopped at a limit. So this reads each
sheet's XML, and only the cells that exist, whatever size the sheet claims.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from openpyxl.formula.translate import Translator
from openpyxl.utils.cell import column_index_from_string, coordinate_to_tuple, get_column_letter
from openpyxl.xml.constants import REL_NS, SHEET_MAIN_NS

from downloads.links.lists.parts import Attributes, Parts, Relationship
from downloads.links.lists.tables import TableRow
from downloads.links.meter import CHARACTERS_PER_STEP, Meter, Steps

_SHEET, _ROW, _CELL, _VALUE, _FORMULA, _LINK, _STRING, _TEXT, _PRONUNCIATION = (
    f"{SHEET_MAIN_NS} {name}"
    for name in ("sheet", "row", "c", "v", "f", "hyperlink", "si", "t", "rPh")
)
_RELATIONSHIP_ID = f"{REL_NS} id"
_TERM = r'"[^"]*+"|\$?[A-Z]{1,3}\$?[0-9]{1,7}'
_JOINED_TERMS = rf"(?:{_TERM})(?:\s*+&\s*+(?:{_TERM})){{0,9}}"
_HYPERLINK = re.compile(rf"HYPERLINK\(\s*+({_JOINED_TERMS})\s*+[,;)]", re.IGNORECASE)
_LONGEST_ADDRESS = 2_100  # Excel's own limit, rounded up.

Position = tuple[int, int]


class Workbook:
    def __init__(self, parts: Parts, meter: Meter) -> None:
        self._parts, self._meter = parts, meter
        [book] = _targets(parts.relationships(), "officeDocument")
        related = parts.relationships(book)
        self.sheets = _sheet_names(parts, book, related)
        self._strings = _Strings()
        for path in _targets(related, "sharedStrings")[:1]:
            parts.read(path, self._strings.opened, self._strings.closed)

    def rows(self, path: str) -> Iterator[TableRow]:
        self._meter.spend(Steps.SHEET)
        sheet = _Sheet(self._strings.shared, self._parts.relationships(path), self._meter)
        self._parts.read(path, sheet.opened, sheet.closed)
        return sheet.rows()


def _targets(relationships: dict[str, Relationship], kind: str) -> list[str]:
    return [each.target for each in relationships.values() if each.kind == kind]


def _sheet_names(parts: Parts, book: str, related: dict[str, Relationship]) -> dict[str, str]:
    """Return each sheet's name under its path."""
    names = {}

    def note(tag: str, attributes: Attributes) -> None:
        if tag == _SHEET and attributes.get(_RELATIONSHIP_ID):
            names[related[attributes[_RELATIONSHIP_ID]].target] = attributes.get("name", "")

    parts.read(book, note)
    return names


class _Strings:
    """A text comes in runs of one style each, and Japanese may have its pronunciation with it."""

    def __init__(self) -> None:
        self.shared: list[str] = []
        self._runs: list[str] = []
        self._is_pronunciation = False

    def opened(self, tag: str, attributes: Attributes) -> None:
        if tag == _PRONUNCIATION:
            self._is_pronunciation = True

    def closed(self, tag: str, text: str) -> None:
        if tag == _TEXT and not self._is_pronunciation:
            self._runs.append(text)
        elif tag == _PRONUNCIATION:
            self._is_pronunciation = False
        elif tag == _STRING:
            self.shared.append(self.take().replace("x005F_", ""))

    def take(self) -> str:
        text = "".join(self._runs)
        self._runs.clear()
        return text


class _Sheet:
    def __init__(
        self, strings: Sequence[str], related: dict[str, Relationship], meter: Meter
    ) -> None:
        self._strings, self._related, self._meter = strings, related, meter
        self._inline = _Strings()
        self._rows: defaultdict[int, TableRow] = defaultdict(lambda: TableRow({}, {}))
        self._formulas: dict[Position, str] = {}
        self._filled_down: dict[str | None, Translator] = {}
        # Where the reader is, and what it has seen of that cell.
        self._row = self._column = 0
        self._kind = self._value = self._formula = ""
        self._formula_group: str | None = None

    def opened(self, tag: str, attributes: Attributes) -> None:
        if tag == _CELL:
            letters = attributes.get("r", "").rstrip("0123456789")
            self._column = column_index_from_string(letters) if letters else self._column + 1
            self._kind, self._value, self._formula = attributes.get("t", ""), "", ""
        elif tag == _ROW:
            self._row, self._column = int(attributes.get("r") or self._row + 1), 0
        elif tag == _FORMULA:
            self._formula_group = attributes.get("si")
        elif tag == _LINK:
            self._read_hyperlink(attributes)
        elif tag == _PRONUNCIATION:
            self._inline.opened(tag, attributes)

    def closed(self, tag: str, text: str) -> None:
        if tag == _VALUE:
            self._value = text
        elif tag == _CELL:
            if content := self._text():
                self._rows[self._row].texts[self._column] = content
        elif tag == _ROW:
            if row := self._rows.get(self._row):
                self._meter.count_row(len(row.texts))
                self._meter.spend(Steps.KEPT_ROW)
        elif tag == _FORMULA:
            self._formula = text
            self._read_formula(text)
        else:
            self._inline.closed(tag, text)

    def rows(self) -> Iterator[TableRow]:
        for position, formula in self._formulas.items():
            self._link(position, self._evaluate(formula))
        rows = ((self._rows.pop(number), number) for number in sorted(self._rows))
        return (TableRow(dict(sorted(row.texts.items())), row.hyperlinks, n) for row, n in rows)

    def _text(self) -> str:
        kind, value, formula = self._kind, self._value, self._formula
        if kind == "inlineStr":
            return self._inline.take()
        if kind == "s" and value:
            return self._strings[int(value)]
        if kind == "b" and value:
            return "TRUE" if value in {"1", "true"} else "FALSE"
        # An id that Excel took for a formula survives in the formula's text.
        if len(formula) in {11, 12, 13} and (kind == "e" or not value) and formula[0] in '-+@"':
            return f"={formula}"
        return value

    def _read_formula(self, text: str) -> None:
        position, group = (self._row, self._column), self._formula_group
        self._meter.spend(Steps.WORD + len(text) // CHARACTERS_PER_STEP)
        if hyperlink := _HYPERLINK.search(text):
            self._formulas[position] = target = hyperlink[1][:_LONGEST_ADDRESS]
            self._meter.spend(Steps.ID)
            if group:
                self._meter.spend(Steps.FORMULA + len(target))
                self._filled_down[group] = Translator(f"={target}", self._cell_name())
        elif "HYPERLINK(" in text.upper():
            self._link(position, text)
        elif not text and group in self._filled_down:
            self._formulas[position] = self._filled_down[group].translate_formula(self._cell_name())
            self._meter.spend(Steps.FORMULA + len(self._formulas[position]) // 2)

    def _cell_name(self) -> str:
        return f"{get_column_letter(self._column)}{self._row}"

    def _evaluate(self, formula: str) -> str:
        """Join the texts and cells of a target such as "https://youtu.be/"&A2."""
        terms = [self._term(term) for term in re.findall(_TERM, formula, re.IGNORECASE)]
        # A formula filled down past the end of its list has nothing to link to.
        target = "".join(terms)[:_LONGEST_ADDRESS] if all(terms) else ""
        self._meter.spend(Steps.ROW * len(terms) + len(target) // CHARACTERS_PER_STEP)
        return target

    def _term(self, term: str) -> str:
        if term.startswith('"'):
            return term.strip('"')
        row, column = coordinate_to_tuple(term.replace("$", ""))
        return self._rows[row].texts.get(column, "")[:_LONGEST_ADDRESS]

    def _read_hyperlink(self, attributes: Attributes) -> None:
        self._meter.spend(Steps.TEXT)
        first_cell = attributes["ref"].partition(":")[0]
        if relationship := self._related.get(attributes.get(_RELATIONSHIP_ID, "")):
            self._link(coordinate_to_tuple(first_cell), relationship.target)

    def _link(self, position: Position, target: str) -> None:
        if target:
            row, column = position
            self._rows[row].texts.setdefault(column, "")
            self._rows[row].hyperlinks[column] = target
