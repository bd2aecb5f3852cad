"""The Overview of 100,000 comments, and each summary of a million in a process of its own."""

import random
import sys
from dataclasses import replace
from itertools import count
from zoneinfo import ZoneInfo

from tests.benchmarks.measuring import medians, page_getter, report, run_process, timed

SEARCHES = {"One": "the", "Two": '"of" OR 电池', "Three": "an -the"}
PERIOD = {"start": "2024-06-01T00:00:00+00:00", "until": "2024-06-30T23:59:59+00:00"}
FILTERS = {"unusual": {"query": "the"}, "rising": PERIOD, "periods": PERIOD}


def texts():
    """Most are unlike any other. Some are pasted, or have a moment, a link or a hashtag."""
    from tests.benchmarks.search import TEXTS

    dice = random.Random(2)
    for number in count():
        text, chance = dice.choice(TEXTS), dice.random()
        if chance < 0.15:
            yield TEXTS[int(dice.paretovariate(0.5)) % len(TEXTS)]
        elif chance < 0.25:
            yield f"{dice.randrange(9)}:{dice.randrange(60):02} {text}"
        elif chance < 0.27:
            yield f"{text} https://site{dice.randrange(500)}.example/{number}"
        elif chance < 0.28:
            yield f"{text} #tag{dice.randrange(3000)}"
        else:
            yield f"{text} {dice.choice(dice.choice(TEXTS).split())[:8]}"


def stored(user, id, threads):
    from downloads.demo.standin import FakeVideo
    from downloads.models import Video
    from tests.benchmarks import search

    made_up = texts()

    class Varied(FakeVideo):
        def _comment(self, id, parent_id, text, *rest, **options):
            return super()._comment(id, parent_id, next(made_up), *rest, **options)

    task = search.stored(user, Varied(id, threads))
    Video.objects.filter(pk=task.video_id).update(channel_title="Amber Otter", length_seconds=570)
    return task


def run():
    from django.contrib.auth.models import User
    from django.db.models import Avg
    from django.db.models.functions import Length

    from downloads import summaries
    from downloads.models import Mute, Tally
    from downloads.summaries import keeping

    user = User.objects.create_user("bench")
    task, get = stored(user, "benchSumm01", 41_500), page_getter(user)
    length = task.snapshot.comments.aggregate(mean=Avg(Length("text")))["mean"]
    detail = f"{task.snapshot.row_count:,} comments of {length:.0f} characters"
    overview = get(f"{task.get_absolute_url()}summary/", 'id="words"')
    filtered = get(f"{task.get_absolute_url()}summary/?q=the", 'id="words"')

    def anew(page):
        return lambda: (Tally.objects.all().delete(), page())

    report("the Overview, first in its process, seconds", timed(overview), at_most=2, detail=detail)
    report("the Overview, seconds", *medians(anew(overview), runs=3), at_most=2)
    report("the Overview, on the next visit, seconds", *medians(overview, runs=3))
    report("the Overview of a search, seconds", *medians(anew(filtered), runs=3))

    task = stored(user, "benchSumm02", 412_000)
    print(f"{task.snapshot.row_count:,} comments:")
    for name in filter("labels".__ne__, summaries.ALL):  # Nothing is labelled here.
        report_usage(name, run_process(sys.executable, "-m", __name__, task.pk, name))
    for name in ("words", "repeats"):
        usage = run_process(sys.executable, "-m", __name__, task.pk, name, user.pk)
        report_usage(f"{name}, with pseudonyms", usage)
    waiting = get(f"{task.get_absolute_url()}summary/", 'id="waiting"')
    report("the Overview's page while it waits, seconds", timed(waiting))
    report("the whole Overview, in a worker, seconds", timed(keeping.count_tallies))
    Mute.objects.create(user=user, key=next(selection_of(task).matches.column("author")))
    comments = get(task.get_absolute_url(), 'id="muted"')
    report("the comments' page with an author muted, seconds", *medians(comments, runs=3))


def report_usage(name, usage):
    report(f"{name}, seconds", usage.seconds, at_most=15)
    report(f"{name}, MB", usage.megabytes, at_most=200)


def selection_of(task, filters=None, pseudonyms_of=None):
    from downloads.comments.selection import Selection
    from downloads.models.conditions import Filters

    filters = Filters.from_json(filters or {})
    return Selection.of(
        task, replace(task.conditions, filters=filters, pseudonyms_of=pseudonyms_of)
    )


def count_one(pk, name, pseudonyms_of=0):
    from downloads import summaries
    from downloads.models import DownloadTask
    from downloads.summaries.showing import counted

    task = DownloadTask.objects.get(pk=pk)
    selection = selection_of(task, FILTERS.get(name), int(pseudonyms_of) or None)
    reading = summaries.Reading(selection, ZoneInfo("UTC"), SEARCHES)
    rows = counted([summaries.ALL[name]], reading)[name].values()
    assert rows or name in ("unusual", "rising"), name


if __name__ == "__main__":
    from project.server.startup import set_up_django

    set_up_django()
    count_one(*sys.argv[1:])
