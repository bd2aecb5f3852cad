"""What the functions take. Each option is a flag of the command, with underscores for dashes."""

import os
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from numbers import Integral
from pathlib import Path
from typing import Any, Literal, TypedDict

# A path is a list of links. The rows that `videos` gives stand for their `url`, in a frame too.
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
    hints = known.__annotations__
    for name in options.keys() - hints.keys():
        raise TypeError(f"There is no option {name!r} here.")
    plain = {name: _plain(name, e, hints[name]) for name, e in options.items() if e is not None}
    return {name: value for name, value in plain.items() if value is not False}


def _plain(name: str, value: Any, hint: object) -> Any:
    """Spelled as text, a list or a NaN would be searched for, and find nothing."""
    if hint is bool:
        if value in (True, False):
            return bool(value)
    elif hint is Names:
        if name == "video_kinds" and isinstance(value, str):
            return value.lower().replace(",", " ").split()
        return [value] if isinstance(value, str) else list(value)
    elif isinstance(value, date):
        return value.isoformat()
    elif isinstance(value, str | Integral) or (isinstance(value, float) and value.is_integer()):
        return str(value if isinstance(value, str) else int(value))
    raise TypeError(f"The option {name!r} cannot be {value!r}.")


def links_or_file(links: Links) -> tuple[list[str], Path | None]:
    if isinstance(links, os.PathLike):
        return [], Path(links).expanduser()
    # A DataFrame and a dict would be gone through by their keys.
    entries: Any = [links] if isinstance(links, str | Mapping) else links
    entries = entries["url"] if hasattr(entries, "iterrows") else entries
    return [str(each["url"] if isinstance(each, Mapping) else each) for each in entries], None
