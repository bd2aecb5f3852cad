"""Find the YouTube links in whatever a person pastes."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import NamedTuple, TypeVar

from django.utils.translation import gettext as _

from downloads import limits
from downloads.links.addresses import ForeignAddressError, Kind, Link, LinkError, parse_address
from downloads.links.bare_ids import VIDEO_ID, could_be_video_id, parse_bare_list
from downloads.links.id_shapes import Shape, shape_of
from downloads.links.look_alikes import is_meant_for_youtube, look_alikes_in
from downloads.links.scanning import (
    addresses_in,
    clean,
    is_lone_address,
    is_numbered,
    lines_of,
    mentions_youtube_page,
    unwrap,
)

__all__ = ["Found", "Kind", "LeftOut", "Link", "LinkError", "find_links", "require_links"]

_ID_SEPARATOR = re.compile(r"[\s,;，；、]+")
_LONGEST_QUOTE = 200


class LeftOut(NamedTuple):
    text: str
    message: str


class ForeignLookAlike(LeftOut):
    """Another site's address with a video's id in it. It says nothing of the links around it."""


class Found(NamedTuple):
    links: list[Link]
    refused: list[LeftOut]


Finding = Link | LeftOut
Part = TypeVar("Part")  # A line of a text, or a row of a table.


def find_links(text: str) -> Found:
    """Return the links in first-seen order, each once, and what had to be refused."""
    return _sort_out(_distinct(scan_lines(lines_of(text))))


def require_links(text: str) -> Found:
    """Like find_links, but raise LinkError if there is no usable link or there are too many."""
    nothing = _("No YouTube link found. Paste the address of a video, playlist or channel.")
    return require(scan_text(text), if_nothing=nothing)


def require(findings: Iterable[Finding], *, if_nothing: str) -> Found:
    found = _sort_out(_within_limit(_distinct(findings)))
    if not found.links:
        raise LinkError(found.refused[0].message if found.refused else if_nothing)
    return found


def scan_text(text: str) -> Iterator[Finding]:
    check_opening(text, lines_of(text), scan_lines, cells_in=lambda _line: 1)
    return scan_lines(lines_of(text))


def check_opening(
    text: str,
    parts: Iterable[Part],
    scan: Callable[[Iterable[Part]], Iterable[Finding]],
    cells_in: Callable[[Part], int],
) -> None:
    """Refuse a long text with no YouTube address if it opens with no link, or with too many."""
    if mentions_youtube_page(text):
        return
    opening: list[Part] = []
    cells = 0
    for part in parts:
        if cells >= limits.CELLS_TO_FIRST_LINK:
            links = (found for found in scan(opening) if isinstance(found, Link))
            require(links, if_nothing=_no_early_link())
            return
        opening.append(part)
        cells += cells_in(part)


def _no_early_link() -> str:
    message = _(
        "This list has no YouTube address, and no id or @handle in its first %(limit)s cells or "
        "lines. Check that it is the right list, or keep only the links."
    )
    return message % {"limit": f"{limits.CELLS_TO_FIRST_LINK:,}"}


def scan_lines(lines: Iterable[str]) -> Iterator[Finding]:
    among_ids = False
    words: list[str] = []
    for line in map(clean, lines):
        token = unwrap(line)
        if ids := bare_video_ids(line):
            among_ids = True
            yield from (Link(Kind.VIDEO, video_id) for video_id in ids)
        elif could_be_video_id(token):
            words.append(token)
        elif link := parse_bare_list(token):
            yield link
        else:
            yield from scan_addresses(line)
            yield from refuse_foreign(line)
    # Now and then a real id reads like a word, and it must not vanish from a list of ids.
    yield from map(refuse_word, words if among_ids else ())


def scan_addresses(text: str) -> Iterator[Finding]:
    """Yield a link or a refusal for every YouTube address, and refuse what only looks like one."""
    read_up_to = 0
    for start, address in addresses_in(text):
        if finding := _read_address(address):
            yield from _refuse_look_alikes(text[read_up_to:start])
            yield finding
            read_up_to = start + len(address)
    yield from _refuse_look_alikes(text[read_up_to:])


def _read_address(address: str) -> Finding | None:
    try:
        return parse_address(address)
    except ForeignAddressError:
        return None
    except LinkError as error:
        return refuse(address, str(error))


def _refuse_look_alikes(text: str) -> Iterator[LeftOut]:
    for word in look_alikes_in(text):
        message = _("This is not a YouTube link, but looks like one. Check its spelling.")
        refusal = refuse(word, message)
        yield refusal if is_meant_for_youtube(word) else ForeignLookAlike(*refusal)


def refuse_foreign(line: str) -> Iterator[LeftOut]:
    """Yield a refusal if the line is one address, on another site."""
    if is_lone_address(line) and not any(scan_addresses(line)):
        yield refuse(unwrap(line), str(ForeignAddressError()))


def refuse_word(token: str) -> LeftOut:
    return refuse(token, _("This looks like a word. If it is a video id, give the whole link."))


def refuse(text: str, message: str) -> LeftOut:
    quote = text if len(text) <= _LONGEST_QUOTE else text[: _LONGEST_QUOTE - 1] + "…"
    return LeftOut(quote, message)


def bare_video_ids(line: str) -> list[str]:
    """Return the ids of a line that holds nothing else."""
    tokens = _ID_SEPARATOR.split(unwrap(line))
    if not all(map(VIDEO_ID.fullmatch, tokens)):
        return []
    # After a list's number, a code such as Episode_101 is the item's title.
    shapes = {Shape.RANDOM} if is_numbered(line) else {Shape.RANDOM, Shape.CODE}
    return tokens if shapes.issuperset(map(shape_of, tokens)) else []


def _distinct(findings: Iterable[Finding]) -> Iterator[Finding]:
    seen: set[Hashable] = set()
    for finding in findings:
        identity = _identity(finding)
        if identity not in seen:
            seen.add(identity)
            yield finding


def _identity(finding: Finding) -> Hashable:
    """Ids are case-sensitive, and names are not."""
    if isinstance(finding, Link) and finding.kind in {Kind.HANDLE, Kind.USERNAME}:
        return finding.kind, finding.value.casefold()
    return finding


def _within_limit(findings: Iterable[Finding]) -> Iterator[Finding]:
    count = 0
    for finding in findings:
        count += isinstance(finding, Link)
        check_link_count(count)
        yield finding


def check_link_count(count: int) -> None:
    if count > limits.LINKS_PER_SUBMISSION:
        message = _("There are more than %(limit)s links. Split them into smaller lists.")
        raise LinkError(message % {"limit": f"{limits.LINKS_PER_SUBMISSION:,}"})


def _sort_out(findings: Iterable[Finding]) -> Found:
    found = Found([], [])
    for finding in findings:
        if isinstance(finding, Link):
            found.links.append(finding)
        else:
            found.refused.append(finding)
    return found
