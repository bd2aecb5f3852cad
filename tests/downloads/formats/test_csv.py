import csv
from io import StringIO

import pytest
from hypothesis import given

from downloads.formats import COLUMNS

from .samples import ROW, seeded, texts, written


def read(rows, **options):
    content = written("csv", rows, **options).decode("utf-8-sig")
    return list(csv.DictReader(StringIO(content, newline="")))


def test_a_bom_and_the_header_come_even_without_rows():
    assert written("csv", []).decode() == "\ufeff" + ",".join(COLUMNS) + "\r\n"


def test_a_whole_row():
    assert written("csv", [ROW]).decode().splitlines()[1] == (
        "UgxFirst,,'-6aB_cd3nPw,'@ada,UCada,Lovely,12,1,"
        f"2025-07-01T12:00:05Z,2025-12-01T23:59:59Z,true,false,{ROW.url}"
    )


@pytest.mark.parametrize("text", ["=A1", "+49", "-1", "@bo", "\tx", "\rx", " =A1", "\n=1", "\0=1"])
def test_a_formula_gains_an_apostrophe(text):
    assert read([ROW._replace(text=text)])[0]["text"] == "'" + text


@pytest.mark.parametrize("text", ["", "1+1=2", " hello", "'tis", "one\n=two"])
def test_other_text_gains_nothing(text):
    assert read([ROW._replace(text=text)])[0]["text"] == text


def test_a_lone_surrogate_is_replaced():
    assert read([ROW._replace(text="x\udc00")])[0]["text"] == "x\ufffd"


def test_times_carry_their_offset():
    (row,) = read([ROW], zone="Europe/London")
    assert row["published_at"] == "2025-07-01T13:00:05+01:00"
    assert row["updated_at"] == "2025-12-01T23:59:59+00:00"


@seeded
@given(texts)
def test_any_text_survives_and_starts_no_formula(text):
    (row,) = read([ROW._replace(text=text)])
    assert row["text"] in (text, "'" + text)
    assert not row["text"].lstrip().startswith(("=", "+", "-", "@"))
