"""`export` as a whole process, beside minet and beside the floor that chained pages set."""

import statistics

from django.conf import settings

from downloads.demo.standin import FakeVideo
from tests.benchmarks.api import stand_in
from tests.benchmarks.measuring import report, run_export
from tests.benchmarks.peer import export_with_minet, install_minet
from tests.helpers import sheets_of, true_ids

VIDEO = FakeVideo("benchExport", 10_000)
LATENCY = 0.05
FLOOR = VIDEO.threads / 100 * LATENCY
RUNS = 5
MINET_RUNS = 3


def run():
    install_minet()
    expected = true_ids(VIDEO)
    with stand_in([VIDEO], LATENCY) as api:
        ours = [export_with_threadsheet(expected) for _ in range(RUNS)]
        our_requests = len(api.reset(LATENCY)) / RUNS
        theirs = statistics.median(export_with_minet([VIDEO], expected) for _ in range(MINET_RUNS))
        their_requests = len(api.reset(LATENCY)) // MINET_RUNS
    seconds = statistics.median(ours)
    spread = f"{len(expected):,} rows, from {min(ours):.2f} to {max(ours):.2f} s"
    report("export to xlsx, seconds", seconds, detail=spread)
    report("minet's time over ours", theirs / seconds, at_least=3, detail=f"minet {theirs:.1f} s")
    report("our time over the floor", seconds / FLOOR, at_most=1.2, detail=f"floor {FLOOR:.1f} s")
    report("requests", our_requests, at_most=VIDEO.fewest_units(), detail=f"minet {their_requests}")


def export_with_threadsheet(expected):
    output = settings.DATA_DIR / "ours.xlsx"
    usage = run_export(VIDEO, output, "--fresh")
    assert [row[0] for row in sheets_of(output.read_bytes())["Comments"][1:]] == expected
    return usage.seconds
