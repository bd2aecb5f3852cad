import os
import statistics
import subprocess
import sys
import time
from typing import NamedTuple

from django.conf import settings
from django.test import Client

from downloads import queue
from downloads.housekeeping.expiry import expire_tasks
from downloads.models import DownloadTask
from tests.faults.processes import MANAGE, Processes, this_installation


class Usage(NamedTuple):
    seconds: float
    megabytes: float
    cpu_seconds: float


def report(what, figure, *, at_most=None, at_least=None, detail=""):
    """A missed target is printed, not raised. Incomplete output is what fails a benchmark."""
    target = ""
    if at_most or at_least:
        is_met = figure <= at_most if at_most else figure >= at_least
        bound = f"<= {at_most:g}" if at_most else f">= {at_least:g}"
        target = f"{'met' if is_met else 'MISSED'} ({bound})"
    print(f"{what:<62}{figure:>10.2f}  {target:<18}{detail}", flush=True)


def report_growth(what, small, large, at_most=2):
    detail = f"{small * 1000:.1f} ms, then {large * 1000:.1f} ms"
    report(what, large / small, at_most=at_most, detail=detail)


def timed(action, clock=time.perf_counter):
    began = clock()
    action()
    return clock() - began


def medians(*actions, runs=41):
    """The actions take turns, so that a slow moment of the machine hits them all alike."""
    rounds = [[timed(action) for action in actions] for _ in range(runs + 3)][3:]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def p95(times):
    return statistics.quantiles(times, n=20)[-1]


# A child's peak memory includes its parent's at the fork, so this small process stands between.
_LAUNCHER = """
import os, sys, time
began = time.perf_counter()
_, status, usage = os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)
print(time.perf_counter() - began, usage.ru_maxrss, usage.ru_utime + usage.ru_stime)
sys.exit(os.waitstatus_to_exitcode(status))
"""


def run_process(*command):
    environment = os.environ | {name: str(value) for name, value in this_installation().items()}
    arguments = [sys.executable, "-S", "-c", _LAUNCHER, *map(str, command)]
    result = subprocess.run(arguments, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    seconds, peak, cpu = map(float, result.stdout.split()[-3:])
    return Usage(seconds, peak / (1024**2 if sys.platform == "darwin" else 1024), cpu)


def forget_downloads():
    """Otherwise the next export would be a refresh, which also finds what has changed."""
    for each in DownloadTask.objects.downloads():
        queue.delete(each)
    expire_tasks()


def run_export(video, output, *options):
    return run_process(
        sys.executable, MANAGE, "export", "-o", output, *options, f"youtu.be/{video.id}"
    )


def processes(**environment):
    return Processes(settings.DATA_DIR, **this_installation() | environment)


def page_getter(user):
    """`get(url, expected)` gives an action that renders the page and checks it."""
    client = Client(SERVER_NAME="localhost")
    client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")

    def get(url, expected):
        def action():
            response = client.get(url)
            assert response.status_code == 200, url
            assert expected in response.text, f"{url} lacks {expected}"

        return action

    return get
