"""The Python package: its import, and a million stored comments as a DataFrame and as dicts."""

import os
import re
import statistics
import sys

from django.contrib.auth.models import User

from downloads.demo.standin import FakeVideo
from project.accounts import tokens
from tests.benchmarks.api import stand_in
from tests.benchmarks.measuring import processes, report, run_process
from tests.helpers import exported, wait_until

SMALL, LARGE = FakeVideo("benchSmall1", 42_000), FakeVideo("benchLarge1", 420_000)
RUNS = 3


def run():
    bare, loaded = (seconds_of(code, runs=21) for code in ("pass", "import threadsheet"))
    report("import threadsheet, s", loaded - bare, at_most=0.1)
    user = User.objects.create_user("bench")
    with stand_in([SMALL, LARGE], latency=0):
        small, large = (exported(user, each) for each in (SMALL, LARGE))
    rows = f"{large.row_count:,} comments"
    frame = f"assert len({{}}.to_pandas()) == {large.row_count}"
    local = seconds_of(f"import threadsheet; {frame.format(call(large))}")
    report("to a DataFrame, as a whole process, s", local, at_most=30, detail=rows)
    with processes() as started:
        server = started.start("serve", "--port", "0", "--no-browser")
        address = wait_until(lambda: re.search(r"Address: +(\S+)", server.output))[1]
        os.environ["TOKEN"] = tokens.create(user, "bench")
        client = f"threadsheet.Client({address!r}, os.environ['TOKEN'])"
        # Asked for again, the same file would not be written again.
        remote = frame.format(f"{client}.comments(download='{large.key}')")
        seconds = seconds_of(f"import os, threadsheet; {remote}", runs=1)
    report("the same through a site, s", seconds, at_most=30, detail=rows)
    less, more = (run_process(sys.executable, "-c", looping(each)) for each in (small, large))
    detail = f"{less.megabytes:.0f} MB, then {more.megabytes:.0f} MB in {more.seconds:.1f} s"
    growth = more.megabytes / less.megabytes
    report("memory of a loop, for ten times the rows", growth, at_most=1.2, detail=detail)


def call(task):
    return f"threadsheet.comments({task.video.youtube_id!r})"


def looping(task):
    return f"import threadsheet; assert sum(1 for _ in {call(task)}) == {task.row_count}"


def seconds_of(code, runs=RUNS):
    return statistics.median(run_process(sys.executable, "-c", code).seconds for _ in range(runs))
