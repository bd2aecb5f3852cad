from datetime import timedelta
from io import BytesIO
from zipfile import ZipFile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from downloads.formats.xlsx import rows as streaming

from .samples import NOON, ROW, read_sheets, seeded, texts, written

FIRST = ROW._replace(by_uploader=False, updated_at=NOON)
REPLY = FIRST._replace(comment_id="UgxFirst.a", parent_id="UgxFirst", reply_count=0, text="Yes")


def sheet_of(*rows, **options):
    return openpyxl.load_workbook(BytesIO(written("reading", rows, **options)))["Comments"]


def test_text_comes_first_and_ids_last():
    content = written("reading", [ROW, REPLY], zone="Asia/Shanghai")
    header, first, reply = read_sheets(content)["Comments"]
    assert dict(zip(header, first, strict=True)) == {
        "Comment": "Lovely",
        "Author": "@ada",
        "Time": (NOON + timedelta(hours=8)).replace(tzinfo=None),
        "Likes": 12,
        "Replies": 1,
        "Link": "Open",
        "Notes": "uploader, edited 2025-12-02 07:59",
        "Comment id": "UgxFirst",
        "Parent's id": "",
        "Author's channel id": "UCada",
        "Video id": ROW.video_id,
    }
    assert header[:5] == ["Comment", "Author", "Time", "Likes", "Replies"]
    assert all(each.endswith(" id") for each in header[-4:])
    assert reply[4:9] == ["", "Open", "reply", "UgxFirst.a", "UgxFirst"]


def test_a_reply_is_set_under_its_parent_and_under_nothing_else(monkeypatch):
    monkeypatch.setattr(streaming, "ROWS_AT_ONCE", 2)
    stray = REPLY._replace(parent_id="UgxLeftOut")
    sheet = sheet_of(FIRST, REPLY, REPLY, stray, stray, REPLY)
    nested = [False, True, True, False, False, False]
    assert [row[0].alignment.indent > 0 for row in sheet[2:7]] == nested
    assert [sheet.row_dimensions[n].outlineLevel == 1 for n in range(2, 8)] == nested


def test_the_uploader_stands_out():
    other, reply, own, own_reply = sheet_of(FIRST, REPLY, ROW, REPLY._replace(by_uploader=True))[
        2:5
    ]
    assert [row[1].font.bold for row in (other, reply, own, own_reply)] == [0, 0, 1, 1]
    colours = [row[0].fill.fgColor.rgb for row in (other, reply, own, own_reply)]
    assert len(set(colours[:3])) == 3
    assert colours[2] == colours[3]


@pytest.mark.parametrize(
    ("text", "lines"),
    [("short", 1), ("word " * 60, 4), ("字" * 150, 5), ("a\n\nb\nc", 4), ("WORD " * 60, 5)],
)
def test_a_row_is_as_high_as_its_text(text, lines):
    sheet = sheet_of(FIRST._replace(text=text))
    assert sheet["A2"].alignment.wrap_text
    assert sheet.row_dimensions[2].height // 16 == lines


def test_past_the_highest_row_the_type_shrinks_and_then_a_note_says_so():
    long, longest = "word " * 600, "word " * 2000
    sheet = sheet_of(FIRST._replace(text=long), FIRST._replace(text=longest))
    assert (sheet["A2"].font.size, sheet["G2"].value) == (8, None)
    assert sheet.row_dimensions[2].height < sheet.row_dimensions[3].height == 409
    assert (sheet["A3"].value, sheet["G3"].value) == (longest, "select the cell to read it all")


def test_links_do_not_count_towards_excels_limit_of_65_530():
    content = written("reading", [FIRST] * 66_000)
    xml = ZipFile(BytesIO(content)).read("xl/worksheets/sheet1.xml").decode()
    formula = f'<f>HYPERLINK("{FIRST.url.replace("&", "&amp;")}","Open")</f><v>Open</v>'
    assert (xml.count(formula), xml.count("<hyperlink")) == (66_000, 0)


def test_an_id_cannot_leave_the_formula():
    sheet = sheet_of(FIRST._replace(url='https://a.example/?lc=x"&A1&"<'))
    assert sheet["F2"].value == '=HYPERLINK("https://a.example/?lc=x%22&A1&%22<","Open")'


@seeded
@given(st.lists(texts | st.sampled_from(["=1+1", "https://a.example", "%s"]), max_size=5))
def test_any_text_stays_that_text(some):
    content = written("reading", [FIRST._replace(text=each, author=each) for each in some])
    assert [row[:2] for row in read_sheets(content)["Comments"][1:]] == [
        [each] * 2 for each in some
    ]
    sheet = openpyxl.load_workbook(BytesIO(content))["Comments"]
    cells = [cell for row in sheet.iter_rows() for cell in row]
    assert {cell.column_letter for cell in cells if cell.data_type == "f" or cell.hyperlink} <= {
        "F"
    }


def test_a_full_sheet_goes_on_in_the_next(monkeypatch):
    monkeypatch.setattr(streaming, "SHEET_ROWS", 3)
    sheets = read_sheets(written("reading", [FIRST, REPLY, REPLY]))
    assert {name: len(rows) for name, rows in sheets.items()} == {
        "Comments": 3,
        "Comments 2": 2,
        "About": 1,
    }


def test_excel_has_no_reason_to_work_out_the_links_on_opening():
    content = BytesIO(written("reading", [ROW]))
    book = openpyxl.load_workbook(content, data_only=True)
    assert book.calculation.calcId >= 191029  # That of Excel 2019 and later.
    assert 'fullCalcOnLoad="1"' not in ZipFile(content).read("xl/workbook.xml").decode()
    assert book["Comments"]["F2"].value == "Open"


def test_every_sheet_prints_one_page_wide_and_without_links_and_ids():
    book = openpyxl.load_workbook(BytesIO(written("reading", [FIRST, REPLY, REPLY])))
    for sheet in book:
        assert sheet.sheet_properties.pageSetUpPr.fitToPage
        assert (sheet.page_setup.fitToWidth or 1, sheet.page_setup.fitToHeight) == (1, 0)
    comments = book["Comments"]
    assert comments.print_area == "'Comments'!$A$1:$E$4"
    assert (comments.print_title_rows, comments.page_setup.orientation) == ("$1:$1", "landscape")
