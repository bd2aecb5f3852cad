"""What the tests of refreshes and watches share."""

from contextlib import contextmanager
from dataclasses import replace
from types import SimpleNamespace

from downloads import queue
from downloads.comments.changes import Counts
from downloads.comments.selection import Selection
from downloads.demo.standin import ChangingVideo, FakeChannel
from downloads.links import Kind, Link
from downloads.models import Watch
from downloads.models.conditions import ANY_CHANGE, Conditions, Filters
from downloads.queue import check_watches
from tests.helpers import reloaded, rows_of, submit_video, work_off

CHANNEL = Link(Kind.HANDLE, "watched")


def thread_id(video, index):
    return video.thread(index).comment.id


def reply_id(video, index, number):
    return video.thread(index).replies[number].id


def ask_again(user, video, *, changes=False, quick=False, format="jsonl", **scope):
    conditions = Conditions(format=format, filters=Filters(changes=ANY_CHANGE * changes), **scope)
    return submit_video(user, video.id, conditions, refresh=True, quick=quick)


def refreshed(user, video, **options):
    task = ask_again(user, video, **options)
    work_off()
    return reloaded(task)


def changes_in(work):
    return {row["comment_id"]: row["change"] for row in rows_of(work)}


def file_of(work, **filters):
    conditions = replace(work.conditions, format="jsonl", filters=Filters(**filters))
    made = queue.submit_file(work.user, work, conditions)
    work_off()
    return reloaded(made)


@contextmanager
def spending(api):
    spent, before = SimpleNamespace(), api.count()
    yield spent
    spent.units = api.count() - before


def add_channel(api, count=3, threads=20):
    videos = [ChangingVideo(f"video{n:06}", threads, title=f"Video {n}") for n in range(count)]
    api.add(FakeChannel(videos=videos, handle=CHANNEL.value))
    return videos


def watching(user, link=CHANNEL, **options):
    """A watch whose first check has gone as far as it can."""
    watch = queue.add_watch(user, [link], **options).watch
    work_off()
    return reloaded(watch)


def checked(watch):
    queue.check_now(watch)
    work_off()
    return reloaded(watch)


def tick():
    """The scheduled job, and all that it starts."""
    check_watches()
    work_off()


def selection_of(watch):
    batch = reloaded(watch).task
    return Selection.of(batch, batch.conditions)


def unseen(watch):
    """The new, edited and removed comments found since its owner last looked."""
    stated = selection_of(watch).changed_after(reloaded(watch).seen_until).count_kinds()
    counts = Counts(*(each or 0 for each in stated))
    assert Watch.objects.filter(pk=watch.pk).count_unseen().get(watch.pk, 0) == counts.new
    return tuple(counts)
