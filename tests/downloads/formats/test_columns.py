import csv
import json
from dataclasses import replace
from io import BytesIO, StringIO
from pathlib import Path

import openpyxl
import pytest

from downloads.formats import COLUMNS, ROW_COLUMNS, Column, Kind, writer

from .samples import NOON, ROW, export_of

DOCS = Path(__file__).parents[3] / "docs/reference/formats.md"

# A kind, a value of it, and how a workbook, CSV and JSON Lines give that back.
VALUES = [
    (Kind.TEXT, "=new", "=new", "'=new", "=new"),
    (Kind.LONG_TEXT, "a <b>", "a <b>", "a <b>", "a <b>"),
    (Kind.OPTIONAL_TEXT, "new", "new", "new", "new"),
    (Kind.OPTIONAL_TEXT, "", None, "", None),
    (Kind.NUMBER, -1, -1, "-1", -1),
    (Kind.DECIMAL, 33.3, 33.3, "33.3", 33.3),
    (Kind.TIME, NOON, NOON.replace(tzinfo=None), "2025-07-01T12:00:05Z", "2025-07-01T12:00:05Z"),
    (Kind.BOOLEAN, False, False, "false", False),
]


def written_with(name, column, value):
    export = replace(export_of([(*ROW, value)]), columns=[*ROW_COLUMNS, column])
    out = BytesIO()
    writer(name)(export, out)
    return out.getvalue()


def test_the_docs_list_the_declared_columns():
    _, _, after_header = DOCS.read_text("utf-8").partition("| Column | Kind | Meaning |\n")
    _rule, *table = after_header.partition("\n\n")[0].splitlines()
    assert table == [f"| `{each.name}` | {each.kind} | {each.meaning} |" for each in ROW_COLUMNS]


def test_every_kind_has_a_sample():
    assert {kind for kind, *_ in VALUES} == set(Kind)


@pytest.mark.parametrize(("kind", "value", "in_xlsx", "in_csv", "in_jsonl"), VALUES)
def test_every_writer_follows_an_added_column(kind, value, in_xlsx, in_csv, in_jsonl):
    column, names = Column("added", kind, 9, "One more."), [*COLUMNS, "added"]

    sheet = openpyxl.load_workbook(BytesIO(written_with("xlsx", column, value))).active
    assert [cell.value for cell in sheet[1]] == names
    assert (sheet["N2"].value, sheet.auto_filter.ref) == (in_xlsx, "A1:N2")
    assert sheet.column_dimensions["N"].width == 9

    header, row = csv.reader(StringIO(written_with("csv", column, value).decode("utf-8-sig")))
    assert (header, row[-1]) == (names, in_csv)

    record = json.loads(written_with("jsonl", column, value))
    assert (list(record), record["added"]) == (names, in_jsonl)
