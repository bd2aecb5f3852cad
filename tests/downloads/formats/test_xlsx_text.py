import os
import subprocess
import sys
from functools import partial
from io import BytesIO
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from downloads.formats import COLUMNS, About
from downloads.formats.xlsx.rows import CELL_LIMIT, CUT_NOTICE, UNWRITABLE, runs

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
LOOK_ALIKES = ["Ugz_x8ECF_9aK", "_x0041_x0042_", "_x005F_x0041_", " <_x000d_\r\n_xD_ "]
NEEDS_ESCAPES = ["\0\x08", "\ufffe", "_x0041\x01", "\x01x0041_", "_x0041_\x01_x0042_"]
AWKWARD = XML_CAN_CARRY + LOOK_ALIKES + NEEDS_ESCAPES


def workbook_with(text):
    about = About(facts=[("Title", text)], table=[["video", "title"], ["one", text]])
    return written("xlsx", [ROW._replace(author=text, text=text)], about=about)


def cells_with(text):
    """What each place that holds people's text reads back as."""
    sheets = read_sheets(workbook_with(text))
    row, about = sheets["Comments"][1], sheets["About"]
    return {row[AUTHOR], row[TEXT], about[0][1], about[3][1]}


@pytest.mark.parametrize("text", AWKWARD)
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


def read_with_openpyxl(content, **mode):
    workbook = openpyxl.load_workbook(BytesIO(content), **mode)
    return {sheet.title: [list(row) for row in sheet.values] for sheet in workbook}


READERS = {
    "calamine": read_sheets,
    "openpyxl": read_with_openpyxl,
    "openpyxl read_only": partial(read_with_openpyxl, read_only=True),
}


@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize("text", LOOK_ALIKES)
def test_text_that_looks_like_an_escape_is_exact_in_every_cell(text, reader):
    columns = [index for index, value in enumerate(ROW) if isinstance(value, str)]
    row = ROW._replace(**{COLUMNS[index]: text for index in columns})
    about = About(facts=[(text, text)], table=[[text, text], [text, text]])
    sheets = READERS[reader](written("xlsx", [row, ROW], about=about))
    _header, odd, ordinary = sheets["Comments"]
    assert [odd[index] for index in columns] == [text] * 7
    assert [ordinary[index] or "" for index in columns] == [ROW[index] for index in columns]
    assert [cell for line in sheets["About"] for cell in line if cell] == [text] * 6


def test_the_shorter_escapes_that_libreoffice_decodes_are_split_too():
    assert runs("Ug_xD_a_x1F_") == ["Ug_", "xD_a_", "x1F_"]


@pytest.mark.slow
@seeded
@given(st.lists(texts.map(partial(UNWRITABLE.sub, "")).filter(bool), min_size=1, max_size=8))
def test_openpyxl_reads_any_text_that_xml_can_carry(values):
    rows = [ROW._replace(text=text) for text in values]
    about = About([("Title", text) for text in values])
    sheets = read_with_openpyxl(written("xlsx", rows, about=about))
    assert [row[TEXT] for row in sheets["Comments"][1:]] == values
    assert [value for _, value in sheets["About"][: len(values)]] == values


def test_about_is_unchanged_without_lxml():
    code = (
        f"import sys; from {__name__} import *; from downloads.formats import xlsx;"
        "from tests.downloads.formats.samples import export_of; assert not openpyxl.LXML;"
        "about = About([('Title', text) for text in AWKWARD]);"
        "out = BytesIO(); xlsx.write(export_of([ROW], about), out);"
        "sys.stdout.buffer.write(out.getvalue())"
    )
    content = subprocess.check_output(
        [sys.executable, "-c", code],
        cwd=Path(__file__).parents[3],
        env=os.environ | {"OPENPYXL_LXML": "False"},
    )
    assert [value for _, value in read_sheets(content)["About"]] == AWKWARD


@seeded
@given(st.lists(texts, min_size=1, max_size=8))
def test_any_texts_reach_their_cells(values):
    rows = [ROW._replace(author=text, text=text) for text in values]
    about = About([*(("Title", text) for text in values), ("Status", "complete")])
    sheets = read_sheets(written("xlsx", rows, about=about))
    assert [row[TEXT] for row in sheets["Comments"][1:]] == values
    assert [row[AUTHOR] for row in sheets["Comments"][1:]] == values
    assert [value for _, value in sheets["About"][:-1]] == values
