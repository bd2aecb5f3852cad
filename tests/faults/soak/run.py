import random
import tempfile
import time
from collections import Counter
from contextlib import contextmanager, suppress

from django.conf import settings
from django.contrib.auth.models import User
from django.db import OperationalError, connection

from downloads.models import UNFINISHED, DownloadTask, Snapshot, Status, Subscription
from tests.faults import evidence
from tests.faults.processes import Processes, this_installation
from tests.faults.soak import scenarios
from tests.faults.soak.chaos import Chaos
from tests.faults.soak.troubles import Troubles
from tests.helpers import reloaded
from tests.mail_server import MailServer, give_confirmed_address
from tests.standin import StandIn

PEOPLE = 5
FAULT_RATE = 0.03
LATENCY = 0.2
SECONDS_BETWEEN_KILLS = (0.3, 2)
# Each further round of a scenario moves its start forward by this share of the kills.
LEAD_FOR_A_ROUND = 0.15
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
    people = [_person(number) for number in range(PEOPLE)]
    with StandIn(latency=LATENCY) as api, evidence.SlotWatch() as slots, _refusing(people) as smtp:
        api.inject_randomly(FAULT_RATE, options.seed)
        settings.YOUTUBE_API_URL = api.url
        own = {"QUEUE_CONCURRENCY": options.cap, "EMAIL_URL": smtp.url}
        planned, troubles = _plan(api, people, options), Troubles(api)
        with Processes(folder, **this_installation() | SETTINGS | own) as processes:
            chaos = Chaos(processes, api, random.Random(options.seed))
            _work_under_fire(chaos, troubles, planned, options)
    seconds = round(time.monotonic() - began)
    faults = _faults(planned, api, slots, options)
    _show({"seconds": seconds, **_effort(planned, api, slots, chaos, troubles), **faults})
    return not any(faults.values()) and chaos.kills.total() == options.kills


def _person(number):
    user = User.objects.create_user(f"person{number}")
    give_confirmed_address(user)
    Subscription.objects.create(user=user, digests=True, language="en")
    return user


@contextmanager
def _refusing(people):
    """Refused digests stay in their table. As mails, a kill may rightly send one twice."""
    server = MailServer()
    server.refused = {each.email for each in people}
    server.start()
    try:
        yield server
    finally:
        server.stop()


def _plan(api, people, options):
    """For each scenario, the number of kills after which it begins."""
    planned, kinds = {}, list(scenarios.plan(options.only, options.tasks))
    for number, (kind, ids) in enumerate(kinds):
        scenario = kind(api, people, random.Random(f"{options.seed} {number}"), ids)
        span = options.kills * (1 - LEAD_FOR_A_ROUND * (scenario.rounds - 1))
        planned[scenario] = int(span * number / len(kinds))
    return planned


def _work_under_fire(chaos, troubles, planned, options):
    """Scenarios begin in step with the kills, so that the last kill still meets work."""
    deadline = time.monotonic() + options.minutes * 60
    steps = {scenario: scenario.steps() for scenario in planned}
    awaited = {scenario: [] for scenario in planned}
    while time.monotonic() < deadline:
        chaos.revive()
        kills = chaos.kills.total()
        for scenario, tasks in list(awaited.items()):
            if planned[scenario] <= kills and _have_ended(tasks):
                awaited[scenario] = _next_step(scenario, steps[scenario], tasks)
                if not awaited[scenario]:
                    del awaited[scenario]
        time.sleep(chaos.dice.uniform(*SECONDS_BETWEEN_KILLS))
        troubles.advance(kills, has_work=kills < max(planned.values()))
        if kills < options.kills:
            chaos.kill_one()
        elif not awaited:
            break


def _have_ended(tasks):
    keys = [each.pk for each in tasks]
    with suppress(OperationalError):  # SQLite is busy while it recovers from a kill.
        return not DownloadTask.objects.filter(pk__in=keys, status__in=UNFINISHED).exists()
    return False


def _next_step(scenario, steps, ended):
    """A scenario stops at a task that did not succeed, since its next steps build on it."""
    if any(reloaded(each).status != Status.SUCCESS for each in ended):
        return []
    tasks = next(steps, [])
    scenario.is_over = not tasks
    return tasks


def _faults(planned, api, slots, options):
    lost, wrong = [each for each in planned if not each.is_over], 0
    for scenario in lost:
        print(f"{scenario} did not end.")
    for scenario in planned:
        for name, task, is_right in scenario.expected:
            task = reloaded(task)
            if task.status != Status.SUCCESS or not is_right(task):
                wrong += task.status == Status.SUCCESS
                print(f"{scenario}, {name}, {task}: {task.status} {task.reason} {task.last_error}")
    # One slot fetches several videos of a batch, and never videos of two scenarios.
    at_once = evidence.groups_at_once(api, [each.videos for each in planned])
    return {
        "lost": len(lost),
        "wrong": wrong,
        "over the cap": sum(count > options.cap for count in [*slots.samples, *at_once]),
        "two fetchers at once": evidence.double_fetches(api),
    }


def _effort(planned, api, slots, chaos, troubles):
    results = [(name, reloaded(task)) for each in planned for name, task, _ in each.expected]
    lapsed = DownloadTask.objects.filter(last_error__contains="silent")
    return {
        "videos": sum(len(each.videos) for each in planned),
        "results": _by_kind(Counter(name for name, _ in results)),
        "rows in files": sum(task.row_count or 0 for _, task in results),
        "partial files": sum(task.is_partial for _, task in results),
        "changes": _by_kind(sum((each.tally for each in planned), Counter())),
        "replies carried over": sum(Snapshot.objects.values_list("carried_count", flat=True)),
        "kills": _by_kind(chaos.kills),
        "kills put off": chaos.put_off,
        "troubles": _by_kind(troubles.met),
        "tasks whose lease lapsed": lapsed.count(),
        "requests": api.count(),
        "most slots taken": max(slots.samples),
        "most videos fetched at once": max(evidence.videos_at_once(api), default=0),
    }


def _by_kind(counts):
    return f"{counts.total()} ({', '.join(f'{n} {kind}' for kind, n in counts.most_common())})"


def _show(figures):
    for name, figure in figures.items():
        print(f"{name + ':':<30}{figure}")
