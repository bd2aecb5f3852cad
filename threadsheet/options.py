"""What the functions take. Each option is a flag of the command, with underscores for dashes."""

import os
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Any, Literal, TypedDict

# A path is a list of links. Rows, such as those that `videos` gives, stand for their `url`.
Links = str | os.PathLike[str] | Iterable[str] | Iterable[Mapping[str, Any]]
Moment = str | date  # A datetime is a date too.
Names = str | Sequence[str]


class VideoOptions(TypedDict, total=False):
    find: str
    newest_videos: int
    published_after: Moment
    published_before: Moment
    video_kinds: Names
    most_videos: int
    search_order: Literal["relevance", "date", "viewCount", "rating", "title"]
    search_language: str
    region: str
    time_zone: str
    wait_for_quota: bool
    allow_partial: bool


class Filters(TypedDict, total=False):
    search: str
    author: str
    start: Moment
    until: Moment
    least_likes: int
    top_level_only: bool
    one_per_author: bool
    without_uploader: bool
    unanswered: bool
    questions: bool
    changes: bool
    repeats: Literal["hide", "only"]
    with_link: bool
    lookalikes: bool
    muted: Literal["hide", "only"]
    label: str
    without_label: str
    labelled_by: str
    disputed: str
    sample: int
    sample_per: Literal["video", "month"]
    seed: str | int


class FetchOptions(VideoOptions, Filters, total=False):
    newest: int
    since: Moment
    no_replies: bool
    refresh: bool
    quick: bool
    pseudonyms: bool


class ColumnOptions(TypedDict, total=False):
    video_columns: bool
    label_columns: Names
    per_coder: bool


class CommentOptions(FetchOptions, ColumnOptions, total=False):
    order: Literal["time", "oldest", "likes", "relevance"]


class SummaryOptions(FetchOptions, total=False):
    channel: str


def given(options: Mapping[str, Any], known: type) -> dict[str, Any]:
    """Return the options that are set, as text, lists of it, or True."""
    for name in options.keys() - known.__annotations__.keys():
        raise TypeError(f"There is no option {name!r} here.")
    return {
        name: _plain(name, value)
        for name, value in options.items()
        if value is not None and value is not False
    }


def _plain(name: str, value: Any) -> Any:
    if name in ("video_kinds", "label_columns"):
        return [value] if isinstance(value, str) else list(value)
    if isinstance(value, date):
        return value.isoformat()
    return value if isinstance(value, bool) else str(value)


def links_or_file(links: Links) -> tuple[list[str], Path | None]:
    if isinstance(links, os.PathLike):
        return [], Path(links).expanduser()
    entries = [links] if isinstance(links, str) else links
    return [str(each["url"] if isinstance(each, Mapping) else each) for each in entries], None
