import csv
import json
import zipfile
from dataclasses import replace
from io import BytesIO, StringIO

import openpyxl
import pytest
from django.utils import translation

from downloads import limits
from downloads.formats import ROW_COLUMNS, Column, Kind, writer
from downloads.formats.xlsx import rows as sheet_rows
from downloads.labels import filled_in
from downloads.labels.filled_in import FilledRow
from downloads.labels.uploaded_tables import LabelFileRefusal
from downloads.refusals import Refused
from tests.downloads.formats.samples import ROW, export_of, written

HEADING = "labels: Study"
ROWS = [ROW._replace(comment_id=f"Ugx{n}", text='One, "two";\n=three') for n in range(3)]
CELLS = ["praise", None, "喜欢； joke\nspam;"]
EXPECTED = [
    FilledRow(2, "Ugx0", ["praise"], ""),
    FilledRow(4, "Ugx2", ["喜欢", "joke", "spam"], ""),
]


def read(content, codebook="Study"):
    return filled_in.read(BytesIO(content), codebook)


def labels_in(content, codebook="Study"):
    return [row.labels for row in read(content, codebook)]


def refusal_of(content, codebook="Study"):
    with pytest.raises(Refused) as caught:
        read(content, codebook)
    assert "link" not in str(caught.value)
    return caught.value.code, str(caught.value)


def table(cells=CELLS, heading=HEADING, content=None):
    text = (content or written("csv", ROWS)).decode("utf-8-sig")
    rows = csv.reader(StringIO(text, newline=""))
    return [[*row, cell] for row, cell in zip(rows, [heading, *cells], strict=True)]


def as_csv(rows, encoding="utf-8", **dialect):
    csv.writer(text := StringIO(), **dialect).writerows(rows)
    return text.getvalue().encode(encoding)


def as_lines(cells):
    records = map(json.loads, written("jsonl", ROWS).splitlines())
    filled = (each | {HEADING: cell} for each, cell in zip(records, cells, strict=True))
    return "\n".join(map(json.dumps, filled)).encode()


def book(layout="xlsx", cells=CELLS, heading=HEADING):
    workbook = openpyxl.load_workbook(BytesIO(written(layout, ROWS)))
    sheet = workbook.worksheets[0]
    column = sheet.max_column + 1
    for number, cell in enumerate([heading, *cells], 1):
        sheet.cell(number, column, cell)
    return workbook


def saved(workbook):
    workbook.save(out := BytesIO())
    return out.getvalue()


def zipped(files):
    with zipfile.ZipFile(out := BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


def unzipped(content):
    with zipfile.ZipFile(BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def with_column(name, rows, heading=HEADING):
    """The writer itself writes the labels, each of which ends its row."""
    columns = [*ROW_COLUMNS, Column(heading, Kind.TEXT, 20, "")]
    export = replace(export_of(rows), columns=columns)
    writer(name)(export, out := BytesIO())
    return out.getvalue()


@pytest.mark.parametrize("layout", ["xlsx", "reading"])
def test_a_workbook_is_read(layout):
    assert read(saved(book(layout))) == EXPECTED


@pytest.mark.parametrize("heading", ["标签：Study", "标签", HEADING])
def test_a_chinese_workbook_is_read_in_any_language(heading):
    with translation.override("zh-hans"):
        workbook = book("reading", heading=heading)
    assert workbook.sheetnames[0] == "评论"
    assert read(saved(workbook)) == EXPECTED


def test_every_sheet_of_comments_is_read_and_no_other(monkeypatch):
    monkeypatch.setattr(sheet_rows, "SHEET_ROWS", 3)
    workbook = openpyxl.load_workbook(BytesIO(written("xlsx", ROWS)))
    workbook.copy_worksheet(workbook["Comments"]).title = "Most liked"
    for name in ("Comments", "Comments 2", "Most liked"):
        workbook[name]["T1"], workbook[name]["T2"] = HEADING, name
    assert read(saved(workbook)) == [
        FilledRow(2, "Ugx0", ["Comments"], ""),
        FilledRow(2, "Ugx2", ["Comments 2"], ""),
    ]


def test_a_renamed_sheet_with_a_title_keeps_its_row_numbers():
    workbook = book()
    sheet = workbook["Comments"]
    sheet.insert_rows(1, 2)
    sheet.title, sheet["A1"] = "Sheet1", "My coding"
    assert read(saved(workbook)) == [row._replace(number=row.number + 2) for row in EXPECTED]


@pytest.mark.parametrize("folder", ["", "study/", "study\\"])
def test_a_package_is_read(folder):
    files = unzipped(written("zip", ROWS))
    files["comments.csv"] = as_csv(table(content=files["comments.csv"]))
    files = {folder + name: content for name, content in files.items()}
    assert read(zipped(files | {"__MACOSX/._comments.csv": b"\0"})) == EXPECTED


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_csv_is_read_however_it_was_saved(separator, encoding):
    assert read(as_csv(table(), encoding, delimiter=separator)) == EXPECTED


def test_a_title_empty_rows_an_index_and_other_columns_change_only_the_numbers():
    header, *rows = [[n or "", row[-1], row[0]] for n, row in enumerate(table())]
    found = read(as_csv([["Coding, round 1"], [], header, ["", "", ""], *rows, header]))
    assert found == [row._replace(number=row.number + 3) for row in EXPECTED]


@pytest.mark.parametrize("cell", ["-1", "+", "=a;-1; +;@b", "'tis;-)", 'a;"-b"'])
def test_the_apostrophes_of_our_csv_are_undone(cell):
    content = with_column("csv", [(*ROW._replace(comment_id="-x"), cell)], "+1;-1")
    assert read(content, "+1;-1") == [
        FilledRow(2, "-x", [each.strip() for each in cell.split(";")], "")
    ]


@pytest.mark.parametrize(
    ("value", "labels"),
    [
        ("a; b", [["a", "b"]]),
        (0, [["0"]]),
        (1.0, [["1"]]),
        (False, [["false"]]),
        (["a;b", 2.0, None], [["a", "b", "2"]]),
        ("\ud800", [["\ufffd"]]),
        *((empty, []) for empty in (None, float("nan"), [], " ; ")),
    ],
)
def test_json_values_become_labels(value, labels):
    assert labels_in(as_lines([value, None, None])) == labels


def test_json_lines_are_numbered_and_need_not_share_keys():
    content = b'{"comment_id":"a"}\n\n{"comment_id":" b ","label":"x","coder":7}\n{"label":"y"}'
    assert read(content) == [FilledRow(3, "b", ["x"], "7"), FilledRow(4, "", ["y"], "")]


def test_a_json_array_is_read():
    content = b"[" + as_lines(CELLS).replace(b"\n", b",") + b"]"
    assert read(content) == [row._replace(number=row.number - 1) for row in EXPECTED]


@pytest.mark.parametrize("line", [b'{"comment_id":', b"3", b'{"labels: Study":{"a":1}}'])
def test_a_bad_json_line_is_named(line):
    code, message = refusal_of(as_lines(CELLS) + b"\n" + line)
    assert (code, message[:7]) == ("bad_json_line", "Line 4 ")


def test_numbers_and_booleans_come_back_as_typed():
    assert labels_in(saved(book(cells=[0, 1.0, True]))) == [["0"], ["1"], ["TRUE"]]
    cells = ["1.0;-2,0", "1.1000000000000001;7.0000000000000007E-2", "01;1.10;1,000"]
    expected = [["1", "-2"], ["1.1", "0.07"], ["01", "1.10", "1,000"]]
    assert labels_in(as_csv(table(cells))) == expected


def test_a_carriage_return_from_excel_parts_labels():
    assert labels_in(saved(book(cells=["a_x000D_\nb", None, None]))) == [["a", "b"]]


@pytest.mark.parametrize("first", ["comment_id", "X.U.FEFF.comment_id", "ï..comment_id"])
def test_a_file_from_r_is_read(first):
    content = f'"","{first}","labels..Study","coder"\n"1","a",NA,NA\n"2","b",1,NA\n"3","c",2,"Bo"'
    assert read(content.encode()) == [FilledRow(3, "b", ["1"], ""), FilledRow(4, "c", ["2"], "Bo")]


@pytest.mark.parametrize(
    ("heading", "codebook"),
    [
        *((each, "Study") for each in (" LABELS :study", "Ｌａｂｅｌｓ：Study", "study", "Label")),
        ("labels..Tone..v2.", "Tone (v2)"),
        ("X2024.study", "2024 study"),
        ("labels: Notes", "Notes"),
    ],
)
def test_a_heading_may_be_spelled_in_many_ways(heading, codebook):
    assert read(as_csv(table(heading=heading)), codebook) == EXPECTED


def test_the_closest_heading_wins():
    rows = [["comment_id", "label", "Study", "labels: Other", HEADING], [*"abcde"]]
    assert labels_in(as_csv(rows)) == [["e"]]
    assert labels_in(as_csv(row[:-1] for row in rows)) == [["c"]]


@pytest.mark.parametrize(
    ("heading", "codebook"), [("labels: C++", "C"), ("x", "Notes"), ("x", "Likes"), ("X", "😀")]
)
def test_another_column_is_not_taken_for_the_labels(heading, codebook):
    code, message = refusal_of(saved(book("reading", heading=heading)), codebook)
    assert code == "no_label_column"
    assert f"“labels: {codebook}”" in message


@pytest.mark.parametrize(
    "pair", [(HEADING, "Labels:study"), (HEADING, f"{HEADING}.1"), ("label", "labels")]
)
def test_two_columns_that_fit_equally_are_named(pair):
    code, message = refusal_of(as_csv([["comment_id", *pair], [*"abc"]]))
    assert code == "two_columns"
    assert all(f"“{each}”" in message for each in (*pair, HEADING))


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (b"", "label_file_empty"),
        (b"text,label\na,b", "no_id_column"),
        (b'{"label":"a"}', "no_id_column"),
        (b"comment_id,text,label\na,one, two,b", "row_too_wide"),
        (b'comment_id,label\na,"b\nc,d', "unclosed_quote"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(32)) * 9, "label_file_type"),
        (b"PK\x03\x04 cut short", "label_file_type"),
        (b"\xd0\xcf\x11\xe0", "old_office_file"),
        (zipped({"content.xml": ""}), "not_a_package"),
        (zipped({"a/comments.csv": "", "b/comments.csv": ""}), "not_a_package"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_is_refused(content, code):
    assert refusal_of(content)[0] == code


@pytest.mark.parametrize(
    ("module", "limit", "code"),
    [
        (limits, "UPLOAD_BYTES", "label_file_too_large"),
        (limits, "UNPACKED_BYTES", "label_file_too_large"),
        (limits, "ROWS_PER_LIST", "label_file_too_many_rows"),
        (limits, "CELLS_PER_LIST", "label_file_too_many_cells"),
        (limits, "ROW_CHARACTERS", "label_file_row_too_long"),
        (filled_in, "STEPS", "label_file_too_much"),
    ],
)
def test_each_limit_has_its_refusal(monkeypatch, module, limit, code):
    content = saved(book())
    monkeypatch.setattr(module, limit, 3)
    assert refusal_of(content)[0] == code


def test_no_refusal_speaks_of_links():
    assert not [each for each in LabelFileRefusal if "link" in each.label or "list" in each.label]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["xlsx", "reading", "csv", "jsonl", "zip"])
def test_an_export_of_20_000_comments_is_read(name):
    rows = [ROW._replace(comment_id=f"Ugx{n:023}", text="So good! " * 11) for n in range(20_000)]
    if name == "reading":
        parts, sheet = unzipped(written(name, rows)), "xl/worksheets/sheet1.xml"
        end = b'<c t="inlineStr"><is><t>%s</t></is></c></row>'
        header, rest = parts[sheet].split(b"</row>", 1)
        parts[sheet] = header + end % b"label" + rest.replace(b"</row>", end % b"praise")
        content = zipped(parts)
    else:
        content = with_column(name, [(*row, "praise") for row in rows])
    assert [row[1:3] for row in read(content)] == [(row.comment_id, ["praise"]) for row in rows]
