"""CPU time and memory of each way to write a file, and what pseudonyms and the API cost a page."""

import statistics
import time
import tracemalloc
from dataclasses import replace
from functools import partial

from django.conf import settings
from django.contrib.auth.models import User
from django.test import Client

from downloads.demo.standin import FakeVideo, invent
from downloads.links import Kind, Link
from downloads.models import Sender
from downloads.models.conditions import Conditions
from downloads.queue import submit_file
from project.accounts import tokens
from tests.benchmarks.api import stand_in
from tests.benchmarks.measuring import report, timed
from tests.helpers import exported, reloaded, submit_links, work_off

# A third of the replies begin with a mention.
REPLIES = [
    f"\u200b@amberotter {text}" if n % 3 == 0 else text for n, text in enumerate(invent.REPLIES)
]
SMALL, LARGE = (FakeVideo(f"benchFiles{n}", 21_375 * n, reply_texts=REPLIES) for n in (1, 4))
# Their comments are of the same days, so that any order across videos mixes them.
CHANNEL = [FakeVideo(f"benchF{n:05}", 430) for n in range(200)]
RUNS = 7


def run():
    settings.DERIVED_DATA = True
    user = User.objects.create_user("bench")
    with stand_in([SMALL, LARGE, *CHANNEL], latency=0):
        small, large = (exported(user, each, format="xlsx") for each in (SMALL, LARGE))
        batches = [combined(user, CHANNEL[:count]) for count in (50, 200)]
    ways = {
        "data": {},
        "the reading layout": {"layout": "reading"},
        "the research package": {"format": "zip"},
        "Parquet": {"format": "parquet"},
        "GraphML": {"format": "graphml"},
        "pseudonyms": {"pseudonyms_of": user.pk},
    }
    rounds = [{name: write(large, way) for name, way in ways.items()} for _ in range(RUNS)]
    seconds = {name: statistics.median(each[name] for each in rounds) for name in ways}
    for name, way in list(ways.items())[1:]:
        detail = f"{large.row_count:,} rows, {seconds[name]:.2f} s and {seconds['data']:.2f} s"
        target = {"at_most": 1.3} if "layout" in way else {}
        ratio = seconds[name] / seconds["data"]
        report(f"CPU time of {name} over the data layout's", ratio, detail=detail, **target)
        less, more = (peak_megabytes(each, way) for each in (small, large))
        detail = f"{more:.1f} MB and {less:.1f} MB"
        report("its peak memory, for four times the rows", more / less, at_most=1.5, detail=detail)
    report_orders(*batches)
    report_pages(user, large)


def combined(user, videos):
    batch = submit_links(user, [Link(Kind.VIDEO, each.id) for each in videos], Conditions())
    work_off()
    return reloaded(batch)


def report_orders(small, large):
    rounds = [[write(large, {"order": order}) for order in ("time", "likes")] for _ in range(RUNS)]
    by_video, by_likes = map(statistics.median, zip(*rounds, strict=True))
    detail = f"{large.row_count:,} rows, {by_likes:.2f} s and {by_video:.2f} s"
    report("CPU time of a combined file by likes over by video", by_likes / by_video, detail=detail)
    less, more = (peak_megabytes(each, {"order": "likes"}) for each in (small, large))
    detail = f"{more:.1f} MB and {less:.1f} MB"
    report("its peak memory, for four times the rows", more / less, at_most=1.5, detail=detail)


def write(source, way):
    task = submit_file(
        source.user, source, replace(source.conditions, **way), sender=Sender.COMMAND
    )
    assert task.is_unfinished
    seconds = timed(work_off, time.process_time)
    assert reloaded(task).row_count == source.row_count
    return seconds


def peak_megabytes(source, way):
    tracemalloc.start()
    try:
        write(source, way)
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def report_pages(user, plain):
    hidden = submit_file(user, plain, replace(plain.conditions, pseudonyms_of=user.pk))
    work_off()
    bearer = {"Authorization": f"Bearer {tokens.create(user, 'bench')}"}
    client = Client(headers=bearer | {"Host": "localhost"})
    client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")

    def get(address):
        assert client.get(address).status_code == 200

    for name, address in [
        ("a search", f"/tasks/{plain.pk}/?q=weekend"),
        ("a search with pseudonyms", f"/tasks/{hidden.pk}/?q=weekend"),
        ("a search for a pseudonym", f"/tasks/{hidden.pk}/?q=anon-ab"),
        ("the author filter with pseudonyms", f"/tasks/{hidden.pk}/?author=anon-ab"),
        ("1,000 comments from the API", f"/api/v1/downloads/task-{plain.pk}/comments?limit=1000"),
    ]:
        took = statistics.median(timed(partial(get, address)) for _ in range(RUNS))
        report(f"{name}, s", took, detail=f"{plain.row_count:,} rows")
