import random
import tempfile
import time

from django.conf import settings
from django.contrib.auth.models import User
from django.db import connection

from downloads.models import UNFINISHED, DownloadTask, Status
from downloads.youtube.standin import FakeVideo, StandIn
from tests.faults import evidence
from tests.faults.processes import Processes, this_installation
from tests.faults.soak import truth
from tests.faults.soak.chaos import Chaos
from tests.helpers import reloaded, submit

PEOPLE = 5
THREADS = (0, 1, 30, 100, 101, 250, 400, 700, 1500)
SHARED_VIDEOS = 0.2
FAULT_RATE = 0.03
LATENCY = 0.2
SECONDS_BETWEEN_KILLS = (0.3, 2)
SETTINGS = {"QUEUE_LEASE_SECONDS": 4, "QUEUE_SLICE_SECONDS": 1, "DAILY_QUOTA": 1_000_000}


def soak(options):
    """Print the figures, and return whether the goal was met."""
    folder, began = tempfile.mkdtemp(prefix="threadsheet-soak-"), time.monotonic()
    print(f"Seed {options.seed}, on {connection.display_name}. Logs are in {folder}.", flush=True)
    with StandIn(latency=LATENCY) as api, evidence.SlotWatch() as slots:
        api.inject_randomly(FAULT_RATE, options.seed)
        settings.YOUTUBE_API_URL = api.url
        environment = this_installation() | SETTINGS | {"QUEUE_CONCURRENCY": options.cap}
        with Processes(folder, **environment) as processes:
            chaos = Chaos(processes, api, random.Random(options.seed))
            tasks = _work_under_fire(chaos, _requests(api, options), options)
    seconds = round(time.monotonic() - began)
    faults = _faults(tasks, api, slots, options)
    _show({"seconds": seconds, **_effort(tasks, api, slots, chaos), **faults})
    return not any(faults.values()) and chaos.kills.total() == options.kills


def _requests(api, options):
    """Who asks for which video in which format. Some videos are asked for by two people."""
    dice = random.Random(options.seed)
    people = [User.objects.create_user(f"person{number}") for number in range(PEOPLE)]
    requests = []
    while len(requests) < options.tasks:
        video = FakeVideo(f"soak{len(requests):07}", dice.choice(THREADS))
        api.add(video)
        for user in dice.sample(people, 1 + (dice.random() < SHARED_VIDEOS)):
            requests.append((user, video, dice.choice(list(truth.READERS))))
    return requests[: options.tasks]


def _work_under_fire(chaos, requests, options):
    """Tasks are submitted in step with the kills, so that the last kill still meets work."""
    deadline, tasks = time.monotonic() + options.minutes * 60, {}
    unfinished = DownloadTask.objects.filter(status__in=UNFINISHED)
    while time.monotonic() < deadline:
        chaos.revive()
        due = len(requests) * (chaos.kills.total() + 1) // max(options.kills, 1)
        for user, video, format in requests[len(tasks) : due]:
            tasks[submit(user, video, format=format)] = video
        time.sleep(chaos.dice.uniform(*SECONDS_BETWEEN_KILLS))
        if chaos.kills.total() < options.kills:
            chaos.kill_one()
        elif not unfinished.exists():
            break
    return {reloaded(task): video for task, video in tasks.items()}


def _faults(tasks, api, slots, options):
    done = [task for task in tasks if task.status == Status.SUCCESS]
    wrong = [task for task in done if not truth.is_whole(task, tasks[task])]
    for task in [*wrong, *(tasks.keys() - done)]:
        print(f"{task} of {tasks[task].id}: {task.status} {task.reason} {task.last_error}")
    at_once = [*slots.samples, *evidence.videos_at_once(api)]
    return {
        "lost": options.tasks - len(done),
        "wrong": len(wrong),
        "over the cap": sum(count > options.cap for count in at_once),
        "two fetchers at once": evidence.double_fetches(api),
    }


def _effort(tasks, api, slots, chaos):
    kinds = ", ".join(f"{count} {kind}" for kind, count in chaos.kills.most_common())
    return {
        "tasks": len(tasks),
        "rows in files": sum(task.row_count or 0 for task in tasks),
        "kills": f"{chaos.kills.total()} ({kinds})",
        "tasks whose lease lapsed": sum("silent" in task.last_error for task in tasks),
        "requests": api.count(),
        "fewest requests possible": sum(
            video.fewest_units() for video in {each.id: each for each in tasks.values()}.values()
        ),
        "most slots taken": max(slots.samples),
        "most videos fetched at once": max(evidence.videos_at_once(api), default=0),
    }


def _show(figures):
    for name, figure in figures.items():
        print(f"{name + ':':<30}{figure}")
