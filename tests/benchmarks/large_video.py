"""1,100,000 comments: the export's memory and time, browsing them, and pages meanwhile."""

from itertools import chain, zip_longest

from django.conf import settings
from django.contrib.auth.models import User
from python_calamine import CalamineWorkbook

from downloads.comments import selection
from downloads.demo.standin import FakeVideo
from downloads.models import DownloadTask
from tests.benchmarks import busy_site
from tests.benchmarks.api import stand_in
from tests.benchmarks.measuring import medians, page_getter, report, report_growth, run_export
from tests.helpers import ids_in

SMALL = FakeVideo("benchSmall1", 4_200)
MEDIUM = FakeVideo("benchMedium", 46_000)
LARGE = FakeVideo("benchLarge1", 460_000)


def run():
    user = User.objects.create_user("bench")
    with stand_in([SMALL, MEDIUM, LARGE], latency=0) as api:
        export(SMALL)
        medium, large = export(MEDIUM), export(LARGE)
        report_export(medium, large)
        tasks = [DownloadTask.objects.get(video__youtube_id=each.id) for each in (SMALL, LARGE)]
        report_browsing(page_getter(user), tasks)
        busy_site.report_pages(api, LARGE, *tasks)


def export(video):
    output = settings.DATA_DIR / "export.xlsx"
    usage = run_export(video, output, "--user", "bench")
    workbook = CalamineWorkbook.from_path(output)
    assert ("Comments 2" in workbook.sheet_names) == (video is LARGE)
    expected = chain.from_iterable(ids_in([thread]) for thread in video.truth())
    assert all(one == other for one, other in zip_longest(written_ids(workbook), expected))
    return usage


def written_ids(workbook):
    for name in workbook.sheet_names[:-1]:
        rows = workbook.get_sheet_by_name(name, load_merged_cells=False).iter_rows()
        next(rows)
        yield from (row[0] for row in rows)


def report_export(medium, large):
    sizes = f"{LARGE.comment_count:,} rows beside {MEDIUM.comment_count:,}"
    report("peak memory, MB", large.megabytes, at_most=150, detail=sizes)
    report("  over the smaller video's", large.megabytes / medium.megabytes, at_most=1.2)
    times = f"{medium.seconds:.1f} s, then {large.seconds:.1f} s"
    report(
        "time over the smaller video's", large.seconds / medium.seconds, at_most=11, detail=times
    )


def report_browsing(get, tasks):
    for sort in ("time", "likes"):
        for place, depth in [("first", None), ("deep", 0.9)]:
            pages = [get(*page_of(task, sort, depth)) for task in tasks]
            report_growth(f"{place} page by {sort}, large over small", *medians(*pages))


def page_of(task, sort, depth):
    """The page's address, and the id of a comment that must be on it."""
    threads = task.snapshot.comments.filter(parent_id="")
    ids = threads.order_by(*selection.ORDERINGS[sort]).values_list("comment_id", flat=True)
    address = f"{task.get_absolute_url()}?sort={sort}"
    if depth is None:
        return address, ids[0]
    index = int(task.snapshot.thread_count * depth)
    return f"{address}&after={ids[index]}", ids[index + 1]
