import os
import subprocess
import sys
from io import BytesIO
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from downloads.formats import COLUMNS, About
from downloads.formats.xlsx.text import CELL_LIMIT, CUT_NOTICE

from .samples import ROW, read_sheets, seeded, texts, written

AUTHOR, TEXT = COLUMNS.index("author"), COLUMNS.index("text")

XML_CAN_CARRY = [
    "=SUM(A:A)",
    "#DIV/0!",
    "0042",
    "TRUE",
    " padded ",
    " ",
    "\n",
    "a\r\nb\r",
    "<&>]]>",
]
NEEDS_ESCAPES = ["\0\x08", "\ufffe", "_x0041_", "_x0041_x0042_", "_x005F_x0041_", "_x0041\x01"]


def workbook_with(text):
    about = About(facts=[("Title", text)], table=[["video", "title"], ["one", text]])
    return written("xlsx", [ROW._replace(author=text, text=text)], about=about)


def cells_with(text):
    """What each place that holds people's text reads back as."""
    sheets = read_sheets(workbook_with(text))
    row, about = sheets["Comments"][1], sheets["About"]
    return {row[AUTHOR], row[TEXT], about[0][1], about[3][1]}


@pytest.mark.parametrize("text", XML_CAN_CARRY + NEEDS_ESCAPES)
def test_awkward_text_is_unchanged(text):
    assert cells_with(text) == {text}


@pytest.mark.parametrize("text", XML_CAN_CARRY)
def test_openpyxl_reads_it_as_text_too(text):
    workbook = openpyxl.load_workbook(BytesIO(workbook_with(text)))
    cells = [workbook["Comments"]["D2"], workbook["Comments"]["F2"], workbook["About"]["B1"]]
    assert {(cell.value, cell.data_type) for cell in cells} == {(text, "s")}


def test_a_lone_surrogate_is_replaced():
    assert cells_with("\udc00 \ud800") == {"\ufffd \ufffd"}


@pytest.mark.parametrize("text", ["a" * CELL_LIMIT, "😀" * 10_000, "\0" * 10_000], ids=len)
def test_long_text_that_fits_is_whole(text):
    assert cells_with(text) == {text}


@pytest.mark.parametrize("text", ["a" * 32_768, "😀" * 16_384, "a" + "😀" * 16_384], ids=len)
def test_text_past_excels_limit_says_that_it_was_cut(text):
    (cell,) = cells_with(text)
    assert cell.endswith(CUT_NOTICE)
    assert text.startswith(cell.removesuffix(CUT_NOTICE))
    assert len(cell.encode("utf-16-le")) // 2 in (CELL_LIMIT - 1, CELL_LIMIT)


def test_ids_that_look_like_escapes_are_unchanged():
    row = ROW._replace(comment_id="Ug_x0041_a", parent_id="Ug_xbeef_", video_id="a_x0030_bcd")
    assert read_sheets(written("xlsx", [row]))["Comments"][1][:3] == list(row[:3])


def test_about_is_unchanged_without_lxml():
    code = (
        f"import sys; from {__name__} import *; from downloads.formats import xlsx;"
        "from tests.downloads.formats.samples import export_of; assert not openpyxl.LXML;"
        "about = About([('Title', text) for text in XML_CAN_CARRY + NEEDS_ESCAPES]);"
        "out = BytesIO(); xlsx.write(export_of([ROW], about), out);"
        "sys.stdout.buffer.write(out.getvalue())"
    )
    content = subprocess.check_output(
        [sys.executable, "-c", code],
        cwd=Path(__file__).parents[3],
        env=os.environ | {"OPENPYXL_LXML": "False"},
    )
    assert [value for _, value in read_sheets(content)["About"]] == XML_CAN_CARRY + NEEDS_ESCAPES


@seeded
@given(st.lists(texts, min_size=1, max_size=8))
def test_any_texts_reach_their_cells(values):
    rows = [ROW._replace(author=text, text=text) for text in values]
    about = About([*(("Title", text) for text in values), ("Status", "complete")])
    sheets = read_sheets(written("xlsx", rows, about=about))
    assert [row[TEXT] for row in sheets["Comments"][1:]] == values
    assert [row[AUTHOR] for row in sheets["Comments"][1:]] == values
    assert [value for _, value in sheets["About"][:-1]] == values
