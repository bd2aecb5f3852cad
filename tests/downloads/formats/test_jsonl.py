import json

from hypothesis import example, given

from downloads.formats import COLUMNS

from .samples import ROW, seeded, texts, written


def read(rows, **options):
    return [json.loads(line) for line in written("jsonl", rows, **options).decode().splitlines()]


def test_a_comment_and_its_reply():
    comment, reply = read([ROW, ROW._replace(parent_id="UgxFirst")])
    assert tuple(comment) == COLUMNS
    assert comment == ROW._asdict() | {
        "parent_id": None,
        "published_at": "2025-07-01T12:00:05Z",
        "updated_at": "2025-12-01T23:59:59Z",
    }
    assert reply["parent_id"] == "UgxFirst"


def test_times_carry_their_offset():
    assert read([ROW], zone="Asia/Kolkata")[0]["updated_at"] == "2025-12-02T05:29:59+05:30"


def test_a_lone_surrogate_is_replaced():
    assert read([ROW._replace(text="\ud800x\udfff")])[0]["text"] == "\ufffdx\ufffd"


@seeded
@given(texts)
@example("\x85 \u2028 \u2029 \\\u2028")
def test_any_text_is_exact_and_on_one_line(text):
    (record,) = read([ROW._replace(text=text, author=text)])
    assert record["text"] == record["author"] == text
