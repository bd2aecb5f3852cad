"""A list is refused at a limit, without being read on. These count the work, and do not time it."""

import json
import zipfile
from unittest.mock import patch

import pytest

from downloads import limits
from downloads.links import LinkError, gather_links, text
from downloads.links.lists import delimited, tables
from tests.downloads.links.test_lists import URL_A, A, read, saved, with_sheet_xml, workbook

NUMBER = "<c><v>1</v></c>"


@pytest.fixture
def small_limits(monkeypatch):
    monkeypatch.setattr(limits, "ROWS_PER_LIST", 100)
    monkeypatch.setattr(limits, "CELLS_PER_LIST", 500)


@pytest.fixture
def few_steps(monkeypatch):
    monkeypatch.setattr(limits, "STEPS_PER_LIST", 20_000)


def refusal(content, name):
    with pytest.raises(LinkError) as caught:
        read(content, name)
    return caught.value.code


def spy_on(owner, name):
    return patch.object(owner, name, autospec=True, side_effect=getattr(owner, name))


def table(name, rows):
    return saved(workbook(*rows)) if "xlsx" in name else "\n\n".join(map(",".join, rows))


@pytest.mark.parametrize("name", ["list.txt", "list.csv", "list.xlsx"])
def test_a_list_may_fill_its_rows_and_no_more(small_limits, name):
    rows = [["soup"]] * 99 + [[URL_A]]
    assert len(read(table(name, rows), name).links) == 1
    with pytest.raises(LinkError, match="more than 100 rows"):
        read(table(name, [*rows, ["stew"]]), name)


@pytest.mark.parametrize("name", ["list.csv", "list.xlsx"])
def test_a_table_may_fill_its_cells_and_no_more(small_limits, name):
    rows = [[URL_A, "", *"123456789"]] * 50
    assert len(read(table(name, rows), name).links) == 1
    with pytest.raises(LinkError, match="more than 500 filled cells"):
        read(table(name, [*rows, ["1"]]), name)


def test_all_sheets_count_together(small_limits):
    book = workbook(*[[URL_A]] * 60)
    book.copy_worksheet(book.active)
    assert refusal(saved(book), "list.xlsx") == "too_many_rows"


def test_a_paste_is_not_read_past_its_rows(small_limits):
    with spy_on(text, "is_worth_reading") as lines, pytest.raises(LinkError, match="100 rows"):
        gather_links(f"{URL_A}\n" + "a\n" * 10_000)
    assert lines.call_count == 100


def test_a_long_line_is_refused_before_it_is_split():
    line = f"{URL_A}," + "ab," * (limits.ROW_CHARACTERS // 3)
    with spy_on(text, "clean") as lines, spy_on(delimited, "TableRow") as rows:
        assert refusal(line, "list.txt") == refusal(line, "list.csv") == "row_too_long"
        assert refusal(line.replace(",", ',"\n",'), "list.csv") == "row_too_long"
    assert lines.call_count == rows.call_count == 0


@pytest.mark.parametrize(
    ("xml", "code"),
    [
        (f"<row>{NUMBER}</row>" * 300_000, "too_many_rows"),
        (f"<row>{NUMBER * 10}</row>" * 50_000, "too_many_cells"),
        ("<a>" * 2_000_000, "damaged_workbook"),
        ("".join(f"<a{number}/>" for number in range(500_000)), "damaged_workbook"),
        (f"<!--{'a' * 5_000_000}-->", "damaged_workbook"),
        (f"<row><c><v>{'a' * 5_000_000}</v></c></row>", "row_too_long"),
    ],
    ids=["rows", "cells", "depth", "names", "comment", "text"],
)
def test_a_workbook_is_not_unpacked_past_a_limit(small_limits, xml, code):
    content = with_sheet_xml(xml)
    with spy_on(zipfile.ZipExtFile, "read") as reads:
        assert refusal(content, "list.xlsx") == code
    assert sum(call.args[1] for call in reads.call_args_list) < 2 * limits.MEGABYTE


@pytest.mark.parametrize(
    "xml", ["<c/>" * 50_000, '<c><f>HYPERLINK("a"&amp;A1,"b")</f></c>' * 1_000], ids=len
)
def test_empty_cells_and_formulas_count_towards_the_total(few_steps, xml):
    assert refusal(with_sheet_xml(f"<row>{xml}</row>"), "list.xlsx") == "too_much_to_read"


@pytest.mark.parametrize(
    ("piece", "work"),
    [
        (f"{URL_A} ", "parse_address"),
        ("youtu.be/cut ", "parse_address"),
        (f"{A} ", "shape_of"),
        (f"ubtoye.com/watch?v={A} ", "SequenceMatcher"),
        ("ﷺ／" * 50, "normalize"),
    ],
)
def test_so_does_all_that_looks_like_a_link_on_one_line(few_steps, piece, work):
    with spy_on(text, work) as spy:
        assert refusal(piece * 2_000, "list.txt") == "too_much_to_read"
    assert spy.call_count < 1_000


def test_so_does_a_cell_that_is_repeated(few_steps):
    with spy_on(tables, "read_cell") as cells:
        assert refusal(f"{URL_A},@ann\n" * 5_000, "list.csv") == "too_much_to_read"
    assert cells.call_count <= 2


@pytest.mark.slow
@pytest.mark.parametrize(("name", "columns"), [("list.csv", 100), ("list.xlsx", 40)])
def test_a_full_submission_fits_with_the_columns_that_the_manual_names(name, columns):
    def row(n):
        others = [f"note {n} {m} on soup" if m % 4 == 0 else n * m for m in range(columns - 2)]
        cells = [f"https://www.youtube.com/watch?v={n:011}", f"@cook{n}", *others]
        return cells if "xlsx" in name else list(map(str, cells))

    rows = list(map(row, range(limits.LINKS_PER_SUBMISSION)))
    assert len(read(table(name, rows), name).links) == limits.LINKS_PER_SUBMISSION


def test_a_long_json_file_is_refused_before_it_is_parsed(few_steps):
    with spy_on(json.JSONDecoder, "raw_decode") as parsed:
        assert refusal('[{"a":1}' + ",{}" * 5_000 + "]", "list.json") == "too_much_to_read"
    assert parsed.call_count == 0


def test_words_from_headings_in_every_row_cost_a_wide_table_little(few_steps):
    row = f"{URL_A},video,Video ideas{',1' * 40}\n"
    assert len(read(row * 100).links) == 1
