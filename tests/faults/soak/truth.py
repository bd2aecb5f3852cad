"""Compares a file with what the stand-in held, using none of the product's readers."""

import csv
import io
import json
from datetime import UTC, datetime
from typing import NamedTuple

from tests.helpers import sheets_of


class Row(NamedTuple):
    comment_id: str
    parent_id: str
    author: str
    text: str
    likes: int
    published_at: datetime


def rows_of(videos):
    """As they stand now."""
    return [
        Row(each.id, each.parent_id, each.author, each.text, each.likes, each.published_at)
        for video in videos
        for thread in video.truth()
        for each in (thread.comment, *thread.replies)
    ]


def changes_between(earlier, later):
    """Pairs of an id and its kind of change, sorted."""
    before, after = ({row.comment_id: row.text for row in rows} for rows in (earlier, later))
    kinds = dict.fromkeys(before.keys() - after.keys(), "removed")
    kinds |= dict.fromkeys(after.keys() - before.keys(), "new")
    kinds |= {id: "edited" for id in before.keys() & after.keys() if before[id] != after[id]}
    return sorted(kinds.items())


def has_rows(task, rows, doubtful=frozenset()):
    """A file is whole, unless the API withholds some of the doubtful rows. Then it must say so."""
    found = [_comparable(*(row[column] for column in Row._fields)) for row in _read(task)]
    if doubtful and doubtful <= set(found):
        return False
    sure, found = ([row for row in each if row not in doubtful] for each in (rows, found))
    return task.is_partial == bool(doubtful) and found == sure


def has_changes(task, changes):
    found = sorted((row["comment_id"], row["change"]) for row in _read(task))
    return found == changes and not task.is_partial


def _read(task):
    with task.file.open("rb") as file:
        return READERS[task.conditions.format](file.read())


def _comparable(id, parent_id, author, text, likes, time):
    time = time if isinstance(time, datetime) else datetime.fromisoformat(str(time))
    return Row(id, parent_id or "", author, text, int(likes), time.replace(tzinfo=UTC))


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
