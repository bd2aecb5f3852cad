"""`export` of 300 small videos as a whole process, beside minet, which is given their ids."""

import random
import statistics
import sys
from math import ceil

from django.conf import settings

from downloads.demo.standin import FakePlaylist, FakeVideo
from tests.benchmarks.api import stand_in
from tests.benchmarks.measuring import report, run_process
from tests.benchmarks.peer import export_with_minet, install_minet
from tests.faults.processes import MANAGE
from tests.helpers import sheets_of, true_ids

LATENCY = 0.05
RUNS = 5

_dice = random.Random(1)
VIDEOS = [FakeVideo(f"benchL{n:05}", ceil(_dice.lognormvariate(2.5, 1.3))) for n in range(300)]
PLAYLIST = FakePlaylist("PL" + "b" * 32, VIDEOS)
# Lists and look-ups come 50 to a request.
FEWEST_REQUESTS = sum(each.fewest_units() - 1 for each in VIDEOS) + 2 * ceil(len(VIDEOS) / 50)


def run():
    install_minet()
    expected = [each for video in VIDEOS for each in true_ids(video)]
    with stand_in(VIDEOS, LATENCY, playlists=[PLAYLIST]) as api:
        ours = [export_with_threadsheet(expected) for _ in range(RUNS)]
        our_requests = len(api.reset(LATENCY)) / RUNS
        theirs = export_with_minet(VIDEOS, expected)
    threads = sorted(each.threads for each in VIDEOS)
    seconds = statistics.median(each.seconds for each in ours)
    sizes = f"{len(expected):,} rows; threads: median {threads[150]}, most {threads[-1]}"
    report("export to xlsx, seconds", seconds, detail=sizes)
    report("  of CPU", statistics.median(each.cpu_seconds for each in ours))
    report("minet's time over ours", theirs / seconds, at_least=3, detail=f"minet {theirs:.1f} s")
    report("requests", our_requests, at_most=FEWEST_REQUESTS)
    report("files written", len(list(settings.MEDIA_ROOT.rglob("*.xlsx"))) / RUNS, at_most=1)


def export_with_threadsheet(expected):
    output, link = settings.DATA_DIR / "ours.xlsx", f"youtube.com/playlist?list={PLAYLIST.id}"
    usage = run_process(sys.executable, MANAGE, "export", "-o", output, "--fresh", link)
    assert [row[0] for row in sheets_of(output.read_bytes())["Comments"][1:]] == expected
    return usage
