"""Thirty days of two people's watches on a channel, on a simulated clock, against daily fetches."""

import random
import time
from collections import Counter
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.db import connection

from downloads import clock, queue
from downloads.demo.standin import ChangingVideo, FakeChannel
from downloads.housekeeping.expiry import expire_tasks
from downloads.models import Comment
from tests.benchmarks.measuring import medians, page_getter, report
from tests.downloads.refreshing.steps import CHANNEL, file_of, selection_of, tick
from tests.helpers import reloaded, rows_of
from tests.standin import StandIn

DAYS = 30
DAY = timedelta(days=1)
DICE = random.Random(1)
# Spread evenly over the orders of magnitude, from 20 threads to 5,000.
VIDEOS = [ChangingVideo(f"benchW{n:05}", round(20 * 250 ** (n / 199))) for n in range(200)]
LIST_AND_LOOK_UPS = 1 + 4 + 4


def run():
    simulate(quiet_day)


def quiet_day():
    """A tenth of the videos get from 1 to 20 posts, replies, likes, edits or removals."""
    for video in DICE.sample(VIDEOS, len(VIDEOS) // 10):
        video.post(at=earlier_today())
        for _ in range(DICE.randrange(20)):
            video.change_at_random(DICE, at=earlier_today())


def earlier_today():
    return clock.now() - timedelta(hours=1)


class Watcher:
    """Notes what each day's check cost, and on which days it reported each comment as new."""

    def __init__(self, name):
        self.watch = queue.add_watch(User.objects.create_user(name), [CHANNEL]).watch
        self.units, self.told, self.told_at = [], Counter(), {}
        self.since = self.watch.created_at

    def note_check(self):
        selection = selection_of(self.watch)
        self.units.append(reloaded(self.watch).units - sum(self.units))
        new = Comment.objects.in_bulk(selection.changed_after(self.since).changes.new)
        self.told.update(each.comment_id for each in new.values())
        self.told_at |= {each.comment_id: clock.now() for each in new.values()}
        self.since = selection.provenance.latest


def simulate(change):
    DICE.shuffle(VIDEOS)
    empty, daily, disk, ages = bytes_on_disk(), [], [], []
    channel = FakeChannel(videos=VIDEOS, handle=CHANNEL.value)
    with StandIn(channels=[channel], log_requests=False) as api:
        settings.YOUTUBE_API_URL = api.url
        watchers = [Watcher("first"), Watcher("second")]
        watch, began = watchers[0].watch, time.perf_counter()
        for day in range(DAYS):
            if day:
                pass_a_day()
                change()
            check(watchers)
            daily.append(LIST_AND_LOOK_UPS + sum(each.fewest_units() - 1 for each in VIDEOS))
            disk.append(bytes_on_disk() - empty)  # Before the replaced copies are erased.
            ages.append(clock.now() - min(e.kept_from for e in selection_of(watch).snapshots))
            expire_tasks()
        seconds = time.perf_counter() - began
        assert api.count() == sum(sum(each.units) for each in watchers)
        report_units(watchers, daily)
        detail = f"{disk[0] / 2**20:.0f} MB, then at most {max(disk) / 2**20:.0f} MB"
        report("most disk over one copy", max(disk) / disk[0], at_most=2.5, detail=detail)
        report("oldest data, in days", max(ages) / DAY, at_most=30)
        report("seconds for all the days", seconds, detail=f"{Comment.objects.count():,} comments")
        report_pages(watch)
        last_change = clock.now() - timedelta(hours=1)
        while min(e.read_in_full_at for e in selection_of(watch).snapshots) < last_change:
            pass_a_day()
            check(watchers)
            expire_tasks()
        report_exactness(watchers)


def check(watchers):
    tick()
    for each in watchers:
        each.note_check()


def pass_a_day():
    real_now = clock.now
    clock.now = lambda: real_now() + DAY


def report_units(watchers, daily):
    units, second = (each.units for each in watchers)
    detail = f"{sum(units[1:]):,} against {sum(daily[1:]):,}; {min(units[1:])} to {max(units[1:])}"
    share = 100 * sum(units[1:]) / sum(daily[1:])
    report("units after the first day, in % of fetching daily", share, at_most=10, detail=detail)
    report("units on the first day", units[0], detail=f"one fetch takes {daily[0]:,}")
    report("most units of the second watch on any day", max(second), at_most=LIST_AND_LOOK_UPS)


def report_pages(watch):
    get = page_getter(watch.task.user)
    front, page = medians(
        get("/", "New in my watches"), get(watch.get_absolute_url(), "data-change"), runs=9
    )
    report("front page, ms", front * 1000)
    report("the watch's page with 29 days unseen, ms", page * 1000)


def report_exactness(watchers):
    """By now every video has been read in full since it last changed."""
    truth = {
        each.id: each
        for video in VIDEOS
        for thread in video.truth()
        for each in (thread.comment, *thread.replies)
    }
    began = watchers[0].watch.created_at
    posted = {id: each.published_at for id, each in truth.items() if each.published_at > began}
    for watcher in watchers:
        rows = rows_of(file_of(reloaded(watcher.watch).task))
        stored = {(each["comment_id"], each["text"]) for each in rows}
        differing = stored ^ {(each.id, each.text) for each in truth.values()}
        wrong = [id for id in truth if watcher.told[id] != (id in posted)]
        assert (len(rows), differing, wrong) == (len(truth), set(), []), (differing, wrong)
    late = [(watchers[0].told_at[id] - at).days for id, at in posted.items()]
    detail = f"of {len(posted):,}, each reported exactly once to each watch"
    report("new comments reported after the next check", sum(map(bool, late)), detail=detail)
    report("days by which the latest was late", max(late))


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
