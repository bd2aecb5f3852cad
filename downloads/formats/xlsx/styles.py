"""How each kind of cell looks."""

from dataclasses import dataclass

from openpyxl.cell.cell import Cell
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.styles.fonts import DEFAULT_FONT
from openpyxl.worksheet.worksheet import Worksheet

LEFT = Alignment(horizontal="left", vertical="top")
WRAP = Alignment(horizontal="left", vertical="top", wrap_text=True)
NO_FILL = PatternFill()


@dataclass(frozen=True)
class Style:
    alignment: Alignment
    number_format: str = "General"
    font: Font = DEFAULT_FONT
    fill: PatternFill = NO_FILL

    def new_cell(self, sheet: Worksheet) -> Cell:
        """Make an empty cell, which gets its place when it is appended to the sheet."""
        cell = Cell(sheet, row=1, column=1)
        cell.alignment = self.alignment
        cell.number_format = self.number_format
        cell.font = self.font
        cell.fill = self.fill
        return cell


PLAIN = Style(LEFT)
WRAPPED = Style(WRAP)
NUMBER = Style(Alignment(horizontal="right", vertical="top", indent=2))
TIME = Style(LEFT, "yyyy-mm-dd hh:mm:ss")
BOOLEAN = Style(LEFT, '"TRUE";"TRUE";"FALSE"')  # or LibreOffice may show 1 and 0
LABEL = Style(
    WRAP,
    font=Font(name=DEFAULT_FONT.name, size=DEFAULT_FONT.size, bold=True),
    fill=PatternFill("solid", fgColor="FFE8EDF3"),
)
