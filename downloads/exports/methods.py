"""A methods paragraph and a citation, which a researcher can paste into a paper."""

from collections.abc import Iterator
from datetime import datetime

from django.conf import settings
from django.utils.translation import gettext as _

from downloads.exports import descriptions, finding, provenance, samples
from downloads.exports.contents import Contents
from downloads.links import Kind
from downloads.models.excerpt import oldest_start
from downloads.youtube.searching import Outcome
from project import __version__

LINKS_NAMED = 3


def paragraph(contents: Contents) -> str:
    return " ".join([*_searches(contents), *_choice(contents), *_comments(contents)])


def citation(contents: Contents) -> str:
    began = oldest_start(contents.selection.excerpts) or contents.download.task_create_time
    return _(
        "YouTube comments: %(title)s (%(year)s). Data set, collected on %(day)s from "
        "%(source)s with Threadsheet (Version %(version)s)."
    ) % {
        "title": contents.download.name,
        "year": began.astimezone(contents.selection.conditions.zone).year,
        "day": _days(contents, began),
        "source": _source(),
        "version": __version__,
    }


def _searches(contents: Contents) -> Iterator[str]:
    download = contents.download
    for query, search in download.searches.items():
        windows = [e for run in search.runs for e in run.windows if e.outcome != Outcome.CUT]
        times = map(finding.moment_of, (search.runs[0].began_at, search.runs[-1].read_at))
        yield _(
            "We searched YouTube for “%(query)s” on %(days)s (%(parameters)s; windows of time: "
            "%(windows)s; videos found: %(found)s)."
        ) % {
            "query": query,
            "days": _days(contents, *times),
            "parameters": finding.parameters_in_words(query, download.video_scope),
            "windows": len(windows),
            "found": f"{search.found:,}",
        }
        if search.is_cut_short:
            yield _("The search was not read to its end.")
        if search.stopped_at_most:
            most = {"most": f"{download.video_scope.most_videos:,}"}
            yield (
                _("The search stopped at our maximum (%(most)s), so YouTube may have had more.")
                % most
            )
    if download.searches:
        yield str(finding.NO_CENSUS)


def _choice(contents: Contents) -> Iterator[str]:
    download, zone = contents.download, contents.selection.conditions.zone
    if links := [each.url for each in download.sources if each.kind != Kind.SEARCH]:
        if len(links) > LINKS_NAMED:
            links = [_("%(name)s and %(count)s more") % {"name": links[0], "count": len(links) - 1}]
        yield _("We took videos from %(links)s.") % {"links": ", ".join(links)}
    if limits := descriptions.video_limits(download, zone, with_search=False):
        yield _("The videos were limited to: %(limits)s.") % {"limits": "; ".join(limits)}
    if download.unticked:
        count = {"count": f"{len(download.unticked):,}"}
        yield _("We looked through the list, and left out %(count)s of its videos.") % count


def _comments(contents: Contents) -> Iterator[str]:
    selection = contents.selection
    if began := oldest_start(selection.excerpts):
        yield _(
            "Comments were collected on %(days)s from %(source)s with Threadsheet %(version)s "
            "(videos: %(videos)s; comments and replies: %(rows)s)."
        ) % {
            "days": _days(contents, began, provenance.fetch_end(contents) or began),
            "source": _source(),
            "version": __version__,
            "videos": f"{len(selection.snapshots):,}",
            "rows": f"{contents.row_count:,}",
        }
    if limits := descriptions.limits(selection.conditions):
        yield _("The comments were limited to: %(limits)s.") % {"limits": "; ".join(limits)}
    yield from map(samples.in_words, selection.drawings)
    if selection.pseudonyms:
        yield _("Commenters' names and ids were replaced with pseudonyms.")
    if contents.shortfall:
        yield from (_("The data is partial."), contents.explanation)
    yield _("Comments that were deleted, hidden or held for review are not included.")


def _days(contents: Contents, *moments: datetime) -> str:
    zone = contents.selection.conditions.zone
    return " – ".join(dict.fromkeys(f"{each.astimezone(zone):%Y-%m-%d}" for each in moments))


def _source() -> str:
    return _("the demo's made-up data") if settings.DEMO else _("the YouTube Data API v3")
