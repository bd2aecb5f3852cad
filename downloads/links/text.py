"""Read free text line by line: bare ids, addresses, and what only looks like a video's link."""

import re
from collections.abc import Callable, Iterable, Iterator
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import pairwise
from typing import TypeVar
from unicodedata import normalize
from urllib.parse import unquote

from downloads import limits
from downloads.links.addresses import Kind, Link, addresses_in, parse_address
from downloads.links.bare_ids import (
    VIDEO_ID,
    Shape,
    could_be_video_id,
    parse_playlist_or_channel,
    shape_of,
)
from downloads.links.refusals import LeftOut, LinkError, LinkRefusal, check_link_count, leave_out

Finding = Link | LeftOut
Part = TypeVar("Part")  # A line of a text, or a row of a table.

_LINE = re.compile("[^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+")
_INVISIBLE = re.compile("[\u00ad\u061c\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe0f\ufeff\ufffc]")
_ESCAPE = re.compile(r"\\(?=[_&=.:/?#!@-])")  # as Markdown, shells and JSON write them
_LIST_NUMBER = re.compile(r"[(（]?[0-9]{1,4}(?:[)）、．]|\.(?=\s|https?:|www\.))")
_LIST_MARK = re.compile(rf"\A(?:- |{_LIST_NUMBER.pattern})")
_WRAPPING = " \t\u00a0\u3000\"'`*<>()[]“”‘’「」《》（）【】,;.!，；。！、•"
_ID_SEPARATOR = re.compile(r"[\s,;，；、]+")
_PLAINLY_AN_ADDRESS = re.compile(r"https?://|www\.|[^/]*\.[a-z]{2,}/", re.IGNORECASE)
# A host like YouTube's and the start of a page, plain or percent-encoded inside a redirect.
_YOUTUBE_PAGE = re.compile(r"youtu[\w-]{0,11}+[.%]\w{1,9}+[/?#!%:]{1,9}+[\w@]", re.IGNORECASE)

# Chinese, which needs no spaces around a link, ends a word too.
_LONG_WORD = re.compile(r"""[^\s"'<>()\[\]|，；、（）\u3040-\u30ff\u4e00-\u9fff]{12,}""")
_UP_TO_PATH = re.compile(r"\A(?:[^/]*//)?[^/?]*")
_WATCH_PAGE = re.compile(r"watch\W{1,3}v=", re.IGNORECASE)
_ID = r"([\w-]{11})(?![\w-])"
_ID_AFTER_HOST = re.compile(f"/{_ID}", re.ASCII)
_MARKED_ID = re.compile(
    rf"(?:[?&]v=|/(?:watch|shorts|live|embed|video|v)/|youtu[\w.]{{0,12}}/){_ID}",
    re.ASCII | re.IGNORECASE,
)
_LEAST_LIKENESS = 0.8  # youtoo.be reaches it, and rutube.ru does not.
_LONGEST_HOST = 253


def scan_text(text: str) -> Iterator[Finding]:
    check_opening(text, lines_of(text), scan_lines, cells_in=lambda _line: 1)
    return scan_lines(lines_of(text))


def lines_of(text: str) -> Iterator[str]:
    """One at a time, as a list of millions of short lines takes hundreds of megabytes."""
    return (match[0] for match in _LINE.finditer(text))


def scan_lines(lines: Iterable[str]) -> Iterator[Finding]:
    among_ids = False
    words: list[str] = []
    for line in map(clean, lines):
        token = trim(line)
        if ids := bare_video_ids(line):
            among_ids = True
            yield from (Link(Kind.VIDEO, video_id) for video_id in ids)
        elif could_be_video_id(token):
            words.append(token)
        elif link := parse_playlist_or_channel(token):
            yield link
        elif findings := list(scan_addresses(line)):
            yield from findings
        elif is_lone_address(token):
            yield leave_out(token, LinkRefusal.NOT_YOUTUBE)
    if among_ids:  # Now and then a real id reads like a word, and it must not vanish.
        yield from (leave_out(word, LinkRefusal.WORD_OR_ID) for word in words)


def clean(text: str) -> str:
    """Drop what copying from a chat, a document or a terminal leaves inside a link."""
    return _ESCAPE.sub("", _INVISIBLE.sub("", text))


def trim(line: str) -> str:
    """Drop a bullet or a list's number, and the quotes, brackets and punctuation around a line."""
    return _LIST_MARK.sub("", line.strip()).strip(_WRAPPING)


def bare_video_ids(line: str) -> list[str]:
    """Return the ids of a line that holds nothing else."""
    tokens = _ID_SEPARATOR.split(trim(line))
    if not all(map(VIDEO_ID.fullmatch, tokens)):
        return []
    # After a list's number, a code such as Episode_101 is the item's title.
    shapes = {Shape.RANDOM} if _LIST_NUMBER.match(line.lstrip()) else {Shape.RANDOM, Shape.CODE}
    return tokens if shapes.issuperset(map(shape_of, tokens)) else []


def is_lone_address(token: str) -> bool:
    """A file name or a price is not one."""
    return bool(_PLAINLY_AN_ADDRESS.match(token)) and len(token.split(maxsplit=1)) == 1


def scan_addresses(text: str) -> Iterator[Finding]:
    """Yield a finding for every YouTube address, and for every look-alike between them."""
    read_up_to = 0
    for start, address in addresses_in(text):
        if finding := _read_address(address):
            yield from _look_alikes(text[read_up_to:start])
            yield finding
            read_up_to = start + len(address)
    yield from _look_alikes(text[read_up_to:])


def _read_address(address: str) -> Finding | None:
    try:
        return parse_address(address)
    except LinkError as error:
        return leave_out(address, LinkRefusal(error.code))


def _look_alikes(text: str) -> Iterator[LeftOut]:
    for word in _LONG_WORD.findall(text):
        # NFKC undoes the full-width letters of a Chinese or Japanese keyboard.
        if refusal := _judge_look_alike(normalize("NFKC", unquote(word))):
            yield leave_out(trim(word), refusal)


def _judge_look_alike(word: str) -> LinkRefusal | None:
    rest = _UP_TO_PATH.sub("", word)
    host = word.removesuffix(rest)[-_LONGEST_HOST:].lower()
    ids = _MARKED_ID.findall(word)
    if _names_a_video(rest, ids) and _resembles_youtube(host):
        return LinkRefusal.MISTYPED_HOST
    # Other sites have such paths too, so there only the id itself can tell.
    if any(could_be_video_id(token) and shape_of(token) == Shape.RANDOM for token in ids):
        return LinkRefusal.NOT_YOUTUBE
    return None


def _names_a_video(after_host: str, marked_ids: list[str]) -> bool:
    first = _ID_AFTER_HOST.match(after_host)
    ids = [*marked_ids, first[1]] if first else marked_ids
    return bool(_WATCH_PAGE.search(after_host)) or any(shape_of(id_) != Shape.WORD for id_ in ids)


@lru_cache(maxsize=1_000)
def _resembles_youtube(host: str) -> bool:
    labels = re.findall(r"\w+", host)
    names = [*labels, *map("".join, pairwise(labels))]  # youtu.be spells the name with two.
    return any(SequenceMatcher(None, name, "youtube").ratio() >= _LEAST_LIKENESS for name in names)


def check_opening(
    text: str,
    parts: Iterable[Part],
    scan: Callable[[Iterable[Part]], Iterable[Finding]],
    cells_in: Callable[[Part], int],
) -> None:
    """Refuse a long text with no YouTube address if it opens with no link, or with too many."""
    if _YOUTUBE_PAGE.search(clean(text)):
        return
    opening: list[Part] = []
    cells = 0
    for part in parts:
        if cells >= limits.CELLS_TO_FIRST_LINK:
            _require_early_links(scan(opening))
            return
        opening.append(part)
        cells += cells_in(part)


def _require_early_links(findings: Iterable[Finding]) -> None:
    links = {found.identity for found in findings if isinstance(found, Link)}
    if not links:
        raise LinkError(LinkRefusal.NO_EARLY_LINK, limit=f"{limits.CELLS_TO_FIRST_LINK:,}")
    check_link_count(len(links))
