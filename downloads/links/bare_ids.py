"""Ids and handles that come without an address, and how to tell them from words."""

import re
from enum import Enum, auto

from downloads.links.addresses import HANDLE_CHARACTER, Kind, Link, Tab

VIDEO_ID = re.compile(r"[\w-]{11}", re.ASCII)

_CHANNEL_ID = re.compile(r"UC[\w-]{22}", re.ASCII)
_PLAYLIST_ID = re.compile(
    r"PL[0-9A-F]{16}|PL[\w-]{32}|(?:UU|UU[A-Z]{2}|FL)[\w-]{22}|OLAK5uy_[\w-]{33}", re.ASCII
)
_SHORT_PLAYLIST_ID = re.compile(r"PL[\w-]{11}", re.ASCII)
_TABS = "|".join(Tab.values)
_HANDLE = re.compile(rf"[@＠]((?!\.){HANDLE_CHARACTER}{{1,30}}?)(?:\.?|(/(?:{_TABS}))/?|/videos/?)")
# An id spells 64 bits, which leaves its last character only sixteen values.
_LAST_CHARACTERS = "AEIMQUYcgkosw048"
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
_WORD_OR_NUMBER = re.compile(r"(?i:(?=.*[aeiouy])..+)|TV|CSV|PDF|HD|[0-9]+")


class Shape(Enum):
    """What an eleven-character token looks like."""

    RANDOM = auto()  # kJ7x_Qp2LmA
    CODE = auto()  # Episode_101, INV-2024-01
    WORD = auto()  # Description, commentText, 13800138000


def as_link(argument: str) -> str:
    """In a list, a token such as commentText is a heading. As an argument, it is meant as an id."""
    is_mixed_case = not (argument[1:].islower() or argument.isupper() or argument.isdigit())
    return f"youtu.be/{argument}" if VIDEO_ID.fullmatch(argument) and is_mixed_case else argument


def shape_of(token: str) -> Shape:
    if not re.search("[A-Za-z]", token):
        return Shape.WORD
    if not (token.islower() or token.isupper() or _reads_as_words(token)):
        return Shape.RANDOM
    return Shape.CODE if re.search("[0-9]", token) else Shape.WORD


def could_be_video_id(token: str) -> bool:
    return bool(VIDEO_ID.fullmatch(token)) and token[-1] in _LAST_CHARACTERS and not token.isdigit()


def parse_playlist_or_channel(token: str) -> Link | None:
    if _CHANNEL_ID.fullmatch(token):
        return Link(Kind.CHANNEL, token)
    if _PLAYLIST_ID.fullmatch(token) or _is_short_playlist_id(token):
        return Link(Kind.PLAYLIST, token)
    handle = _HANDLE.fullmatch(token)
    return Link(Kind.HANDLE, handle[1] + (handle[2] or "")) if handle else None


def _is_short_playlist_id(token: str) -> bool:
    """PLATFORM_NAME and PL_report2024 are as long as one."""
    if not _SHORT_PLAYLIST_ID.fullmatch(token):
        return False
    return not (token.isupper() or _reads_as_words(token[2:]))


def _reads_as_words(token: str) -> bool:
    pieces = _PIECE.findall(re.sub("^[ie](?=[A-Z][a-z]{2})", "", token))  # iPhone, eBook
    return len(pieces) <= 3 and all(map(_WORD_OR_NUMBER.fullmatch, pieces))
