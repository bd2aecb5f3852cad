"""Compares a request's file with what the stand-in holds, using none of the product's readers."""

import csv
import io
import json
from datetime import UTC, datetime

from tests.helpers import sheets_of

COMPARED = ("comment_id", "parent_id", "author", "text", "likes", "published_at")


def is_right(task, videos, short_videos):
    """A file is whole, unless the API withholds a page of a video. Then it must say so."""
    with task.file.open("rb") as file:
        rows = READERS[task.conditions.format](file.read())
    found = [_comparable(*(row[column] for column in COMPARED)) for row in rows]
    if short := [video for video in videos if video.id in short_videos]:
        doubtful = {row for video in short for row in _expected(video)}
        if not (task.is_partial and doubtful - set(found)):
            return False
        found, videos = (
            [row for row in found if row not in doubtful],
            [v for v in videos if v not in short],
        )
    return bool(short) == task.is_partial and found == [r for v in videos for r in _expected(v)]


def _expected(video):
    for thread in video.truth():
        for each in (thread.comment, *thread.replies):
            yield each.id, each.parent_id, each.author, each.text, each.likes, each.published_at


def _comparable(id, parent_id, author, text, likes, time):
    time = time if isinstance(time, datetime) else datetime.fromisoformat(str(time))
    return id, parent_id or "", author, text, int(likes), time.replace(tzinfo=UTC)


def _read_jsonl(content):
    return map(json.loads, content.splitlines())


def _read_csv(content):
    # The apostrophe keeps a spreadsheet from reading "@name" as a formula.
    rows = csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline=""))
    return ({name: cell.removeprefix("'") for name, cell in row.items()} for row in rows)


def _read_xlsx(content):
    header, *rows = sheets_of(content)["Comments"]
    return (dict(zip(header, row, strict=True)) for row in rows)


READERS = {"jsonl": _read_jsonl, "csv": _read_csv, "xlsx": _read_xlsx}
