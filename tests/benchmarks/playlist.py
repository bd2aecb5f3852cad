"""`export` of 300 small videos as a whole process, beside minet, which is given their ids."""

import io
import random
import statistics
import sys
from math import ceil

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from downloads.demo.standin import FakePlaylist, FakeVideo
from tests.benchmarks.api import stand_in
from tests.benchmarks.measuring import forget_downloads, report, run_process
from tests.benchmarks.peer import export_with_minet, install_minet
from tests.faults.processes import MANAGE
from tests.helpers import sheets_of, true_ids

LATENCY = 0.05
RUNS = 5
LEAD = {"sqlite": 5, "mysql": 4}  # Over minet.

_dice = random.Random(1)
VIDEOS = [FakeVideo(f"benchL{n:05}", ceil(_dice.lognormvariate(2.5, 1.3))) for n in range(300)]
PLAYLIST = FakePlaylist("PL" + "b" * 32, VIDEOS)
LINK = f"youtube.com/playlist?list={PLAYLIST.id}"
# Lists and look-ups come 50 to a request.
FEWEST_REQUESTS = sum(each.fewest_units() - 1 for each in VIDEOS) + 2 * ceil(len(VIDEOS) / 50)


def run():
    install_minet()
    expected = [each for video in VIDEOS for each in true_ids(video)]
    with stand_in(VIDEOS, LATENCY, playlists=[PLAYLIST]) as api:
        statements = statements_of_an_export()
        api.reset(LATENCY)
        ours = [export_with_threadsheet(expected) for _ in range(RUNS)]
        our_requests = len(api.reset(LATENCY)) / RUNS
        theirs = export_with_minet(VIDEOS, expected)
    threads = sorted(each.threads for each in VIDEOS)
    seconds = statistics.median(each.seconds for each in ours)
    sizes = f"{len(expected):,} rows; threads: median {threads[150]}, most {threads[-1]}"
    report("export to xlsx, seconds", seconds, detail=sizes)
    report("  of CPU", statistics.median(each.cpu_seconds for each in ours))
    lead = LEAD[connection.vendor]
    report(
        "minet's time over ours", theirs / seconds, at_least=lead, detail=f"minet {theirs:.1f} s"
    )
    report("SQL statements a video, on the main thread", statements / len(VIDEOS))
    report("requests", our_requests, at_most=FEWEST_REQUESTS)
    files = len(list(settings.MEDIA_ROOT.rglob("*.xlsx")))
    report("files written", files, at_most=1)


def statements_of_an_export():
    """This run is not timed, since noting the statements slows it."""
    options = ("-o", settings.DATA_DIR / "counted.xlsx", LINK)
    with CaptureQueriesContext(connection) as statements:
        call_command("export", *options, stdout=io.StringIO(), stderr=io.StringIO())
    return len(statements)


def export_with_threadsheet(expected):
    output = settings.DATA_DIR / "ours.xlsx"
    forget_downloads()
    usage = run_process(sys.executable, MANAGE, "export", "-o", output, LINK)
    assert [row[0] for row in sheets_of(output.read_bytes())["Comments"][1:]] == expected
    return usage
