"""How a download's videos were found and chosen, for its page, About and the package."""

from collections.abc import Iterator
from datetime import UTC, datetime, tzinfo
from typing import Any

from django.conf import settings
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from downloads.clock import with_zone
from downloads.formats import Cell
from downloads.models import DownloadTask
from downloads.models.video_scope import VIDEO_OPTIONS, VideoScope
from downloads.youtube.client import SEARCH_PARAMS
from downloads.youtube.searching import Outcome, Run, Search, Window
from project.chunks import in_chunks

Fact = tuple[str, Cell]

NO_CENSUS = gettext_lazy(
    "A search is what YouTube gave on that day, and no census. Repeated, it gives other videos."
)
OUTCOMES = {
    Outcome.OPEN: gettext_lazy("not finished"),
    Outcome.WHOLE: gettext_lazy("read to its end"),
    Outcome.CUT: gettext_lazy("full, so the next windows cover it"),
    Outcome.FULL: gettext_lazy("full, and too short to cut"),
    Outcome.STOPPED: gettext_lazy("stopped at the maximum"),
}
LATER_RUNS_NAMED = 10  # A watch has one a day.
IDS_PER_FACT = 100


def facts(download: DownloadTask, zone: tzinfo) -> list[Fact]:
    scope = download.video_scope
    found = list(_scope_facts(scope))
    for query, search in download.searches.items():
        found += _search_facts(query, search, scope, zone)
    if download.unticked and not download.lists_only:
        found.append((_("Videos unticked"), len(download.unticked)))
        found += ((_("Unticked"), " ".join(e)) for e in in_chunks(download.unticked, IDS_PER_FACT))
    return found


def record(download: DownloadTask) -> dict[str, object]:
    """Return the same for programs, with every run of each search."""
    stored = download.stored_video_scope
    options = {each.name: stored.get(each.key, each.default or None) for each in VIDEO_OPTIONS}
    return options | {"unticked": download.unticked, "searches": search_records(download)}


def search_records(download: DownloadTask) -> list[dict[str, Any]]:
    return [
        {
            "query": query,
            "parameters": _parameters(query, download.video_scope),
            "videos_found": search.found,
            "stopped_at_maximum": search.stopped_at_most,
            "runs": list(map(_run_record, search.runs)),
        }
        for query, search in download.searches.items()
    ]


def parameters_in_words(query: str, scope: VideoScope) -> str:
    """Leave out the query, which is named apart."""
    sent = _parameters(query, scope)
    return ", ".join(f"{name}={value}" for name, value in sent.items() if name != "q")


def source_fact() -> Fact:
    if settings.DEMO:
        return _("Source"), _("Threadsheet's demo. All of this data is made up.")
    return _("Source"), _("YouTube Data API v3. YouTube's own count is an estimate.")


def moment_of(seconds: int) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


def _parameters(query: str, scope: VideoScope) -> dict[str, str]:
    return scope.search_params(query) | SEARCH_PARAMS


def _scope_facts(scope: VideoScope) -> Iterator[Fact]:
    if scope.newest_videos:
        yield _("Newest videos of each list"), scope.newest_videos
    if scope.published_after:
        yield _("Videos published from"), scope.published_after
    if scope.published_before:
        yield _("Videos published until"), scope.published_before.replace(microsecond=0)
    if scope.video_kinds:
        yield _("Of a channel, only"), ", ".join(scope.video_kinds)


def _search_facts(query: str, search: Search, scope: VideoScope, zone: tzinfo) -> Iterator[Fact]:
    yield _("Search of YouTube"), query
    yield _("Its parameters"), parameters_in_words(query, scope)
    yield _("Most videos wanted"), scope.most_videos
    yield _("Videos found"), search.found
    yield _("Stopped at the maximum"), _("yes") if search.stopped_at_most else _("no")
    first, *later = search.runs
    for run in (first, *later[-LATER_RUNS_NAMED:]):
        yield _("Searched at"), moment_of(run.began_at)
        if run.read_at - run.began_at > 60 * 60:
            yield _("Search ended at"), moment_of(run.read_at)
        yield from ((_("Search window"), _window_in_words(each, zone)) for each in run.windows)
    if len(later) > LATER_RUNS_NAMED:
        yield _("Further searches in between"), len(later) - LATER_RUNS_NAMED
    yield _("Note"), str(NO_CENSUS)


def _window_in_words(window: Window, zone: tzinfo) -> str:
    start, end = (with_zone(moment_of(e), zone) if e else "…" for e in (window.start, window.end))
    return _(
        "%(start)s – %(end)s, by %(order)s: %(outcome)s. Results: %(results)s. Calls: %(calls)s."
    ) % {
        "start": start,
        "end": end,
        "order": window.order,
        "outcome": OUTCOMES[Outcome(window.outcome)],
        "results": window.results,
        "calls": window.calls,
    }


def _run_record(run: Run) -> dict[str, object]:
    def iso(seconds: int | None) -> str | None:
        return moment_of(seconds).isoformat() if seconds else None

    return {
        "began_at": iso(run.began_at),
        "ended_at": iso(run.read_at),
        "videos_added": run.added,
        "windows": [
            {
                "start": iso(each.start),
                "end": iso(each.end),
                "order": str(each.order),
                "outcome": str(each.outcome),
                "results": each.results,
                "calls": each.calls,
            }
            for each in run.windows
        ],
    }
