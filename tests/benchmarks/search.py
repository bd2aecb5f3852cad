"""Searching 1,000,000 comments, with and without pseudonyms, and what the blocks cost."""

import random
import time
from collections import Counter
from functools import cache
from itertools import accumulate, cycle, islice
from operator import add
from unittest.mock import patch
from urllib.parse import urlencode

from django.contrib.auth.models import User
from django.db import connection, transaction

from downloads.comments.mentions import Names
from downloads.comments.pseudonyms import Pseudonyms
from downloads.demo.standin import FakeVideo, invent
from downloads.models import Comment, DownloadTask, Snapshot, Status, Video
from downloads.models.conditions import Conditions
from downloads.search import blocks
from downloads.search.query import Query
from downloads.slices import storing
from tests.benchmarks.api import stand_in
from tests.benchmarks.measuring import medians, page_getter, report, timed
from tests.downloads.comments.pages import stored_task
from tests.helpers import exported, reloaded

COMMON = "the"
HEXADECIMAL = "face"  # So any pseudonym could have it.
SECONDS = {"sqlite": 0.3, "mysql": 0.6}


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


def fake(id, threads, reply_texts=TEXTS):
    return FakeVideo(id, threads, texts=TEXTS, reply_texts=reply_texts)


@cache
def replies_with_mentions(threads):
    """A third begin with a name from the crowd that comments on a video of that size."""
    dice, replies = random.Random(2), list(TEXTS)
    for place in range(0, len(replies), 3):
        name, _channel = invent.viewer(dice.getrandbits(20), crowd=3 * threads)
        replies[place] = f"{name} {replies[place]}"
    return replies


def run():
    user = User.objects.create_user("bench")
    task = stored(user, fake("benchSearch", 412_000, replies_with_mentions(412_000)))
    rows = task.snapshot.row_count
    report("bytes on disk a comment", bytes_on_disk() / rows, at_most=590, detail=f"{rows:,} rows")
    videos = [fake(f"benchS{n:05}", 2060, replies_with_mentions(2060)) for n in range(200)]
    batch = batch_of(user, [stored(user, each) for each in videos])
    report_searches(task, batch)
    report_pseudonyms(task)
    report_cost_of_packing(user)


def report_searches(task, batch):
    """A plain word is matched by its bytes, and the other terms by regular expressions."""
    texts, of_batch = texts_under(task), texts_under(*batch.tasks.all())
    target = SECONDS[connection.vendor]
    for query, place, download, searched, at_most in [
        (COMMON, "one video", task, texts, target),
        (COMMON, "200 videos", batch, of_batch, target),
        (f'"{COMMON}"', "one video", task, texts, None),
        ("电池", "one video", task, texts, None),
    ]:
        [seconds] = medians(search(download, query, searched), runs=7)
        report(f"{query} in {place}, seconds", seconds, at_most=at_most)


def report_pseudonyms(task):
    """A search for a pseudonym is set against one for the name that it stands for."""
    hidden, key = reloaded(task), Pseudonyms(task.user_id)
    hidden.pk, hidden.task_conditions = None, Conditions(pseudonyms_of=task.user_id).to_json()
    hidden.save()
    names = Names(set(task.snapshot.comments.values_list("author", flat=True)))
    texts, shown = texts_under(task), Counter()
    for text, copies in texts.items():
        shown[key.text(text, names)] += copies
    name = next(each for each in texts if each.startswith("@")).split()[0]
    for what, plain, with_pseudonyms in [
        ("a common word", COMMON, COMMON),
        ("a word that a pseudonym could have", HEXADECIMAL, HEXADECIMAL),
        ("a whole pseudonym", name, key.name(name)),
    ]:
        pages = search(task, plain, texts), search(hidden, with_pseudonyms, shown)
        usual, seconds = medians(*pages, runs=3)
        detail = f"{seconds:.2f} s, and {usual:.2f} s"
        report(f"{what}, over no pseudonyms", seconds / usual, at_most=2, detail=detail)


def texts_under(*tasks):
    rows = Comment.objects.filter(snapshot__in=[each.snapshot_id for each in tasks])
    return Counter(rows.values_list("text", flat=True).iterator())


def search(download, query, texts):
    """The page must count as many matches as there are when each text is judged by itself."""
    matches = Query.parse(query).matches
    count = sum(copies for text, copies in texts.items() if matches(text))
    assert count, query
    address = f"{download.get_absolute_url()}?{urlencode({'q': query})}"
    return page_getter(download.user)(address, f"<strong>{count:,} comment")


def batch_of(user, tasks):
    batch = DownloadTask.objects.create(
        user=user, status=Status.SUCCESS, expanded=True, task_conditions=Conditions().to_json()
    )
    for position, task in enumerate(tasks):
        DownloadTask.objects.filter(pk=task.pk).update(batch=batch, position=position)
    return batch


def stored(user, video):
    """A page at a time, as a fetch stores it."""
    task, threads = stored_task(user, video_id=video.id), video.truth()
    while page := list(islice(threads, 100)):
        with transaction.atomic():
            storing.add(storing.pack(task.snapshot, page))
    task.snapshot.thread_count = video.threads
    task.snapshot.save()
    return task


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
