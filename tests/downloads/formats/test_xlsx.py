from datetime import UTC, datetime
from io import BytesIO
from zipfile import ZipFile
from zoneinfo import ZoneInfo

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from downloads.formats import COLUMNS, About, Export, xlsx

from .samples import NOON, ROW, read_sheets, seeded, written


def wall_time(moment, zone="UTC"):
    return moment.astimezone(ZoneInfo(zone)).replace(tzinfo=None)


def numbered(count):
    return [ROW._replace(likes=number) for number in range(count)]


def likes_by_sheet(content):
    sheets = read_sheets(content)
    assert list(sheets)[-1] == "About"
    del sheets["About"]
    assert {tuple(rows[0]) for rows in sheets.values()} == {COLUMNS}
    return {
        name: [row[COLUMNS.index("likes")] for row in rows[1:]] for name, rows in sheets.items()
    }


@pytest.mark.parametrize("read_only", [False, True])
def test_cells_have_real_types(read_only):
    reply = ROW._replace(parent_id="UgxParent")
    workbook = openpyxl.load_workbook(BytesIO(written("xlsx", [ROW, reply])), read_only=read_only)
    header, first, second = workbook["Comments"].iter_rows()
    expected = reply._replace(published_at=wall_time(NOON), updated_at=wall_time(ROW.updated_at))
    assert tuple(cell.value for cell in header) == COLUMNS
    assert tuple(cell.value for cell in second) == expected
    assert "".join(cell.data_type for cell in second) == "ssssssnnddbbs"
    assert first[COLUMNS.index("parent_id")].value is None


def test_the_sheet_is_pleasant_to_open():
    sheet = openpyxl.load_workbook(BytesIO(written("xlsx", numbered(3)))).active
    assert (sheet.title, sheet.freeze_panes, sheet.auto_filter.ref) == ("Comments", "A2", "A1:M4")
    assert sheet["A1"].font.bold
    assert sheet["F2"].alignment.wrap_text
    assert sheet.column_dimensions["F"].width > sheet.column_dimensions["G"].width
    assert sheet["I2"].number_format == "yyyy-mm-dd hh:mm:ss"


@seeded
@given(
    st.integers(1_100_000_000, 4_000_000_000),
    st.sampled_from(["UTC", "Europe/Berlin", "America/St_Johns", "Asia/Shanghai"]),
)
def test_times_are_the_zones_wall_time(seconds, zone):
    moment = datetime.fromtimestamp(seconds, UTC)
    rows, about = [ROW._replace(published_at=moment)], About([("Fetched", moment)])
    sheets = read_sheets(written("xlsx", rows, about=about, zone=zone))
    cells = sheets["Comments"][1][COLUMNS.index("published_at")], sheets["About"][0][1]
    # calamine gives a date for a time at midnight.
    assert {datetime.fromisoformat(str(cell)) for cell in cells} == {wall_time(moment, zone)}


def test_a_time_is_stored_at_full_precision():
    sheet = ZipFile(BytesIO(written("xlsx", [ROW]))).read("xl/worksheets/sheet1.xml")
    assert b"<v>45839.50005787037</v>" in sheet


def test_about_holds_the_facts_and_then_the_table():
    about = About(
        facts=[("Rows", 0), ("Reason", None)],
        table=[["video", "rows", "fetched"], ["abc", 7, NOON]],
    )
    assert read_sheets(written("xlsx", [], about=about))["About"] == [
        ["Rows", 0, ""],
        ["Reason", "", ""],
        ["", "", ""],
        ["video", "rows", "fetched"],
        ["abc", 7, wall_time(NOON)],
    ]


def test_about_is_asked_for_after_the_last_row():
    rows, out = iter(numbered(600)), BytesIO()
    xlsx.write(Export(rows, lambda: About([("Unread", len(list(rows)))]), ZoneInfo("UTC")), out)
    assert read_sheets(out.getvalue())["About"] == [["Unread", 0]]
    assert likes_by_sheet(out.getvalue()) == {"Comments": list(range(600))}


@pytest.mark.parametrize(
    ("count", "expected"),
    [
        (0, {"Comments": []}),
        (3, {"Comments": [0, 1, 2]}),
        (4, {"Comments": [0, 1, 2], "Comments 2": [3]}),
        (7, {"Comments": [0, 1, 2], "Comments 2": [3, 4, 5], "Comments 3": [6]}),
    ],
)
def test_rows_go_on_in_the_next_sheet(monkeypatch, count, expected):
    monkeypatch.setattr(xlsx.rows, "SHEET_ROWS", 4)
    monkeypatch.setattr(xlsx.rows, "ROWS_AT_ONCE", 2)
    content = written("xlsx", numbered(count))
    assert likes_by_sheet(content) == expected
    workbook = openpyxl.load_workbook(BytesIO(content))
    for name, likes in expected.items():
        assert workbook[name].auto_filter.ref == f"A1:M{len(likes) + 1}"
        assert workbook[name].freeze_panes == "A2"


def test_a_sheet_ends_before_it_would_need_zip64(monkeypatch):
    monkeypatch.setattr("zipfile.ZIP64_LIMIT", 500_000)
    monkeypatch.setattr(xlsx.rows, "SHEET_BYTES", 250_000)
    content = written("xlsx", numbered(1200))
    assert [n for likes in likes_by_sheet(content).values() for n in likes] == list(range(1200))
    assert {part.extract_version for part in ZipFile(BytesIO(content)).infolist()} == {20}
