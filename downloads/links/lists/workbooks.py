"""The cells and hyperlinks of an .xlsx file.

openpyxl's quick mode drops hyperlinks, its full mode builds every cell of a merged range, and
neither gives a formula together with its result. So this reads each sheet's XML, and only the
cells that exist, whatever size the sheet claims.
"""

import io
import posixpath
import re
import shutil
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import IO
from xml.etree.ElementTree import Element, iterparse

import defusedxml.ElementTree
from openpyxl.formula.translate import Translator
from openpyxl.packaging.relationship import get_dependents
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils.cell import coordinate_to_tuple, get_column_letter
from openpyxl.xml.constants import REL_NS, SHEET_MAIN_NS

from downloads import limits
from downloads.links.lists.tables import Row
from downloads.links.refusals import LinkError, LinkRefusal

_NS = f"{{{SHEET_MAIN_NS}}}"
_TERM = r'"[^"]*+"|\$?[A-Z]{1,3}\$?[0-9]{1,7}'
_JOINED_TERMS = rf"(?:{_TERM})(?:\s*+&\s*+(?:{_TERM})){{0,9}}"
_HYPERLINK = re.compile(rf"HYPERLINK\(\s*+({_JOINED_TERMS})\s*+[,;)]", re.IGNORECASE)
_LONGEST_ADDRESS = 2_100  # Excel's own limit, rounded up.

Position = tuple[int, int]


def read_sheets(data: bytes) -> Iterator[list[Row]]:
    try:
        yield from _read_sheets(_unpack(data))
    except LinkError:
        raise
    except Exception as error:  # The zip, XML and workbook readers share no error class.
        raise LinkError(LinkRefusal.DAMAGED_WORKBOOK) from error


def _unpack(data: bytes) -> io.BytesIO:
    """Inflate in small reads, which stop at the size that each part declares, true or not."""
    unpacked = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(unpacked, "w") as target:
        _check_parts(source.infolist())
        for name in dict.fromkeys(source.namelist()):
            with source.open(name) as packed, target.open(name, "w") as plain:
                shutil.copyfileobj(packed, plain)
    return unpacked


def _check_parts(parts: list[zipfile.ZipInfo]) -> None:
    if any(part.compress_type not in {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED} for part in parts):
        raise zipfile.BadZipFile("A workbook's parts are stored or deflated.")
    if sum(part.file_size for part in parts) > limits.UNPACKED_BYTES:
        raise LinkError(
            LinkRefusal.WORKBOOK_TOO_LARGE, size=limits.UNPACKED_BYTES // limits.MEGABYTE
        )


def _read_sheets(file: io.BytesIO) -> Iterator[list[Row]]:
    reader = ExcelReader(file, read_only=True, keep_links=False)
    reader.read_manifest()
    reader.read_strings()
    reader.read_workbook()
    for path in dict.fromkeys(relation.target for _sheet, relation in reader.parser.find_sheets()):
        sheet = _Sheet(reader.shared_strings, _hyperlink_targets(reader.archive, path))
        with reader.archive.open(path) as source:
            yield sheet.read(source)


def _hyperlink_targets(archive: zipfile.ZipFile, sheet_path: str) -> dict[str, str]:
    folder, name = posixpath.split(sheet_path)
    path = posixpath.join(folder, "_rels", f"{name}.rels")
    if path not in archive.namelist():
        return {}
    return {str(relation.Id): relation.Target for relation in get_dependents(archive, path)}


class _Sheet:
    def __init__(self, strings: Sequence[str], hyperlink_targets: dict[str, str]) -> None:
        self._strings = strings
        self._hyperlink_targets = hyperlink_targets
        self._rows: defaultdict[int, Row] = defaultdict(lambda: Row({}, {}))
        self._row_number = 0
        self._formulas: dict[Position, str] = {}
        self._filled_down: dict[str | None, Translator] = {}

    def read(self, source: IO[bytes]) -> list[Row]:
        _forbid_entities(source)
        for _event, element in iterparse(source):
            if element.tag == f"{_NS}row":
                self._read_row(element)
                element.clear()
            elif element.tag == f"{_NS}hyperlink":
                self._read_hyperlink(element)
        for position, formula in self._formulas.items():
            self._link(position, self._evaluate(formula))
        rows = (self._rows[number] for number in sorted(self._rows))
        return [Row(dict(sorted(texts.items())), hyperlinks) for texts, hyperlinks in rows]

    def _read_row(self, row: Element) -> None:
        self._row_number = int(row.get("r") or self._row_number + 1)
        column = 0
        for cell in row.findall(f"{_NS}c"):
            name = cell.get("r")
            column = coordinate_to_tuple(name)[1] if name else column + 1
            if text := self._text(cell):
                self._rows[self._row_number].texts[column] = text
            if (formula := cell.find(f"{_NS}f")) is not None:
                self._read_formula(formula, column)

    def _text(self, cell: Element) -> str:
        kind, value = cell.get("t"), cell.findtext(f"{_NS}v")
        if kind == "inlineStr":
            runs = [cell.findtext(f"{_NS}is/{_NS}t", "")]
            return "".join(runs + [run.text or "" for run in cell.iterfind(f"*/{_NS}r/{_NS}t")])
        if kind == "s" and value:
            return self._strings[int(value)]
        formula = cell.findtext(f"{_NS}f", "")
        # An id that Excel took for a formula survives in the formula's text.
        if len(formula) in {11, 12, 13} and (kind == "e" or not value) and formula[0] in '-+@"':
            return f"={formula}"
        return value or ""

    def _read_formula(self, formula: Element, column: int) -> None:
        position, group = (self._row_number, column), formula.get("si")
        name = f"{get_column_letter(column)}{self._row_number}"
        text = formula.text or ""
        if hyperlink := _HYPERLINK.search(text):
            self._formulas[position] = target = hyperlink[1][:_LONGEST_ADDRESS]
            if group:
                self._filled_down[group] = Translator(f"={target}", name)
        elif "HYPERLINK(" in text.upper():
            self._link(position, text)
        elif not text and group in self._filled_down:
            self._formulas[position] = self._filled_down[group].translate_formula(name)

    def _evaluate(self, formula: str) -> str:
        """Join the texts and cells of a target such as "https://youtu.be/"&A2."""
        terms = [self._term(term) for term in re.findall(_TERM, formula, re.IGNORECASE)]
        # A formula filled down past the end of its list has nothing to link to.
        return "".join(terms)[:_LONGEST_ADDRESS] if all(terms) else ""

    def _term(self, term: str) -> str:
        if term.startswith('"'):
            return term.strip('"')
        row, column = coordinate_to_tuple(term.replace("$", ""))
        return self._rows[row].texts.get(column, "")

    def _read_hyperlink(self, element: Element) -> None:
        first_cell = element.attrib["ref"].partition(":")[0]
        target = self._hyperlink_targets.get(element.get(f"{{{REL_NS}}}id", ""), "")
        self._link(coordinate_to_tuple(first_cell), target)

    def _link(self, position: Position, target: str) -> None:
        if target:
            row, column = position
            self._rows[row].texts.setdefault(column, "")
            self._rows[row].hyperlinks[column] = target


def _forbid_entities(source: IO[bytes]) -> None:
    """They can only be declared before the root, so the slower, safe parser stops there."""
    next(defusedxml.ElementTree.iterparse(source, events=["start"], forbid_dtd=True))
    source.seek(0)
