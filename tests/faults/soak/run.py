import random
import tempfile
import time

from django.conf import settings
from django.contrib.auth.models import User
from django.db import connection

from downloads.demo.standin import FakeVideo, Fault, StandIn
from downloads.links import Kind, Link
from downloads.models import UNFINISHED, DownloadTask, Status
from downloads.models.conditions import Conditions
from tests.faults import evidence
from tests.faults.processes import Processes, this_installation
from tests.faults.soak import truth
from tests.faults.soak.chaos import Chaos
from tests.faults.soak.troubles import Troubles
from tests.helpers import asks_for, reloaded, submit_links

PEOPLE = 5
THREADS = (0, 1, 30, 100, 101, 250, 400, 700, 1500)
SHARED_VIDEOS = 0.2
SHORT_VIDEOS = 0.05
VIDEOS_PER_BATCH = 10
FAULT_RATE = 0.03
LATENCY = 0.2
SECONDS_BETWEEN_KILLS = (0.3, 2)
SETTINGS = {
    "DJANGO_SETTINGS_MODULE": "tests.faults.soak.settings",
    "QUEUE_LEASE_SECONDS": 4,
    "QUEUE_SLICE_SECONDS": 1,
    "DAILY_QUOTA": 1_000_000,
}


def soak(options):
    """Print the figures, and return whether the goal was met."""
    folder, began = tempfile.mkdtemp(prefix="threadsheet-soak-"), time.monotonic()
    print(f"Seed {options.seed}, on {connection.display_name}. Logs are in {folder}.", flush=True)
    with StandIn(latency=LATENCY) as api, evidence.SlotWatch() as slots:
        api.inject_randomly(FAULT_RATE, options.seed)
        settings.YOUTUBE_API_URL = api.url
        environment = this_installation() | SETTINGS | {"QUEUE_CONCURRENCY": options.cap}
        requests, troubles = _requests(api, options), Troubles(api)
        short = _withhold_pages(api, requests, options)
        with Processes(folder, **environment) as processes:
            chaos = Chaos(processes, api, random.Random(options.seed))
            tasks = _work_under_fire(chaos, troubles, requests, options)
    seconds = round(time.monotonic() - began)
    faults = _faults(tasks, short, api, slots, options)
    _show({"seconds": seconds, **_effort(tasks, api, slots, chaos, troubles), **faults})
    return not any(faults.values()) and chaos.kills.total() == options.kills


def _requests(api, options):
    """Who asks for which videos in which format. Some are asked for by two people."""
    dice = random.Random(options.seed)
    people = [User.objects.create_user(f"person{number}") for number in range(PEOPLE)]
    requests, size = [], VIDEOS_PER_BATCH if options.batches else 1
    while len(requests) * size < options.tasks:
        first = len(requests) * size
        videos = [FakeVideo(f"soak{first + n:07}", dice.choice(THREADS)) for n in range(size)]
        api.add(*videos)
        for user in dice.sample(people, 1 + (dice.random() < SHARED_VIDEOS)):
            requests.append((user, videos, dice.choice(list(truth.READERS))))
    return requests[: options.tasks // size]


def _withhold_pages(api, requests, options):
    """Return the ids of a few videos of which one page is empty for good."""
    dice, short = random.Random(options.seed), set()
    for video in _distinct(videos for _, videos, _ in requests):
        if video.threads > 5 and dice.random() < SHORT_VIDEOS:
            busiest = max(video.truth(), key=lambda thread: thread.reply_count)
            of_replies = busiest.reply_count > 20 and dice.random() < 0.5
            page = {"parentId": busiest.comment.id} if of_replies else {"videoId": video.id}
            api.inject(Fault.EMPTY_LIST, times=None, when=asks_for(**page))
            short.add(video.id)
    return short


def _distinct(lists):
    return {video.id: video for videos in lists for video in videos}.values()


def _work_under_fire(chaos, troubles, requests, options):
    """Tasks are submitted in step with the kills, so that the last kill still meets work."""
    deadline, tasks = time.monotonic() + options.minutes * 60, {}
    unfinished = [DownloadTask.objects.filter(status__in=UNFINISHED)]
    while time.monotonic() < deadline:
        chaos.revive()
        due = len(requests) * (chaos.kills.total() + 1) // max(options.kills, 1)
        for user, videos, format in requests[len(tasks) : due]:
            links = [Link(Kind.VIDEO, each.id) for each in videos]
            tasks[submit_links(user, links, Conditions(format=format))] = videos
        time.sleep(chaos.dice.uniform(*SECONDS_BETWEEN_KILLS))
        troubles.advance(chaos.kills.total(), has_work=len(tasks) < len(requests))
        if chaos.kills.total() < options.kills:
            chaos.kill_one()
        elif not any(each.exists() for each in unfinished):
            break
    return {reloaded(task): videos for task, videos in tasks.items()}


def _faults(tasks, short, api, slots, options):
    done = [task for task in tasks if task.status == Status.SUCCESS]
    wrong = [task for task in done if not truth.is_right(task, tasks[task], short)]
    for task in [*wrong, *(tasks.keys() - done)]:
        print(f"{task} of {tasks[task][0].id}: {task.status} {task.reason} {task.last_error}")
    # One slot fetches several videos of a batch.
    at_once = [*slots.samples, *([] if options.batches else evidence.videos_at_once(api))]
    return {
        "lost": options.tasks - sum(len(tasks[each]) for each in done),
        "wrong": len(wrong),
        "over the cap": sum(count > options.cap for count in at_once),
        "two fetchers at once": evidence.double_fetches(api),
    }


def _effort(tasks, api, slots, chaos, troubles):
    return {
        "tasks": sum(map(len, tasks.values())),
        "rows in files": sum(task.row_count or 0 for task in tasks),
        "partial files": sum(task.is_partial for task in tasks),
        "kills": _by_kind(chaos.kills),
        "kills put off": chaos.put_off,
        "troubles": _by_kind(troubles.met),
        "tasks whose lease lapsed": DownloadTask.objects.filter(
            last_error__contains="silent"
        ).count(),
        "requests": api.count(),
        "fewest requests possible": sum(
            video.fewest_units() for video in _distinct(tasks.values())
        ),
        "most slots taken": max(slots.samples),
        "most videos fetched at once": max(evidence.videos_at_once(api), default=0),
    }


def _by_kind(counts):
    return f"{counts.total()} ({', '.join(f'{n} {kind}' for kind, n in counts.most_common())})"


def _show(figures):
    for name, figure in figures.items():
        print(f"{name + ':':<30}{figure}")
