"""`export` as a whole process, beside minet and beside the floor that chained pages set."""

import statistics

from django.conf import settings
from django.db import connection

from downloads.demo.standin import FakeVideo
from tests.benchmarks.api import stand_in
from tests.benchmarks.measuring import forget_downloads, report, run_export
from tests.benchmarks.peer import export_with_minet, install_minet
from tests.helpers import sheets_of, true_ids

VIDEO = FakeVideo("benchExport", 10_000)
LONG_VIDEO = FakeVideo("benchLonger", 100_000)
LATENCY = 0.05
OVER_THE_FLOOR = {"sqlite": 1.25, "mysql": 1.35}
RUNS = 5
MINET_RUNS = 3


def run():
    report_beside_minet()
    with stand_in([LONG_VIDEO], LATENCY):
        seconds = export_with_threadsheet(LONG_VIDEO, true_ids(LONG_VIDEO))
    report_over_floor(LONG_VIDEO, seconds, at_most=1.1)


def report_beside_minet():
    install_minet()
    expected = true_ids(VIDEO)
    with stand_in([VIDEO], LATENCY) as api:
        ours = [export_with_threadsheet(VIDEO, expected) for _ in range(RUNS)]
        our_requests = len(api.reset(LATENCY)) / RUNS
        theirs = statistics.median(export_with_minet([VIDEO], expected) for _ in range(MINET_RUNS))
        their_requests = len(api.reset(LATENCY)) // MINET_RUNS
    seconds = statistics.median(ours)
    spread = f"{len(expected):,} rows, from {min(ours):.2f} to {max(ours):.2f} s"
    report("export to xlsx, seconds", seconds, detail=spread)
    report("minet's time over ours", theirs / seconds, at_least=3, detail=f"minet {theirs:.1f} s")
    report_over_floor(VIDEO, seconds, at_most=OVER_THE_FLOOR[connection.vendor])
    report("requests", our_requests, at_most=VIDEO.fewest_units(), detail=f"minet {their_requests}")


def report_over_floor(video, seconds, at_most):
    floor = video.threads / 100 * LATENCY
    what = f"our time over the floor, {video.threads:,} threads"
    report(what, seconds / floor, at_most=at_most, detail=f"{seconds:.1f} s, floor {floor:.1f} s")


def export_with_threadsheet(video, expected):
    output = settings.DATA_DIR / "ours.xlsx"
    forget_downloads()
    usage = run_export(video, output)
    assert [row[0] for row in sheets_of(output.read_bytes())["Comments"][1:]] == expected
    return usage.seconds
