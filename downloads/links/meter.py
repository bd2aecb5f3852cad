"""Counts what a list holds before that is read, so that any list is read or refused quickly."""

from enum import IntEnum

from downloads import limits
from downloads.links.refusals import LinkError, LinkRefusal


class Steps(IntEnum):
    """What it takes to read one of each. A step is about a microsecond."""

    WORD = 1
    CELL = 1
    XML_TAG = 2
    ROW = 3
    JSON_VALUE = 6  # For its memory: the whole file is parsed at once.
    TEXT = 8  # A line or a cell that is searched for links.
    KEPT_ROW = 10  # For its memory: a sheet's hyperlinks come only after all its rows.
    ID = 12
    LEFT_OUT = 25
    ADDRESS = 30
    FORMULA = 60
    COLUMN = 60
    SHEET = 500


CHARACTERS_PER_STEP = 12


class Meter:
    """Each method raises LinkError past its limit."""

    def __init__(self, steps: int | None = None) -> None:
        self._rows = self._cells = 0
        self._steps_left = steps or limits.STEPS_PER_LIST

    def count_row(self, cells: int = 1) -> None:
        self._rows += 1
        self._cells += cells
        if self._rows > limits.ROWS_PER_LIST:
            raise LinkError(LinkRefusal.TOO_MANY_ROWS, limit=f"{limits.ROWS_PER_LIST:,}")
        if self._cells > limits.CELLS_PER_LIST:
            raise LinkError(LinkRefusal.TOO_MANY_CELLS, limit=f"{limits.CELLS_PER_LIST:,}")
        self.spend(Steps.ROW + Steps.CELL * cells)

    def count_text(self, characters: int) -> None:
        check_row_length(characters)
        self.spend(Steps.TEXT + characters // CHARACTERS_PER_STEP)

    def spend(self, steps: int) -> None:
        self._steps_left -= steps
        if self._steps_left < 0:
            raise LinkError(LinkRefusal.TOO_MUCH_TO_READ)


def check_row_length(characters: int) -> None:
    if characters > limits.ROW_CHARACTERS:
        raise LinkError(LinkRefusal.ROW_TOO_LONG, limit=f"{limits.ROW_CHARACTERS:,}")
