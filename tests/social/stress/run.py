import multiprocessing
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from django.contrib.auth.models import User
from django.core.cache import cache
from django.db import connection

from downloads.models import Video
from social.recount import recount
from tests.helpers import wait_until
from tests.social import schemes
from tests.social.helpers import cache_jobs, people
from tests.social.stress.workload import Workload, inject_stalls

PROCESSES, THREADS, VIDEOS = 4, 4, 8
MOST_SECONDS = 900
COLUMNS = ["reads", "writes", "misses", "stalls", "stale", "drifted", "seconds"]


def compare(operations, seed):
    """Print a row for each scheme. Return whether ours held."""
    _print_row("scheme", COLUMNS)
    results = {}
    for scheme in (schemes.single_delete, schemes.double_delete, schemes.ours):
        results[scheme] = totals = _run(scheme, operations, seed)
        _print_row(scheme.__name__, [totals[column] for column in COLUMNS])
    return not (results[schemes.ours]["stale"] or any(r["drifted"] for r in results.values()))


def _run(scheme, operations, seed):
    cast, videos = _start_afresh()
    workload, began = Workload(cast, videos), time.monotonic()
    each = operations // len(cast)
    parts = [(person, each, f"{seed} {number}") for number, person in enumerate(cast)]
    totals = _in_processes(scheme, workload, parts)
    totals["seconds"] = round(time.monotonic() - began)
    totals["drifted"] = sum(recount(dry_run=True).values())
    return totals


def _start_afresh():
    User.objects.all().delete()
    Video.objects.all().delete()
    wait_until(lambda: not cache_jobs().exists(), MOST_SECONDS)
    cache.clear()
    videos = [Video.objects.create(youtube_id=f"video{number}") for number in range(VIDEOS)]
    return people(PROCESSES * THREADS), videos


def _in_processes(scheme, workload, parts):
    connection.close()  # A forked process must not share it.
    # Forked, since the ledger's shared memory can only be inherited.
    with multiprocessing.get_context("fork").Pool(PROCESSES, _adopt, [scheme, workload], 1) as pool:
        shares = [parts[number::PROCESSES] for number in range(PROCESSES)]
        return sum(pool.map_async(_in_threads, shares, 1).get(MOST_SECONDS), Counter())


def _adopt(scheme, workload):
    global _workload
    _workload = workload
    scheme(setattr)
    inject_stalls()


def _in_threads(parts):
    with ThreadPoolExecutor(len(parts)) as pool:
        return sum(pool.map(lambda part: _workload.act(*part), parts), Counter())


def _print_row(name, values):
    print(f"{name:<14}", *(f"{value:>8}" for value in values), flush=True)
