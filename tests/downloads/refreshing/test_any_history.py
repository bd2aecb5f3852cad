"""After any series of changes and refreshes, a file equals a fresh fetch.

A quick one's exceptions all lie among a long thread's other replies, those that do not come inline,
while its count and its inline replies stay the same: likes, edits, and one out for one in.
"""

import random

import pytest

from downloads.demo.standin import ChangingVideo
from tests.downloads.refreshing.steps import changes_in, file_of, refreshed
from tests.helpers import exported, rows_of

INLINE = 5
ROUNDS = 6


def by_thread(rows):
    threads = {}
    for row in rows:
        threads.setdefault(row["parent_id"] or row["comment_id"], []).append(row)
    return threads


def outward_look(thread):
    return len(thread), [(row["comment_id"], row["text"]) for row in thread[1 : 1 + INLINE]]


def expected(before, fresh, *, may_carry):
    """The fresh fetch, with the other replies of unchanged threads as they were."""
    earlier = by_thread(before)
    for id, thread in by_thread(fresh).items():
        is_carried = (
            may_carry and id in earlier and outward_look(earlier[id]) == outward_look(thread)
        )
        yield from thread[: 1 + INLINE] + earlier[id][1 + INLINE :] if is_carried else thread


def difference(before, after):
    old, new = ({row["comment_id"]: row["text"] for row in rows} for rows in (before, after))
    found = {id: "edited" if id in old else "new" for id in new if old.get(id) != new[id]}
    return found | dict.fromkeys(old.keys() - new.keys(), "removed")


@pytest.mark.parametrize("seed", range(8))
def test_the_file_equals_a_fresh_fetch_and_its_changes_are_the_difference(
    api, owner, friend, travel, seed
):
    dice = random.Random(seed)
    sizes = [dice.choice([0, 0, 1, 5, 6, 7, 12]) for _ in range(dice.choice([4, 15, 105]))]
    api.add(
        video := ChangingVideo(
            "testVideo01", len(sizes), replies=sizes.__getitem__, pinned=seed % 2
        )
    )
    last = exported(owner, video)
    for _ in range(ROUNDS):
        for _ in range(dice.choice([0, 3, 40])):
            video.change_at_random(dice)
        travel(days=dice.choice([0, 1, 7]))
        task = refreshed(owner, video, quick=(quick := dice.random() < 0.6))
        fresh = rows_of(exported(friend, video, refresh=True))
        age = task.snapshot.started_at - last.snapshot.kept_from
        before, rows = rows_of(last), rows_of(task)
        assert rows == list(expected(before, fresh, may_carry=quick and age.days < 15))
        assert changes_in(file_of(task, changes="any")) == difference(before, rows)
        last = task
