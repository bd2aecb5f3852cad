"""The functions that work on this computer's own data. Each is a command, with its options."""

from collections.abc import Iterator, Mapping
from typing import Any, Unpack

from threadsheet import process
from threadsheet.options import (
    CommentOptions,
    Links,
    SummaryOptions,
    VideoOptions,
    given,
    links_or_file,
)
from threadsheet.results import Result, checked


def comments(
    links: Links = (),
    *,
    demo: bool = False,
    user: str | None = None,
    **options: Unpack[CommentOptions],
) -> Result:
    """Get the comments of videos, playlists, channels or a search, as `export` does."""
    return _run(["export"], links, given(options, CommentOptions), demo=demo, user=user)


def videos(
    links: Links = (),
    *,
    demo: bool = False,
    user: str | None = None,
    **options: Unpack[VideoOptions],
) -> Result:
    """List the videos with their counts of comments, and fetch none. `comments` takes the list."""
    return _run(["videos"], links, given(options, VideoOptions), demo=demo, user=user)


def summary(
    kind: str,
    links: Links = (),
    *,
    compare: Mapping[str, str] | None = None,
    demo: bool = False,
    user: str | None = None,
    **options: Unpack[SummaryOptions],
) -> Result:
    """Count what is in the comments. `kind` is a summary's, such as "words" or "repeats"."""
    searches = [f"{name}={query}" for name, query in (compare or {}).items()]
    asked = given(options, SummaryOptions)
    return _run(["summary", kind], links, asked, compare=searches, demo=demo, user=user)


def _run(command: list[str], links: Links, options: dict[str, Any], **own: Any) -> Result:
    allow_partial = options.pop("allow_partial", False)
    entries, file = links_or_file(links)
    others = {"from": file, "format": "jsonl", "output": "-", **own}
    flags = _flags(options | {name: value for name, value in others.items() if value})
    arguments = [*command, *flags, *(["--", *entries] if entries else [])]
    return checked(process.run(arguments), allow_partial=allow_partial)


def _flags(options: Mapping[str, Any]) -> Iterator[str]:
    """After an equals sign, even a value that begins with a dash is no flag."""
    for name, value in options.items():
        flag = f"--{name.replace('_', '-')}"
        for each in value if isinstance(value, list) else [value]:
            yield flag if each is True else f"{flag}={each}"
