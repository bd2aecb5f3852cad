"""Thirty days of a watch on a channel, on a simulated clock, against fetching it every day."""

import random
import time
from datetime import timedelta
from operator import attrgetter

from django.conf import settings
from django.contrib.auth.models import User
from django.db import connection

from downloads import clock, queue
from downloads.demo.standin import ChangingVideo, FakeChannel
from downloads.housekeeping.expiry import expire_tasks
from downloads.models import Comment
from tests.benchmarks.measuring import medians, page_getter, report
from tests.downloads.queue.batches import all_ids
from tests.downloads.refreshing.steps import CHANNEL, file_of, selection_of, tick
from tests.helpers import ids_of, reloaded
from tests.standin import StandIn

DAYS = 30
DICE = random.Random(1)
# Spread evenly over the orders of magnitude, from 20 threads to 5,000.
VIDEOS = [ChangingVideo(f"benchW{n:05}", round(20 * 250 ** (n / 199))) for n in range(200)]
LIST_AND_LOOK_UPS = 1 + 4 + 4


def run():
    DICE.shuffle(VIDEOS)
    owner = User.objects.create_user("owner")
    empty, units, daily, disk, ages = bytes_on_disk(), [], [], [], []
    channel = FakeChannel(videos=VIDEOS, handle=CHANNEL.value)
    with StandIn(channels=[channel], log_requests=False) as api:
        settings.YOUTUBE_API_URL = api.url
        watch = queue.add_watch(owner, [CHANNEL]).watch
        began = time.perf_counter()
        for day in range(DAYS):
            if day:
                next_day()
            tick()
            units.append(api.count() - sum(units))
            daily.append(LIST_AND_LOOK_UPS + sum(each.fewest_units() - 1 for each in VIDEOS))
            disk.append(bytes_on_disk() - empty)  # Before the replaced copies are erased.
            ages.append(
                clock.now() - min(map(attrgetter("kept_from"), selection_of(watch).snapshots))
            )
            expire_tasks()
        seconds = time.perf_counter() - began
    detail = f"{sum(units):,} against {sum(daily):,}"
    report(
        "units over fetching daily, in percent",
        100 * sum(units) / sum(daily),
        at_most=10,
        detail=detail,
    )
    detail = f"{units[0]:,} on the first day, then {min(units[1:]):,} to {max(units[1:]):,}"
    report("  without the first day", 100 * sum(units[1:]) / sum(daily[1:]), detail=detail)
    detail = f"{disk[0] / 2**20:.0f} MB, then at most {max(disk) / 2**20:.0f} MB"
    report("most disk over one copy", max(disk) / disk[0], at_most=2.5, detail=detail)
    report("oldest data, in days", max(ages) / timedelta(days=1), at_most=30)
    report("seconds for all the days", seconds, detail=f"{Comment.objects.count():,} comments")
    get = page_getter(owner)
    front, page = medians(
        get("/", "New in my watches"), get(watch.get_absolute_url(), "data-change"), runs=9
    )
    report("front page, ms", front * 1000)
    report("the watch's page with 29 days unseen, ms", page * 1000)
    missed = set(all_ids(VIDEOS)).symmetric_difference(ids_of(file_of(reloaded(watch).task)))
    report(
        "comments that differ from YouTube's at the end",
        len(missed),
        detail="where a count stayed equal",
    )


def next_day():
    """A tenth of the videos get from 1 to 20 posts, replies, likes, edits or removals."""
    real_now = clock.now
    clock.now = lambda: real_now() + timedelta(days=1)
    for video in DICE.sample(VIDEOS, len(VIDEOS) // 10):
        video.post()
        for _ in range(DICE.randrange(20)):
            video.change_at_random(DICE)


def bytes_on_disk():
    """Free pages count too, since neither database gives them back."""
    files = sum(each.stat().st_size for each in settings.MEDIA_ROOT.rglob("*") if each.is_file())
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
        else:
            cursor.execute(
                "SELECT SUM(file_size) FROM information_schema.innodb_sys_tablespaces"
                " WHERE name LIKE CONCAT(DATABASE(), '/%')"
            )
        return files + int(cursor.fetchone()[0])
