"""CPU time from stored comments to a workbook, beside plain openpyxl."""

import statistics
import time
from itertools import chain

import openpyxl
from django.conf import settings
from django.contrib.auth.models import User

from downloads.demo.standin import FakeVideo
from downloads.exports.contents import Contents
from downloads.formats import COLUMNS
from downloads.models import Sender
from downloads.queue import submit_file
from tests.benchmarks.api import stand_in
from tests.benchmarks.measuring import report, timed
from tests.helpers import exported, reloaded, sheets_of, true_ids, work_off

VIDEO = FakeVideo("benchStored", 85_500)
RUNS = 3


def run():
    assert openpyxl.LXML, "openpyxl is to be measured at its best, with lxml"
    user = User.objects.create_user("bench")
    with stand_in([VIDEO], latency=0):
        source = exported(user, VIDEO, format="xlsx")
    # The peer gets its rows ready in memory. Our time includes reading them from the database.
    rows = [
        [*row[:8], *(each.replace(tzinfo=None) for each in row[8:10]), *row[10:]]
        for row in chain.from_iterable(Contents.of(source).row_chunks())
    ]
    pairs = [(write_ours(user, source), write_with_openpyxl(rows)) for _ in range(RUNS)]
    ours, theirs = map(statistics.median, zip(*pairs, strict=True))
    detail = f"{len(rows):,} rows, {theirs:.1f} s and {ours:.2f} s"
    report("plain openpyxl's CPU time over ours", theirs / ours, at_least=5, detail=detail)


def write_ours(user, source):
    task = submit_file(user, source, source.conditions, sender=Sender.COMMAND)
    assert task.is_unfinished
    seconds = timed(work_off, time.process_time)
    written = sheets_of(reloaded(task).file.read())["Comments"][1:]
    assert [row[0] for row in written] == true_ids(VIDEO)
    return seconds


def write_with_openpyxl(rows):
    def write():
        workbook = openpyxl.Workbook(write_only=True)
        sheet = workbook.create_sheet()
        for row in chain([COLUMNS], rows):
            sheet.append(row)
        workbook.save(settings.DATA_DIR / "plain.xlsx")

    return timed(write, time.process_time)
