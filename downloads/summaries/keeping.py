"""Counts for a web request: at once if that is quick, and otherwise in a worker.

What took a while is kept, as a `Tally`, until its comments change or expire.
"""

import json
import logging
import time
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from hashlib import sha256
from operator import attrgetter
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import zstandard
from django.db import InterfaceError, OperationalError
from django.db.models import F, QuerySet

from downloads import clock, summaries
from downloads.comments.selection import Selection
from downloads.models import Memberships, Tally
from downloads.models.conditions import Conditions
from downloads.models.excerpt import Part, dates_of
from downloads.refusals import Refusal, Refused
from downloads.summaries.base import Line, Reading, Summary, Table
from downloads.summaries.showing import Shown, counted
from project import __version__, jobs
from project.jobs.exclusive import exclusive
from project.server import shutdown

logger = logging.getLogger(__name__)

ROWS_TO_KEEP = 5_000  # Fewer are counted again in a moment.
ROWS_FOR_A_WORKER = 120_000
COST_OF_PSEUDONYMS = 4
TALLIES_PER_PERSON = 20
MOST_ATTEMPTS = 3
FAILURE_STANDS = timedelta(hours=1)
# While comments keep arriving, no slow count is ever of all of them.
FRESH_WHILE_ARRIVING = timedelta(minutes=2)
TIMEOUT_SECONDS = 3600
DONE = 100


class Waiting(NamedTuple):
    percent: int


class Stopped(Exception):
    """The worker is told to stop, or nobody wants the tally any more."""


def ask(wanted: Sequence[Summary], reading: Reading, part: Part) -> dict[str, Shown] | Waiting:
    """The reading's selection is that part of a download, as a person asked for it."""
    selection = reading.selection
    effort = selection.stored_rows * (COST_OF_PSEUDONYMS if selection.pseudonyms else 1)
    if effort < ROWS_TO_KEEP:
        return counted(wanted, reading)
    is_slow, request = effort > ROWS_FOR_A_WORKER, _request(wanted, reading, part)
    assert selection.download
    digest = _digest([selection.viewer_id, selection.download.pk, request, __version__])
    tally, extent = Tally.objects.filter(digest=digest).first(), _extent(wanted, selection)
    if tally and tally.tables and _serves(tally, extent, selection, is_slow=is_slow):
        tables = json.loads(zstandard.decompress(bytes(tally.tables)))
        return {e.name: Shown(e, _table(*tables[e.name]), reading) for e in wanted}
    if not is_slow:
        found = counted(wanted, reading)
        _store(digest, request, selection, **_result(found, extent))
        return found
    if tally and not tally.tables and tally.attempts <= MOST_ATTEMPTS:
        return Waiting(tally.percent)
    if tally and not tally.tables and clock.now() - tally.changed_at < FAILURE_STANDS:
        raise Refused(Refusal.NOT_COUNTED)
    _store(digest, request, selection, percent=0, tables=None)
    wake()
    return Waiting(0)


def _request(wanted: Sequence[Summary], reading: Reading, part: Part) -> dict[str, Any]:
    """How the comments would be ordered or written makes no difference to a count."""
    own = reading.selection.conditions
    kept = ("newest", "since", "replies", "filters", "fixed_filters", "pseudonyms_of")
    return {
        "summaries": [each.name for each in wanted],
        "conditions": replace(Conditions(), **{e: getattr(own, e) for e in kept}).to_json(),
        "part": {"video": part.video, "channel": part.channel},
        "zone": reading.zone.key,
        "searches": list(reading.searches.items()),
    }


def _digest(value: object) -> str:
    return sha256(repr(value).encode()).hexdigest()


def _extent(wanted: Sequence[Summary], selection: Selection) -> str:
    """It changes whenever a figure might. Ask before counting, since labels change meanwhile."""
    is_by_label = any(each.reads_present_labels for each in selection.conditions.all_filters)
    labels = (is_by_label or summaries.LABELS in wanted) and Memberships(
        selection.viewer_id
    ).state()
    fields = attrgetter(
        *("snapshot_id", "snapshot.started_at", "last_comment", "shortfall"),
        *("video.title", "video.channel_title", "video.length_seconds"),
    )
    return _digest([labels, *(fields(each) for each in selection.excerpts if each.snapshot)])


def _serves(tally: Tally, extent: str, selection: Selection, *, is_slow: bool) -> bool:
    is_arriving = selection.download and selection.download.is_unfinished
    is_fresh = abs(clock.now() - tally.changed_at) < FRESH_WHILE_ARRIVING
    return tally.extent == extent or bool(is_slow and is_arriving and is_fresh)


def _table(lines: list[list[Any]], is_cut: bool) -> Table:
    return Table([Line(*each) for each in lines], is_cut)


def _result(found: dict[str, Shown], extent: str) -> dict[str, Any]:
    tables = json.dumps({name: each.table for name, each in found.items()}).encode()
    return {"tables": zstandard.compress(tables), "percent": DONE, "extent": extent}


def _dates(selection: Selection) -> dict[str, Any]:
    now = clock.now()
    return {"changed_at": now, "kept_from": dates_of(selection.excerpts)["oldest_data_at"] or now}


def _store(digest: str, request: dict[str, Any], selection: Selection, **state: Any) -> None:
    asked = {"download": selection.download, "user_id": selection.viewer_id, "request": request}
    defaults = asked | state | _dates(selection) | {"attempts": 0}
    Tally.objects.update_or_create(digest=digest, defaults=defaults)
    own = Tally.objects.filter(user=selection.viewer_id).order_by("-changed_at")
    if older := list(own.values_list("pk", flat=True)[TALLIES_PER_PERSON:]):
        Tally.objects.filter(pk__in=older).delete()


def _waiting() -> QuerySet[Tally]:
    return Tally.objects.filter(percent__lt=DONE, attempts__lte=MOST_ATTEMPTS).order_by(
        "changed_at"
    )


def wake() -> None:
    """The poller calls it too, so a lost job or a dead worker only delays a count."""
    if _waiting().exists():
        jobs.enqueue(f"{__name__}.count_tallies", timeout=TIMEOUT_SECONDS)


@exclusive
def count_tallies(*, dry_run: bool = False) -> dict[str, int]:
    """One worker does all the counting, so that it never takes the slots of downloads."""
    done = 0
    while not shutdown.requested() and (tally := _waiting().select_related("download").first()):
        row = Tally.objects.filter(pk=tally.pk, percent__lt=DONE)
        # An attempt is counted first, since one that runs out of memory ends the process.
        row.update(attempts=F("attempts") + 1)
        try:
            done += tally.attempts < MOST_ATTEMPTS and _count(tally, row)
        except Stopped:
            row.update(attempts=tally.attempts)
        except (InterfaceError, OperationalError):
            raise
        except Exception:
            logger.exception("Could not count %s.", tally)
    return {"tallies": done}


def _count(tally: Tally, row: QuerySet[Tally]) -> int:
    request = tally.request
    whole = Selection.of(tally.download, Conditions.from_json(request["conditions"]))
    selection = replace(whole, viewer_id=tally.user_id).part(Part(**request["part"]))
    wanted = [summaries.ALL[name] for name in request["summaries"]]
    progress = _Progress(row, len(wanted), selection.stored_rows)
    reading = Reading(selection, ZoneInfo(request["zone"]), dict(request["searches"]), progress.add)
    found, extent = dict[str, Shown](), _extent(wanted, selection)
    for each in wanted:
        found |= counted([each], reading)
        progress.next_step()
    return row.update(**_result(found, extent), **_dates(selection))


class _Progress:
    """Each summary is a step. Most read the comments once or twice."""

    def __init__(self, row: QuerySet[Tally], steps: int, rows: int) -> None:
        self._row, self._steps, self._rows_a_step = row, steps, 2 * max(rows, 1)
        self._step = self._rows = 0
        self._told_at = time.monotonic()

    def next_step(self) -> None:
        self._step, self._rows = self._step + 1, 0
        self.add(0)

    def add(self, rows: int) -> None:
        self._rows += rows
        if shutdown.requested():
            raise Stopped
        if time.monotonic() - self._told_at >= 1:
            self._told_at = time.monotonic()
            share = (self._step + min(self._rows / self._rows_a_step, 1)) / self._steps
            if not self._row.update(percent=min(int(DONE * share), DONE - 1)):
                raise Stopped
