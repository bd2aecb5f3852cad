"""Ids and handles that come without an address."""

import re

from downloads.links.addresses import HANDLE_CHARACTER, Kind, Link
from downloads.links.id_shapes import reads_as_words

VIDEO_ID = re.compile(r"[\w-]{11}", re.ASCII)

_CHANNEL_ID = re.compile(r"UC[\w-]{22}", re.ASCII)
_PLAYLIST_ID = re.compile(
    r"PL[0-9A-F]{16}|PL[\w-]{32}|(?:UU|UU[A-Z]{2}|FL)[\w-]{22}|OLAK5uy_[\w-]{33}", re.ASCII
)
_SHORT_PLAYLIST_ID = re.compile(r"PL[\w-]{11}", re.ASCII)
_CAPITALS_OR_NUMBER = re.compile("^[A-Z]{8}|[0-9]{4}")
_HANDLE = re.compile(rf"[@＠]((?!\.){HANDLE_CHARACTER}{{1,30}}?)\.?")
# An id spells 64 bits, which leaves its last character only sixteen values.
_LAST_CHARACTERS = "AEIMQUYcgkosw048"


def could_be_video_id(token: str) -> bool:
    return bool(VIDEO_ID.fullmatch(token)) and token[-1] in _LAST_CHARACTERS and not token.isdigit()


def parse_bare_list(token: str) -> Link | None:
    """Return the playlist or channel that the whole token names, if any."""
    if _CHANNEL_ID.fullmatch(token):
        return Link(Kind.CHANNEL, token)
    if _PLAYLIST_ID.fullmatch(token) or _is_short_playlist_id(token):
        return Link(Kind.PLAYLIST, token)
    handle = _HANDLE.fullmatch(token)
    return Link(Kind.HANDLE, handle[1]) if handle else None


def _is_short_playlist_id(token: str) -> bool:
    """PLATFORM_NAME, PLAYSTATION5s and PL_report2024 are as long as one."""
    if not _SHORT_PLAYLIST_ID.fullmatch(token):
        return False
    return not (token.isupper() or _CAPITALS_OR_NUMBER.search(token) or reads_as_words(token[2:]))
