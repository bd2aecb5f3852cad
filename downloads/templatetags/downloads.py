from collections.abc import Mapping
from datetime import UTC, datetime
from itertools import groupby
from urllib.parse import urlencode

from django import template
from django.contrib.auth.models import User
from django.utils import timezone
from django.utils.html import format_html, format_html_join
from django.utils.translation import pgettext

from downloads.clock import with_zone
from downloads.comments import listing
from downloads.comments.section import Section
from downloads.exports import descriptions, finding
from downloads.models import Comment, DownloadTask, Video
from downloads.search import highlighting, lines, moments
from downloads.search.terms import Term
from downloads.summaries.showing import narrowed
from downloads.youtube.searching import Search

register = template.Library()


@register.filter
def moment(value: datetime) -> str:
    """A time in the person's zone, which the page's footer names."""
    local = timezone.localtime(value)
    return format_html(
        '<time datetime="{}">{}</time>', local.isoformat(), f"{local:%Y-%m-%d %H:%M}"
    )


@register.filter
def instant(value: datetime | None) -> str:
    """For a link."""
    return value.astimezone(UTC).isoformat() if value else ""


@register.filter
def moment_with_zone(value: datetime) -> str:
    return with_zone(value)


@register.filter
def described(download: DownloadTask, viewer: User | None = None) -> list[str]:
    """The conditions, in a few words each. Without a viewer, they are those that anyone may see."""
    return written(download) + limited(download, viewer)


@register.filter
def written(download: DownloadTask) -> list[str]:
    if download.lists_only or not (conditions := download.valid_conditions):
        return []
    # A watch has no file.
    return (descriptions.naming if download.is_for_watch else descriptions.writing)(conditions)


@register.filter
def limited(download: DownloadTask, viewer: User | None = None) -> list[str]:
    conditions, is_owner = download.valid_conditions, bool(viewer and viewer.pk == download.user_id)
    if not conditions:
        return []
    of_videos = descriptions.video_limits(download, conditions.zone)
    return of_videos + descriptions.limits(conditions, for_owner=is_owner)


@register.filter
def how_found(download: DownloadTask) -> list[tuple[str, object]]:
    facts = finding.facts(download, timezone.get_current_timezone())
    return [(label, moment(v) if isinstance(v, datetime) else v) for label, v in facts]


@register.filter
def searched_at(search: Search) -> str:
    return moment(finding.moment_of(search.runs[-1].began_at))


@register.filter
def as_length(seconds: int | None) -> str:
    return "" if seconds is None else moments.spelled(seconds)


@register.filter
def kind(download: DownloadTask) -> str:
    """What tells it from the other downloads of its links."""
    if download.lists_only:
        return pgettext("noun", "List of videos")
    if download.stored_only:
        return pgettext("noun", "Export")
    return pgettext("noun", "Refresh") if download.refresh else pgettext("noun", "Fetch")


@register.filter
def of(by_key: Mapping[int, str], download: DownloadTask) -> str:
    return by_key.get(download.pk, "")


@register.simple_tag
def address(
    download: DownloadTask, *params: Mapping[str, object], to: str = "", **changes: object
) -> str:
    """Its page, or one under it. Later parameters replace earlier ones, and empty ones go."""
    return _with_query(download.get_absolute_url() + to, *params, changes)


@register.simple_tag
def thread_address(
    section: Section, thread: Comment, *params: Mapping[str, object], at: int | None = None
) -> str:
    """It carries the way back to the list, where the comment with the key `at` was clicked."""
    path = f"{section.download.get_absolute_url()}threads/{thread.pk}/"
    assert section.selection
    place = {"thread": listing.place_of(section.selection, thread)}
    return _with_query(path, section.page_params, {"at": at} if at else {}, place, *params)


def _with_query(path: str, *params: Mapping[str, object]) -> str:
    merged = {name: value for each in params for name, value in each.items()}
    query = urlencode({name: value for name, value in merged.items() if value})
    return f"{path}{'?' * bool(query)}{query}"


@register.filter
def in_words(line: str) -> str:
    return lines.in_words(line)


@register.filter
def without(params: Mapping[str, object], name: str) -> dict[str, object]:
    return {key: value for key, value in params.items() if key != name}


@register.filter
def only_video(section: Section, video: Video) -> dict[str, object]:
    """A sample of one video would be other comments than its share of the whole sample."""
    if section.conditions.filters.sample:
        return narrowed(section.typed_params, {"line": lines.By.VIDEO.of(video.youtube_id)})
    return {**section.params, "video": video.youtube_id, "channel": ""}


@register.filter
def video_in(comment: Comment, section: Section) -> Video:
    return section.videos[comment.snapshot_id]


@register.filter
def by_same_author(comment: Comment) -> str:
    """Return the value of the filter `author` that comes closest to this author alone."""
    return comment.author_channel_id or f'"{comment.author}"'


@register.simple_tag
def marked_up(text: str, terms: list[Term], video: Video) -> str:
    """Mark the matches of a search, and link each moment to its second of the video."""
    matched = highlighting.pieces(text, terms) if terms else [(text, False)]
    marks = [is_match for piece, is_match in matched for _ in piece]
    pieces, end = [], 0
    for each in moments.find(text, video.length_seconds):
        time = _marked(text, marks, each.start, each.end)
        link = format_html('<a class="moment" href="{}">{}</a>', video.url_at(each.second), time)
        pieces += [_marked(text, marks, end, each.start), link]
        end = each.end
    return format_html_join("", "{}", zip([*pieces, _marked(text, marks, end, len(text))]))


def _marked(text: str, marks: list[bool], start: int, end: int) -> str:
    runs = groupby(range(start, end), marks.__getitem__)
    pieces = (("".join(map(text.__getitem__, run)), is_match) for is_match, run in runs)
    marked = (format_html("<mark>{}</mark>", e) if is_match else e for e, is_match in pieces)
    return format_html_join("", "{}", zip(marked))
