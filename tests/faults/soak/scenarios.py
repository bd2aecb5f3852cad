"""What people ask for during the run, and what each result must be.

A scenario's `steps` yield the tasks that must end before it goes on. No other scenario has its
videos, and they change only between its steps, so each result has one truth.
"""

from collections import Counter
from datetime import datetime
from functools import partial
from itertools import cycle
from urllib.parse import parse_qs, urlsplit

from downloads import queue
from downloads.demo.standin import ChangingVideo, FakePlaylist
from downloads.links import Kind, Link
from downloads.models import Notice, Status
from downloads.models.conditions import ANY_CHANGE, Conditions, Filters
from tests.faults.soak import truth
from tests.faults.soak.changes import change, seen_by_a_check, seen_by_a_refresh
from tests.helpers import asks_for, reloaded, submit_links
from tests.standin import Fault

THREADS = (0, 1, 30, 100, 101, 250, 400, 700, 1500)
ASKED_FOR_TWICE = 0.2
SHORT_VIDEOS = 0.05
CHECKS = 4


class Scenario:
    rounds = 1

    def __init__(self, api, people, dice, ids):
        self.api, self.people, self.dice = api, people, dice
        self.user = dice.choice(people)
        self.videos = [ChangingVideo(id, dice.choice(THREADS)) for id in ids]
        self.links = [Link(Kind.VIDEO, id) for id in ids]
        self.expected = []  # Triples of a name, a task and a test of that task.
        self.tally = Counter()
        self.is_over = False
        api.add(*self.videos)

    def __str__(self):
        return f"{type(self).__name__} of {self.videos[0].id}"

    def conditions(self, **filters):
        return Conditions(format=self.dice.choice(list(truth.READERS)), filters=Filters(**filters))

    def expect(self, name, task, is_right, **truths):
        self.expected.append((name, task, partial(is_right, **truths)))
        return task

    def export_changes(self, source, changes, **filters):
        conditions = self.conditions(changes=ANY_CHANGE, **filters)
        file = queue.submit_file(source.user, source, conditions)
        self.tally.update(kind for _, kind in changes)
        return self.expect("file of changes", file, truth.has_changes, changes=changes)


class Download(Scenario):
    def steps(self):
        short = [each for each in self.videos if self._withholds_a_page(each)]
        truths = {"rows": truth.rows_of(self.videos), "doubtful": set(truth.rows_of(short))}
        name = "batch" if len(self.videos) > 1 else "single video"
        people = self.dice.sample(self.people, 1 + (self.dice.random() < ASKED_FOR_TWICE))
        tasks = [submit_links(user, self.links, self.conditions()) for user in people]
        yield [self.expect(name, each, truth.has_rows, **truths) for each in tasks]

    def _withholds_a_page(self, video):
        if video.threads <= 5 or self.dice.random() >= SHORT_VIDEOS:
            return False
        busiest = max(video.truth(), key=lambda thread: thread.reply_count)
        of_replies = busiest.reply_count > 20 and self.dice.random() < 0.5
        page = {"parentId": busiest.comment.id} if of_replies else {"videoId": video.id}
        self.api.inject(Fault.EMPTY_LIST, times=None, when=asks_for(**page))
        return True


class Refreshed(Scenario):
    """A download, and then a full and a quick refresh in either order."""

    rounds = 3

    def steps(self):
        task = submit_links(self.user, self.links, self.conditions())
        rows, files = truth.rows_of(self.videos), []
        yield [self.expect("first copy", task, truth.has_rows, rows=rows)]
        for quick in self.dice.sample([False, True], 2):
            for video in self.videos:
                change(video, self.dice, seen_by_a_refresh(quick))
            earlier, rows = rows, truth.rows_of(self.videos)
            task = queue.refresh(reloaded(task), quick=quick).download
            name = "quick refresh" if quick else "full refresh"
            yield [self.expect(name, task, truth.has_rows, rows=rows)]
            files.append(self.export_changes(task, truth.changes_between(earlier, rows)))
        yield files


class Watched(Scenario):
    """Two people watch a playlist, whose last video is uploaded before the third check."""

    rounds = CHECKS

    def steps(self):
        *listed, upload = self.videos
        self.api.add(playlist := FakePlaylist(f"PL{upload.id:x<32}", listed))
        links = [Link(Kind.PLAYLIST, playlist.id)]
        watches = [queue.add_watch(each, links).watch for each in self.dice.sample(self.people, 2)]
        rows, self._notices_read = truth.rows_of(listed), set()
        yield from self._judge_checks(watches, rows, [])
        for number in range(2, CHECKS + 1):
            for video in self.dice.sample(listed, max(len(listed) - 1, 0)):
                change(video, self.dice, seen_by_a_check)
            if number == 3:
                listed.append(upload)
            earlier, rows = rows, truth.rows_of(listed)
            for watch in watches:
                queue.check_now(watch)
            yield from self._judge_checks(watches, rows, truth.changes_between(earlier, rows))

    def _judge_checks(self, watches, rows, changes):
        yield [each.task for each in watches]
        yield [file for each in watches for file in self._judge_check(each, rows, changes)]

    def _judge_check(self, watch, rows, changes):
        """Its digests count each change once, and their link leads to just those."""
        check, digests = reloaded(watch.task), self._new_digests(watch)
        told = Counter()
        for digest in digests:
            told.update({kind: digest[kind] or 0 for kind in ("new", "edited", "removed")})
        is_right = told == Counter(kind for _, kind in changes)
        is_right &= (check.status, check.reason) == (Status.SUCCESS, "")  # The next resets these.
        self.expect("check", check, lambda task: is_right)
        copy = queue.submit_file(check.user, check, self.conditions())
        files = [self.expect("watch's copy", copy, truth.has_rows, rows=rows)]
        if digests:
            [since] = parse_qs(urlsplit(digests[0]["path"]).query)["changed_after"]
            since = datetime.fromisoformat(since)
            files.append(self.export_changes(check, changes, changed_after=since))
        return files

    def _new_digests(self, watch):
        unread = Notice.objects.exclude(pk__in=self._notices_read).order_by("pk")
        found = [each for each in unread if each.facts["path"].startswith(watch.get_absolute_url())]
        self._notices_read.update(each.pk for each in found)
        return [each.facts for each in found]


# Each kind's scenario and its number of videos.
KINDS = {
    "watch": (Watched, 4),
    "batch-refresh": (Refreshed, 3),
    "refresh": (Refreshed, 1),
    "batch": (Download, 10),
    "single": (Download, 1),
}
MIX = ["watch", "refresh", "batch-refresh", "single", "batch", "refresh", *["single"] * 10]


def plan(kinds, videos):
    """Yield each scenario's class and the ids of its videos, until there are that many."""
    first = 0
    for kind in cycle(each for each in MIX if each in kinds):
        scenario, size = KINDS[kind]
        if first >= videos:
            return
        yield scenario, [f"soak{number:07}" for number in range(first, first + size)]
        first += size
