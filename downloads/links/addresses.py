"""What one web address points to on YouTube."""

import re
from enum import StrEnum
from itertools import filterfalse
from typing import NamedTuple
from urllib.parse import parse_qsl, quote, unquote

from django.utils.translation import gettext as _

from downloads.links.id_shapes import Shape, shape_of


class Kind(StrEnum):
    VIDEO = "video"
    PLAYLIST = "playlist"
    CHANNEL = "channel"
    HANDLE = "handle"
    USERNAME = "username"


class Link(NamedTuple):
    kind: Kind
    value: str

    @property
    def url(self) -> str:
        return f"https://www.youtube.com/{_PATHS[self.kind]}{quote(self.value)}"


class LinkError(ValueError):
    """Input that cannot be used. Its text is one translated line, with the cause and the cure."""


class ForeignAddressError(LinkError):
    """An address on another site."""

    def __str__(self) -> str:
        return _("This is not a YouTube link. Paste the address of a video, playlist or channel.")


# Python's \w leaves out the vowel marks and accents that many scripts need.
HANDLE_CHARACTER = r"[\w.·\u0300-\u036f\u0900-\u0eff\u1000-\u109f\u1780-\u17ff-]"

_PATHS = {
    Kind.VIDEO: "watch?v=",
    Kind.PLAYLIST: "playlist?list=",
    Kind.CHANNEL: "channel/",
    Kind.HANDLE: "@",
    Kind.USERNAME: "user/",
}
_PARTS = re.compile(
    r"(?:https?://)?(?:[^/?#@]*@)?(?P<host>[^/?#:]*)[^/?#]*(?P<path>[^?#]*)\??(?P<query>[^#]*)"
    r"(?P<fragment>.*)",
    re.IGNORECASE,
)
_YOUTUBE_HOST = re.compile(r"(?:.*\.)?(?:youtube\.com|youtube-nocookie\.com|youtu\.be)")
_WRAPPER_HOST = re.compile(
    r"(?:www\.)?google\.com(?:\.\w\w)?|lm?\.facebook\.com|\w+\.safelinks\.protection\.outlook\.com"
)
_WRAPPER_PAGES = {"redirect", "attribution_link", "oembed", "signin", "m", "ml", "url", "l.php", ""}
_WRAPPER_KEYS = ("continue", "next", "url", "u", "q")
_MOST_WRAPPERS = 5
_VIDEO_PAGES = {"watch", "shorts", "live", "embed", "video", "v", "vi", "e"}
_ID = re.compile(r"[\w-]*", re.ASCII)
_NAME = re.compile(f"{HANDLE_CHARACTER}*")
_CHANNEL_PATH = re.compile(
    r"(?<!/)/++(?:@|(?:user|channel|c)/+)[^/?#&]*(?P<rest>.*)", re.IGNORECASE
)
_VIDEO_KEYS = ("v", "vi", "video", "video_id")
_PLAYER = r"\#p(?:lay)?/"  # On the old channel page.
_MARKED_ID = re.compile(
    rf"""
    (?: [?&\#!](?:{"|".join(_VIDEO_KEYS)})=
      | (?:\A|\#!?)/+(?:{"|".join(sorted(_VIDEO_PAGES))})/
      | {_PLAYER}(?:[^/]*+/){{1,3}}[0-9]{{1,4}}/
    ) ([\w-]+)
    """,
    re.ASCII | re.IGNORECASE | re.VERBOSE,
)
_ROUTE = re.compile(rf"{_PLAYER}|#[!/]|#v=", re.IGNORECASE)  # Any other fragment is an anchor.
_UNMARKED_ID = re.compile(r"/([\w-]{11})(?![\w-])", re.ASCII)
_SHORT_WORD_OR_NUMBER = re.compile("[a-z]{0,10}|[0-9]{1,10}")


class _Address(NamedTuple):
    host: str
    page: str
    item: str
    query: dict[str, str]
    tail: str  # The path after a channel's name, and a fragment that names a page.


def parse_address(text: str) -> Link:
    """Return what the address points to, or raise LinkError."""
    address = _unwrap(_split(text))
    if not _YOUTUBE_HOST.fullmatch(address.host):
        raise ForeignAddressError
    link = _video_or_playlist(address) or _channel(address)
    if link is None:
        raise LinkError(_why_unusable(address))
    return link


def is_channel_address(text: str) -> bool:
    """Whether the text, usable or not, leads to a channel and to no video under it."""
    channel = _CHANNEL_PATH.search(text)
    return channel is not None and not _inner_video_id(_split(channel[0]))


def _split(text: str) -> _Address:
    parts = _PARTS.match(text.replace("&amp;", "&"))
    assert parts  # Every part is optional.
    path = unquote(parts["path"])
    page, item, *_rest = [*filter(None, path.split("/")), "", ""]
    page = page if page.startswith("@") or _is_short(parts["host"]) else page.lower()
    channel = _CHANNEL_PATH.match(path)
    route = parts["fragment"] if _ROUTE.match(parts["fragment"]) else ""
    tail = (channel["rest"] if channel else "") + route
    return _Address(parts["host"].lower(), page, item, dict(parse_qsl(parts["query"])), tail)


def _is_short(host: str) -> bool:
    return host.lower().endswith("youtu.be")


def _unwrap(address: _Address) -> _Address:
    for _attempt in range(_MOST_WRAPPERS):
        target = next((address.query[key] for key in _WRAPPER_KEYS if key in address.query), "")
        if not (target and _is_wrapper(address)):
            break
        address = _split(address.host + target if target.startswith("/") else target)
    return address


def _is_wrapper(address: _Address) -> bool:
    known = _YOUTUBE_HOST.fullmatch(address.host) or _WRAPPER_HOST.fullmatch(address.host)
    return bool(known) and address.page in _WRAPPER_PAGES


def _video_or_playlist(address: _Address) -> Link | None:
    host, page, item, query, _tail = address
    if "v" in query:
        return _video(query["v"])
    if _is_short(host) and page:
        return _video(page)
    # These two embed pages happen to be eleven characters long.
    if page in _VIDEO_PAGES and item not in {"", "videoseries", "live_stream"}:
        return _video(item)
    if video_id := _inner_video_id(address):
        return _video(video_id)
    if "list" in query:
        return _playlist(query["list"])
    if page == "playlist":
        return _playlist(item)
    return _video("") if page in _VIDEO_PAGES else None


def _inner_video_id(address: _Address) -> str | None:
    """Return the id, whole or damaged, that the address of a channel or another page holds."""
    keyed = [value for key, value in address.query.items() if key.lower() in _VIDEO_KEYS]
    marked = _MARKED_ID.findall(address.tail)
    # Nothing but its shape tells such an id from a tab, such as /Memberships.
    unmarked = [id_ for id_ in _UNMARKED_ID.findall(address.tail) if shape_of(id_) == Shape.RANDOM]
    return next(filterfalse(_SHORT_WORD_OR_NUMBER.fullmatch, keyed + marked + unmarked), None)


def _video(text: str) -> Link:
    video_id = _leading(_ID, text)
    if len(video_id) < 11:
        raise LinkError(_("The video id is missing or cut short. Copy the whole link again."))
    if len(video_id) > 11:
        raise LinkError(_("The video id is too long. Put a space after the link or copy it again."))
    return Link(Kind.VIDEO, video_id)


def _playlist(text: str) -> Link:
    playlist_id = _leading(_ID, text)
    if playlist_id in {"WL", "LL", "LM", "HL"}:
        raise LinkError(_("This is a private list. Put its videos in a public playlist first."))
    if playlist_id.startswith("RD") and not playlist_id.startswith("RDCLAK"):
        raise LinkError(_("This is a Mix, which differs for each viewer. Paste its videos."))
    if not 12 <= len(playlist_id) <= 64:
        raise LinkError(_("The playlist id is cut short or damaged. Copy the whole link again."))
    return Link(Kind.PLAYLIST, playlist_id)


def _channel(address: _Address) -> Link | None:
    if "lb" in address.query:  # One of the channel's posts.
        return None
    if address.page.startswith("@"):
        return _named(Kind.HANDLE, address.page[1:])
    if address.page == "user":
        return _named(Kind.USERNAME, address.item)
    if address.page != "channel":
        return None
    channel_id = _leading(_ID, address.item)
    if len(channel_id) != 24 or not channel_id.startswith("UC"):
        raise LinkError(_("The channel id is cut short or damaged. Copy the whole link again."))
    return Link(Kind.CHANNEL, channel_id)


def _named(kind: Kind, text: str) -> Link:
    name = _leading(_NAME, text).rstrip(".")
    if not 1 <= len(name) <= 60:
        raise LinkError(_("The channel's name is missing or damaged. Copy the whole link again."))
    return Link(kind, name)


def _leading(pattern: re.Pattern[str], text: str) -> str:
    match = pattern.match(text)
    return match[0] if match else ""


def _why_unusable(address: _Address) -> str:
    if address.page == "clip":
        return _("This is a clip. Paste the link of the video itself.")
    if address.page == "post" or "lb" in address.query:
        return _("This is a community post, which YouTube's API does not offer. Paste a video.")
    if address.page in {"results", "hashtag"}:
        return _("This is a search page. Open a video from it and paste that link.")
    if address.page == "c":
        return _("YouTube's API cannot look up this kind of address. Paste the channel's @handle.")
    return _("This YouTube page cannot be used. Paste a video, a playlist or a channel's @handle.")
