import csv
from io import StringIO
from itertools import product

import pytest
from hypothesis import given

from downloads.formats import COLUMNS

from .samples import ROW, seeded, texts, written

SIGNS = tuple("=+-@＝＋－＠")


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


@pytest.mark.parametrize("text", [*SIGNS, "=A1", "+49", "@bo", "\tx", "\rx", " =A1", "\0=1"])
def test_a_formula_gains_an_apostrophe(text):
    assert read([ROW._replace(text=text)])[0]["text"] == "'" + text


@pytest.mark.parametrize(
    ("text", "guarded"),
    [
        ("a;=1;＠b", "a;'=1;'＠b"),
        ("one\n=two\r\n\r\n - three\r+4", "one\n'=two\r\n\r\n '- three\r'+4"),
        (";-);-(1);- );=)", ";-);'-(1);'- );'=)"),
        ("a; \t=1", "a; \t'=1"),
        ('a;"=1"', 'a;"\'=1"'),
        ("\n=1", "'\n'=1"),
    ],
)
def test_so_does_one_that_starts_a_cell_where_semicolons_separate(text, guarded):
    assert read([ROW._replace(text=text)])[0]["text"] == guarded


@pytest.mark.parametrize(
    "text",
    ["", "1+1=2", " hello", "'tis", "a,=1", "a；=1", "a\t=1", ";)", 'a;"b"\r\n\tc - d', '"=1"'],
)
def test_other_text_gains_nothing(text):
    assert read([ROW._replace(text=text)])[0]["text"] == text


@pytest.mark.parametrize("text", [";-)", "nice ;-) thanks", "-)"])
def test_a_wink_is_no_formula(text):
    assert read([ROW._replace(text=text)])[0]["text"] == text


def test_a_lone_surrogate_is_replaced():
    assert read([ROW._replace(text="x\udc00")])[0]["text"] == "x\ufffd"


def test_times_carry_their_offset():
    (row,) = read([ROW], zone="Europe/London")
    assert row["published_at"] == "2025-07-01T13:00:05+01:00"
    assert row["updated_at"] == "2025-12-01T23:59:59+00:00"


@pytest.mark.slow
@seeded
@given(texts)
def test_any_text_gains_only_apostrophes(text):
    (row,) = read([ROW._replace(text=text)])
    assert row["text"].replace("'", "") == text.replace("'", "")


@pytest.mark.parametrize("separator", ",;")
@pytest.mark.parametrize("trims", [False, True])
def test_no_cell_starts_a_formula_whatever_the_list_separator(separator, trims):
    texts = map("".join, product(';\n\r" ,=a', repeat=4))
    rows = [ROW._replace(author=text, text=text) for text in texts]
    file = StringIO(written("csv", rows).decode("utf-8-sig"), newline="")
    table = csv.reader(file, delimiter=separator, skipinitialspace=trims)
    assert [cell for row in table for cell in row if cell.lstrip().startswith(SIGNS)] == []
