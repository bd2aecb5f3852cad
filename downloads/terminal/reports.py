"""What `export`, `videos` and `queue` say."""

from collections.abc import Iterator

from django.conf import settings
from django.core.management import CommandError

from downloads.clock import with_zone
from downloads.comments.changes import Counts
from downloads.comments.selection import Selection
from downloads.exports.finding import NO_CENSUS
from downloads.exports.provenance import Caveat
from downloads.links import Found
from downloads.models import DownloadTask, Status
from downloads.queue import Cause, Overview, Pause, Quote
from downloads.terminal import BAD_INPUT, FAILED


def counted(count: int, singular: str, plural: str = "") -> str:
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def refusals(found: Found) -> list[str]:
    return [f"Left out {each.text}: {each.message} [{each.code}]" for each in found.refused]


def video_troubles(download: DownloadTask) -> list[str]:
    lists = [f"{address}: {reason}" for address, reason in download.explained_lists]
    tasks = download.origin.tasks_in_order().exclude(reason="")
    return lists + [f"{task.video}: {task.explanation}" for task in tasks]


def written(download: DownloadTask, place: str) -> str:
    noun = "change" if download.conditions.asks_for_changes else "comment"
    kind = "made-up " * settings.DEMO + noun
    moment = download.comments_up_to
    up_to = f", up to {with_zone(moment)}," if moment else ""
    return f"Wrote {counted(download.row_count or 0, kind)}{up_to} to {place}"


def refreshed(download: DownloadTask) -> Iterator[str]:
    """Say what a refresh has found, and what it cost."""
    selection = Selection.of(download, download.conditions)
    provenance = selection.provenance
    if not provenance.compared_with:
        yield "There was no earlier copy that could be used, so this was a plain fetch."
        return
    changed = selection.changed_after(None)
    counts = changed.count_kinds()
    yield f"Since the copy of {with_zone(provenance.compared_with)}: {changes(counts)}."
    if provenance.plain_count:
        yield f"{provenance.plain_count:,} of the videos had no earlier copy: a plain fetch."
    if changed.hides_removals:
        yield str(Caveat.REMOVALS_UNKNOWN.label)
    units, saved, carried = provenance.units, provenance.units_saved, provenance.carried_count
    yield f"The comments cost {counted(units, 'unit')}" + (
        f", which saved about {saved:,}." if saved else "."
    )
    if oldest := provenance.carried_from:
        replies = counted(carried, "reply was", "replies were")
        yield f"{replies} carried over, the oldest from {with_zone(oldest)}."


def changes(counts: Counts) -> str:
    return ", ".join(
        f"{kind.value} unknown" if count is None else f"{count:,} {kind.value}"
        for kind, count in counts.by_kind
    )


def searches(download: DownloadTask) -> Iterator[str]:
    for query, search in download.searches.items():
        yield f"The search for “{query}” found {counted(search.found, 'video')}. {NO_CENSUS}"
        if search.stopped_at_most:
            most = download.video_scope.most_videos
            yield f"It stopped at the maximum of {most:,}, which --most-videos can raise."


def cost(quote: Quote) -> str:
    units = f"{counted(quote.units, 'unit')}, or {max(quote.days, 0.01):.2f} days of quota"
    return f"All their comments would cost about {units}."


def partial(reason: str, explanation: str, pause: Pause | None) -> str:
    return f"The file is partial. {_rerun(pause) if pause else explanation} [{reason}]"


def nothing_listed(pause: Pause) -> CommandError:
    message = f"No video is listed yet, so no file was written. {_rerun(pause)} [{pause.code}]"
    return CommandError(message, returncode=FAILED)


def nothing_yet(pause: Pause) -> CommandError:
    message = f"Nothing is fetched yet, so the existing file was left alone. {_rerun(pause)}"
    return CommandError(f"{message} [{pause.code}]", returncode=FAILED)


def stopped(pause: Pause) -> CommandError:
    words = [pause.message, pause.error and f"({pause.error})", pause.fix, "The task stays queued."]
    status = BAD_INPUT if pause.cause == Cause.KEY else FAILED
    return CommandError(f"{' '.join(filter(None, words))} [{pause.code}]", returncode=status)


def failed(download: DownloadTask) -> CommandError:
    words = [download.explanation or f"The task was {download.get_status_display().lower()}."]
    if download.status == Status.FAILED and download.last_error:
        words.append(f"({download.last_error})")
    if download.has_comments:
        words.append(f"To go on from there, run `queue retry {download.pk}` and then this again.")
    words.append(f"[{download.reason or download.status.lower()}]")
    return CommandError(" ".join(words), returncode=FAILED)


def _rerun(pause: Pause) -> str:
    return f"{pause.message} Run the same command then to continue. {pause.fix}".rstrip()


def queue_status(overview: Overview) -> Iterator[tuple[str, object]]:
    """Give what the console shows as labelled lines."""
    pause, tick, since = overview.pause, overview.last_tick, overview.waiting_since
    why = pause and " ".join(filter(None, [pause.message, pause.error, pause.fix]))
    yield "Queue", f"paused. {why}" if why else "open"
    yield from ((status.value, count) for status, count in overview.counts.items())
    batches = [f"{n} {status.label.lower()}" for status, n in overview.batch_counts.items() if n]
    yield "Batches", ", ".join(batches) or "none"
    yield "Slots", f"{overview.slots_taken} of {overview.slots} taken"
    for download, done, is_stalled, others in overview.running:
        stalled = ", stalled: its worker has gone silent" if is_stalled else ""
        more = f" and {others} more of its batch" if others else ""
        yield (
            "Running",
            f"{download}{f', {done}%' if done else ''}{more}, for {download.user}{stalled}",
        )
    for each in overview.waiting:
        yield "Held up", f"{each.person}, {each.amount}: {each.why}"
    yield "Oldest wait", with_zone(since) if since else "none"
    yield "Quota", f"{overview.units_today:,} of {overview.daily_quota:,} units spent today"
    for person, units in overview.spenders:
        yield "Spent by", f"{person or 'probes and deleted accounts'}, {units:,}"
    searching = overview.searching
    yield "Searches", f"{searching.total:,} of {searching.daily_quota:,} calls made today"
    for person, calls in overview.searchers:
        yield "Searched by", f"{person or 'deleted accounts'}, {calls:,}"
    yield "Watches", overview.watch_share
    yield "Reserve", overview.reserve
    yield "Next reset", with_zone(overview.next_reset)
    silent = "" if overview.poller_is_alive else " (no worker is running)"
    yield "Last tick", (with_zone(tick) if tick else "never") + silent
