"""Parquet, read back by Arrow and pandas."""

import json
from datetime import datetime
from io import BytesIO

import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

from downloads import formats
from downloads.demo.standin import ChangingVideo
from downloads.formats import parquet as writer
from downloads.models.conditions import Filters
from project.server import shutdown
from tests.downloads.commands import run
from tests.downloads.comments.pages import visit
from tests.downloads.files.test_package import HARD_TEXTS
from tests.downloads.refreshing.steps import refreshed, thread_id
from tests.helpers import add_video, content_of, exported, rows_of


def table_of(work):
    return parquet.read_table(BytesIO(content_of(work)))


@pytest.fixture
def in_a_folder(api, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(shutdown, "request_on_signals", lambda: None)


def test_it_has_what_json_lines_has_in_real_types(api, owner, monkeypatch):
    monkeypatch.setattr(writer, "ROWS_PER_GROUP", 7)
    video = add_video(api, 30, texts=[*HARD_TEXTS, "a\0b"])
    work, exact = (
        exported(owner, video, format=each, time_zone="Asia/Shanghai")
        for each in ("parquet", "jsonl")
    )
    times = ("published_at", "updated_at")
    expected = [
        e | {name: datetime.fromisoformat(e[name]) for name in times} for e in rows_of(exact)
    ]
    assert table_of(work).to_pylist() == expected
    types = pd.read_parquet(BytesIO(content_of(work))).dtypes
    assert [str(types[name]) for name in ("likes", "by_uploader", "published_at")] == [
        "int64",
        "bool",
        "datetime64[us, Asia/Shanghai]",
    ]


def test_both_kinds_of_reader_find_the_provenance(batch_of, owner):
    batch = batch_of(format="parquet", pseudonyms_of=owner.pk)
    stored = parquet.read_metadata(BytesIO(content_of(batch))).metadata[b"threadsheet"]
    assert table_of(batch).schema.metadata[b"threadsheet"] == stored
    told = json.loads(stored)
    assert (told["is_whole"], told["row_count"]) == (True, batch.row_count)
    assert told["pseudonyms"]["key_id"]
    assert [(each["title"], each["reason"]) for each in told["videos"]] == [
        ("=First | *one*", None),
        ("第二个", None),
        ("Closed", "comments_disabled"),
    ]


def test_a_file_without_rows_keeps_its_columns(api, owner):
    table = table_of(
        exported(owner, add_video(api), format="parquet", filters=Filters(query="nowhere"))
    )
    assert (table.num_rows, tuple(table.column_names)) == (0, formats.COLUMNS)


def test_a_removed_comment_has_nulls(api, owner):
    api.add(video := ChangingVideo("testVideo01", 5, replies=lambda index: 0))
    exported(owner, video)
    video.remove(gone := thread_id(video, 2))
    [row] = table_of(refreshed(owner, video, changes=True, format="parquet")).to_pylist()
    known = {name: value for name, value in row.items() if value is not None}
    assert known == {"comment_id": gone, "video_id": video.id, "change": "removed"}


@pytest.mark.usefixtures("in_a_folder")
def test_summaries_and_lists_are_typed_too(api):
    video = add_video(api, 3, texts=["red", "green", "blue"], replies=lambda index: 0)
    assert run("summary", "months", "-o", "a.parquet", "--compare", "red", video.id).status == 0
    months = parquet.read_table("a.parquet")
    assert months.schema.types[1:] == [pa.int64(), pa.int64(), pa.float64()]
    assert months["red: %"].to_pylist() == [33.3]
    assert ["Status", "complete"] in json.loads(months.schema.metadata[b"threadsheet"])["about"]
    assert run("videos", "-o", "b.parquet", video.id).status == 0
    assert parquet.read_table("b.parquet")["comment_count"].to_pylist() == [3]


@pytest.mark.usefixtures("in_a_folder")
def test_without_the_extra_it_is_not_offered_and_the_commands_name_the_cure(
    api, owner, signed_in, settings
):
    assert 'value="parquet"' in visit(signed_in(owner), "/")
    settings.EXPORT_FORMATS = {k: v for k, v in settings.EXPORT_FORMATS.items() if k != "parquet"}
    assert 'value="parquet"' not in visit(signed_in(owner), "/")
    for command in (["export"], ["videos"], ["summary", "words"]):
        for asked in (["-o", "a.parquet"], ["--format", "Parquet"]):
            status, said = run(*command, *asked, add_video(api).id)
            assert (status, "pip install pyarrow" in said) == (2, True)
    assert api.count() == 0
