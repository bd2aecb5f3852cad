"""Seeded runs of the whole queue. No request's outcome may be changed by another's.

After each step, only the requests that it names may differ. In the end, each has the outcome that
its own history gives it.
"""

import os
import random
from collections import Counter
from contextlib import suppress

import pytest

from downloads import queue
from downloads.comments.selection import Selection
from downloads.demo.standin import FakeVideo
from downloads.housekeeping.expiry import expire_tasks
from downloads.links import Kind, Link
from downloads.models import Comment, DownloadTask, Snapshot
from downloads.models.conditions import Conditions
from downloads.refusals import Refused
from downloads.slices.run import run_slice
from tests.helpers import all_batches, ids_in, ids_of, reloaded, work_off

pytestmark = pytest.mark.slow

SEEDS = int(os.environ.get("TEST_SEEDS", 12))
STEPS = 40
VIDEOS = {
    f"video{number:06}": FakeVideo(f"video{number:06}", threads, replies=lambda n: n % 40 == 1)
    for number, threads in enumerate([210, 110, 4])
}
SCOPES = [{}, {}, {"newest": 7}, {"replies": False}, {"order": "relevance"}]


@pytest.mark.parametrize("seed", range(SEEDS))
def test_no_request_changes_another(api, owner, friend, settings, seed):
    settings.QUEUE_SLICE_SECONDS = 0  # One page a slice.
    api.add(*VIDEOS.values())
    run = Run(random.Random(seed), [owner, owner, friend])
    for _ in range(STEPS):
        run.step()
    work_off()
    run.note_pages()
    for work in all_requests():
        run.check_outcome(work)
    assert api.count("commentThreads") == run.pages.total(), "a page was paid for twice"


class Run:
    """Each step returns the requests that it may have changed."""

    def __init__(self, chance, people):
        self.chance, self.people = chance, people
        self.asked = {}  # The conditions that each request was last given.
        self.stopped = {}  # The status of each request that was cancelled or expired.
        self.shown = {}  # For a file of stored comments, those that its source had.
        self.pages = Counter()  # By snapshot, also once it has been deleted.

    def step(self):
        steps = {self.submit: 3, self.submit_again: 2, self.batch: 2, self.file: 1, self.slice: 8}
        steps |= {self.cancel: 2, self.retry: 2, self.expire: 1}
        [step] = self.chance.choices(list(steps), list(steps.values()))
        before, fetched, named = states(), rows_fetched(), []
        with suppress(Refused):
            named = step() if before else self.submit()
        after = states()
        changed = {work for work in before if before[work] != after[work]}
        print(step.__name__, named)
        assert changed <= set(named)
        lost_comments = set(fetched - rows_fetched())
        assert lost_comments <= set(named[:1] if step == self.expire else [])
        self.note_pages()

    def submit(self):
        return self.ask(self.chance.choice(self.people), self.chance.sample(list(VIDEOS), 1))

    def submit_again(self):
        work = self.any_request()
        return self.ask(work.user, videos_of(work))

    def batch(self):
        return self.ask(self.chance.choice(self.people), self.chance.sample(list(VIDEOS), 2))

    def ask(self, user, youtube_ids):
        conditions = Conditions(format="jsonl", **self.chance.choice(SCOPES))
        links = [Link(Kind.VIDEO, each) for each in youtube_ids]
        work, is_update = queue.submit(user, links, conditions, refresh=self.chance.random() < 0.15)
        assert (work.user, is_update) == (user, work in self.asked)
        assert not batch_of(work)
        self.asked[work] = conditions
        return [work]

    def file(self):
        source = self.any_request()
        work = queue.submit_file(source.user, source, source.conditions)
        self.asked[work] = source.conditions
        self.shown[work] = selected(source)
        return []

    def slice(self):
        if work := queue.claim():
            run_slice(work)
        return [work]

    def cancel(self):
        queue.cancel(work := self.any_request())
        return self.stop(work, "CANCEL")

    def expire(self):
        queue.expire(work := self.any_request())
        expire_tasks()
        self.shown.pop(work, None)
        return self.stop(work, "EXPIRED")

    def stop(self, work, status):
        tasks = [each for each in tasks_of(work) if each.status != "SUCCESS"]
        self.stopped = dict.fromkeys(tasks, "CANCEL") | self.stopped | {work: status}
        return [work, *tasks]

    def retry(self):
        work = self.any_request()
        named = [work, *tasks_of(work), *batch_of(work).exclude(status="EXPIRED")]
        queue.retry(work)
        for each in named:
            self.stopped.pop(each, None)
        return named

    def any_request(self):
        return self.chance.choice(all_requests())

    def note_pages(self):
        self.pages |= {each.pk: each.cursor.get("page", 0) for each in Snapshot.objects.all()}

    def check_outcome(self, work):
        assert work.conditions == self.asked[batch_of(work).first() or work]
        lacks_videos = any(task in self.stopped for task in tasks_of(work))
        if lacks_videos and work.status == "FAILED":
            assert all(task in self.stopped for task in tasks_of(work))
            return
        assert work.status == self.stopped.get(work, "SUCCESS")
        if work.status == "SUCCESS":
            self.check_file(work, lacks_videos)

    def check_file(self, work, lacks_videos):
        written = ids_of(work)
        assert sorted(written) == selected(work) == self.shown.get(work, selected(work))
        if work.is_partial:
            assert lacks_videos or work in self.shown
        else:
            assert sorted(written) == sorted(true_ids(work))
        is_ranked = work.conditions.order == "relevance"
        assert all(each.relevance == is_ranked for each in selection(work).snapshots)


def all_requests():
    return list(DownloadTask.objects.order_by("pk"))


def videos_of(work):
    if work.is_batch:
        return [link.value for link in work.sources]
    return [work.video.youtube_id]


def tasks_of(work):
    return list(work.tasks_in_order())


def batch_of(work):
    return all_batches().filter(pk=work.batch_id or 0)


def states():
    return {
        work: {
            "status": work.status,
            "conditions": work.task_conditions,
            "file": (work.file.name, work.row_count, work.reason),
            "tasks": tasks_of(work),
        }
        for work in all_requests()
    }


def rows_fetched():
    tasks = DownloadTask.objects.filter(snapshot__discarded=False)
    return Counter({task: task.snapshot.row_count for task in tasks})


def selection(work):
    return Selection.of(reloaded(work), work.conditions)


def selected(work):
    return sorted(
        each.comment_id
        for each in Comment.objects.filter(pk__in=selection(work).matches.column("id"))
    )


def true_ids(work):
    conditions, found = work.conditions, []
    for youtube_id in videos_of(work):
        threads = list(VIDEOS[youtube_id].truth())[: conditions.newest]
        found += ids_in(threads) if conditions.replies else [each.comment.id for each in threads]
    return found
