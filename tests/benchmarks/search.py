"""Searching 1,000,000 comments, beside a scan of their rows in SQL, and what the blocks cost."""

import random
import time
from itertools import accumulate, cycle, islice
from operator import add
from unittest.mock import patch

from django.contrib.auth.models import User
from django.db import connection, transaction
from django.db.models import Value
from django.db.models.functions import StrIndex

from downloads.comments.listing import PER_PAGE
from downloads.demo.standin import FakeVideo
from downloads.models import Comment, DownloadTask, Snapshot, Status, Video
from downloads.models.conditions import Conditions
from downloads.search import blocks
from downloads.slices import storing
from tests.benchmarks.api import stand_in
from tests.benchmarks.measuring import medians, page_getter, report, timed
from tests.downloads.comments.pages import stored_task
from tests.helpers import exported

COMMON, ABSENT = "the", "absent-word"
TARGETS = {"sqlite": 1 / 4, "mysql": 1 / 10}


def made_up_texts(count=60_000):
    """The stand-in's own few sentences would compress far better than real comments do."""
    dice = random.Random(1)
    letters = "eeeeeeaaaaooooiiiinnnnssssrrrlllddccuummppggyyffwbbvk"
    latin = ["".join(dice.choices(letters, k=dice.randint(2, 8))) for _ in range(20_000)]
    chinese = [chr(dice.randint(0x4E00, 0x9FA5)) * dice.randint(1, 2) for _ in range(3000)]
    weights = list(accumulate(1 / rank for rank in range(2, 20_003)))
    for _ in range(count):
        words, space = (chinese, "") if dice.random() < 0.15 else ([COMMON, *latin], " ")
        length = int(dice.lognormvariate(2.1, 0.9)) + 1
        chosen = dice.choices(words, cum_weights=weights[: len(words)], k=length)
        yield space.join(chosen) + dice.choice(["", "", ".", "!", "?", " don’t", " ❤️", " 😂😂"])


TEXTS = list(made_up_texts())
TEXTS[::400] = map(add, TEXTS[::400], cycle(["电池", "電池"]))


def fake(id, threads):
    return FakeVideo(id, threads, texts=TEXTS, reply_texts=TEXTS)


def run():
    user = User.objects.create_user("bench")
    task = stored(user, fake("benchSearch", 412_000))
    rows = task.snapshot.row_count
    report("bytes on disk a comment", bytes_on_disk() / rows, at_most=590, detail=f"{rows:,} rows")
    members = [stored(user, fake(f"benchS{n:05}", 2060)) for n in range(200)]
    batch = DownloadTask.objects.create(
        user=user, status=Status.SUCCESS, expanded=True, task_conditions=Conditions().to_json()
    )
    for position, member in enumerate(members):
        DownloadTask.objects.filter(pk=member.pk).update(batch=batch, position=position)
    get = page_getter(user)
    for word in (COMMON, ABSENT):
        pages = [
            get(f"{work.get_absolute_url()}?q={word}", tally(word, snapshots))
            for work, snapshots in [(task, [task.snapshot]), (batch, [t.snapshot for t in members])]
        ]
        *ours, in_sql = medians(*pages, lambda word=word: scan_rows(word, task.snapshot), runs=3)
        for name, seconds in zip(["one video", "200 videos"], ours, strict=True):
            detail = f"{seconds:.2f} s, and {in_sql:.1f} s"
            what = f"{word!r} in {name}, over a scan of rows"
            report(what, seconds / in_sql, at_most=TARGETS[connection.vendor], detail=detail)
    report_other_terms(get, task)
    report(
        "the batch's first page, seconds",
        *medians(get(batch.get_absolute_url(), "threads"), runs=3),
    )
    report_cost_of_packing(user)


def report_other_terms(get, task):
    """These are matched by regular expressions, and a plain word by its bytes."""
    queries = [f'"{COMMON}"', '"absent"', "电池"]
    pages = [get(f"{task.get_absolute_url()}?q={each}", "comments match") for each in queries]
    for query, seconds in zip(queries, medians(*pages, runs=3), strict=True):
        report(f"{query} in one video, seconds", seconds)


def stored(user, video):
    """A page at a time, as a fetch stores it."""
    task, threads = stored_task(user, video_id=video.id), video.truth()
    while page := list(islice(threads, 100)):
        with transaction.atomic():
            storing.add(storing.pack(task.snapshot, page))
    task.snapshot.thread_count = video.threads
    task.snapshot.save()
    return task


def holding(word, snapshots):
    rows = Comment.objects.filter(snapshot__in=snapshots)
    return rows.alias(position=StrIndex("text", Value(word))).filter(position__gt=0)


def tally(word, snapshots):
    count = holding(word, snapshots).count()
    return f"{count:,} comments match"


def scan_rows(word, snapshot):
    """What a search in SQL takes: a page of the matches, and their number if there are more."""
    found = holding(word, [snapshot])
    if len(found.order_by("-published_at", "-id")[: PER_PAGE + 1]) > PER_PAGE:
        found.count()


def bytes_on_disk():
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
        else:
            cursor.execute("ANALYZE TABLE downloads_comment, downloads_block")
            cursor.execute(
                "SELECT SUM(data_length + index_length) FROM information_schema.tables "
                "WHERE table_schema = DATABASE()"
            )
        return int(cursor.fetchone()[0])


def report_cost_of_packing(user):
    video, spent, drafts = fake("benchPacked", 10_000), [], blocks.drafts

    def watched(*arguments):
        began = time.thread_time()
        yield from drafts(*arguments)
        spent.append(time.thread_time() - began)

    with stand_in([video], latency=0.05), patch.object(blocks, "drafts", watched):
        seconds = timed(lambda: exported(user, video, format="xlsx"))
    assert Snapshot.objects.get(video__in=Video.objects.filter(youtube_id=video.id)).blocks.exists()
    report("packing, % of an export's time", 100 * sum(spent) / seconds, at_most=5)
