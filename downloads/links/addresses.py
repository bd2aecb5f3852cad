"""Where a web address begins and ends in a line, and what it points to on YouTube."""

import re
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple
from urllib.parse import parse_qsl, quote, quote_plus, unquote

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _

from downloads import limits
from downloads.links.refusals import LinkError, LinkRefusal


class Kind(StrEnum):
    VIDEO = "video"
    PLAYLIST = "playlist"
    CHANNEL = "channel"
    HANDLE = "handle"
    USERNAME = "username"
    SEARCH = "search"  # Its value is the query.


class Tab(TextChoices):
    """The tabs of a channel that are less than all of its videos."""

    SHORTS = "shorts", _("Shorts")
    STREAMS = "streams", _("Live streams")


class Link(NamedTuple):
    kind: Kind
    value: str  # A channel's may end in a tab, as its address does: name/shorts.

    @property
    def is_channel(self) -> bool:
        return self.kind in {Kind.CHANNEL, Kind.HANDLE, Kind.USERNAME}

    @property
    def name(self) -> str:
        """Return the id, the name or the query, without a tab."""
        return self.value.partition("/")[0] if self.is_channel else self.value

    @property
    def tab(self) -> Tab | None:
        tab = self.value.partition("/")[2]
        return Tab(tab) if tab and self.is_channel else None

    @property
    def is_whole_channel(self) -> bool:
        return self.is_channel and not self.tab

    @property
    def url(self) -> str:
        # A last dot would pass for a sentence's.
        if self.kind == Kind.SEARCH:
            rest = quote_plus(self.value).replace(".", "%2E")
        else:
            rest = quote(self.value) + "/" * self.value.endswith(".")
        return f"https://www.youtube.com/{_PATHS[self.kind]}{rest}"

    @property
    def identity(self) -> tuple[Kind, str]:
        """Ids are case-sensitive, and names are not."""
        is_name = self.kind in {Kind.HANDLE, Kind.USERNAME}
        return self.kind, self.value.casefold() if is_name else self.value


# Python's \w leaves out the vowel marks and accents that many scripts need.
HANDLE_CHARACTER = r"[\w.·\u0300-\u036f\u0900-\u0eff\u1000-\u109f\u1780-\u17ff-]"

_PATHS = {
    Kind.VIDEO: "watch?v=",
    Kind.PLAYLIST: "playlist?list=",
    Kind.CHANNEL: "channel/",
    Kind.HANDLE: "@",
    Kind.USERNAME: "user/",
    Kind.SEARCH: "results?search_query=",
}
_LABEL = "[a-z0-9][a-z0-9-]{0,62}+"
# Repeats are bounded or possessive, which keeps the search linear.
# Their groups are atomic: Python 3.11.2 loses its place when a plain one fails half-way.
_ADDRESS = re.compile(
    rf"""
    (?: https?:// | (?<![a-z0-9@])(?<![a-z0-9][.-]) )
    {_LABEL}(?>\.(?!https?://){_LABEL}){{1,8}}+ (?::[0-9]{{1,5}})?
    (?: /(?:@|c/|user/) (?P<name>(?>(?!https?://){HANDLE_CHARACTER}|%)++) )?
    (?: (?=[/?\#]|&v=)
        (?> &amp; | \#! | =https?:// | video_ids=[a-z0-9_,-]*+
          | (?:search_query=|/hashtag/) (?>(?!https?://)[^\s&\#?<>"()\[\],，。、；（）“”])*+
          | (?!https?://)[a-z0-9_.~:/?\#@&=%+-]
        )++
    )?
    """,
    re.IGNORECASE | re.VERBOSE,
)
_LATIN_BEFORE_CHINESE = re.compile("[A-Za-z0-9_.-]{3,}+(?=[\u4e00-\u9fff])")
_MORE_ADDRESS = re.compile(r"/[a-z]|\?\w+=", re.ASCII)

_PARTS = re.compile(
    r"(?:https?://)?(?P<host>[^/?#:]*)[^/?#]*(?P<path>[^?#]*)\??(?P<query>[^#]*)(?P<fragment>.*)",
    re.IGNORECASE,
)
_YOUTUBE_HOST = re.compile(r"(?:.*\.)?(?:youtube\.com|youtube-nocookie\.com|youtu\.be)")
_REDIRECT_HOST = re.compile(
    r"(?:www\.)?google\.(?:com?\.)?\w{2,3}|lm?\.facebook\.com|\w+\.safelinks\.protection\.outlook\.com"
)
_REDIRECT_PAGE = re.compile(
    r"(?:redirect|attribution_link|oembed|signin|accounts|verify_age|sorry|m|ml|url|l\.php)?"
)
_SIGN_IN_HOST = re.compile(r"(?:accounts|consent)\.(?:youtube|google)\.(?:com?\.)?\w{2,3}")
_REDIRECT_KEYS = ("continue", "next", "next_url", "url", "u", "q")
_MOST_REDIRECTS = 5
_VIDEO_PAGES = {"watch", "shorts", "live", "embed", "video", "v", "vi", "e"}
_ID = re.compile(r"[\w-]*", re.ASCII)
_NAME = re.compile(f"{HANDLE_CHARACTER}*")
_CHANNEL_PATH = re.compile(r"/++(?:@|(?:user|channel|c)/+)[^/?#&]*(?P<rest>.*)", re.IGNORECASE)
_TAB = re.compile(rf"/+({'|'.join(Tab.values)})(?![\w-])", re.IGNORECASE)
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
# A capital inside it tells such an id from a tab, such as /Memberships.
_UNMARKED_ID = re.compile(r"/(?=[\w-]{1,10}[A-Z])([\w-]{11})(?![\w-])", re.ASCII)
_ROUTE = re.compile(rf"{_PLAYER}|#[!/]|#v=", re.IGNORECASE)  # Any other fragment is an anchor.
_NO_TEXT = re.compile("[\0-\x1f\ud800-\udfff\ufffd]")  # As a query that is cut in a letter leaves.


class _Address(NamedTuple):
    host: str
    page: str
    item: str
    query: dict[str, str]
    tail: str  # The path after a channel's name, and a fragment that names a page.


def addresses_in(line: str) -> Iterator[tuple[int, str]]:
    """Yield each address with the place where it starts, unless none can lead to YouTube."""
    if "youtu" in line.lower():
        for match in _ADDRESS.finditer(line):
            yield match.start(), line[match.start() : _end_of(match)].rstrip(".:?,")


def _end_of(match: re.Match[str]) -> int:
    """A handle may mix scripts, so Chinese ends it only where the writer uses no spaces."""
    before = match.string[match.start() - 1] if match.start() else " "
    if match["name"] and not before.isascii():
        latin = _LATIN_BEFORE_CHINESE.match(match["name"])
        if latin and not _MORE_ADDRESS.match(match.string, match.end("name")):
            return match.start("name") + latin.end()
    return match.end()


def parse_address(text: str) -> list[Link]:
    """Return none for another site, and raise LinkError for a YouTube page that is of no use."""
    address = _follow_redirects(_split(text))
    if not _YOUTUBE_HOST.fullmatch(address.host):
        return []
    if "video_ids" in address.query:  # A playlist without a name, which lists its videos.
        return [_video(each) for each in address.query["video_ids"].split(",")]
    link = _video_or_playlist(address) or _channel(address) or _feed(address) or _search(address)
    if link is None:
        raise LinkError(_why_unusable(address))
    return [link]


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


def _follow_redirects(address: _Address) -> _Address:
    for _attempt in range(_MOST_REDIRECTS):
        target = next((address.query[key] for key in _REDIRECT_KEYS if key in address.query), "")
        if not (target and _is_redirect(address)):
            break
        inner = _split(address.host + target if target.startswith("/") else target)
        # Where the inner address was not encoded, its later parameters ended up in the outer one.
        spilled = {key: address.query[key] for key in ("v", "list") if key in address.query}
        address = inner._replace(query=spilled | inner.query)
    return address


def _is_redirect(address: _Address) -> bool:
    known = _YOUTUBE_HOST.fullmatch(address.host) or _REDIRECT_HOST.fullmatch(address.host)
    is_sign_in = _SIGN_IN_HOST.fullmatch(address.host)
    return bool(is_sign_in or (known and _REDIRECT_PAGE.fullmatch(address.page)))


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
    found = keyed + _MARKED_ID.findall(address.tail) + _UNMARKED_ID.findall(address.tail)
    return next(iter(found), None)


def _video(text: str) -> Link:
    video_id = _leading(_ID, text)
    if len(video_id) < 11:
        raise LinkError(LinkRefusal.SHORT_VIDEO_ID)
    if len(video_id) > 11:
        raise LinkError(LinkRefusal.LONG_VIDEO_ID)
    return Link(Kind.VIDEO, video_id)


def _playlist(text: str) -> Link:
    playlist_id = _leading(_ID, text)
    if playlist_id in {"WL", "LL", "LM", "HL"}:
        raise LinkError(LinkRefusal.PRIVATE_LIST)
    if playlist_id.startswith("RD") and not playlist_id.startswith("RDCLAK"):
        raise LinkError(LinkRefusal.MIX)
    if not 12 <= len(playlist_id) <= 64:
        raise LinkError(LinkRefusal.BAD_PLAYLIST_ID)
    return Link(Kind.PLAYLIST, playlist_id)


def _channel(address: _Address) -> Link | None:
    if "lb" in address.query:  # One of the channel's posts.
        return None
    if address.page.startswith("@"):
        link = _named(Kind.HANDLE, address.page[1:], is_closed=address.tail.startswith("/"))
    elif address.page == "user":
        link = _named(Kind.USERNAME, address.item)
    elif address.page == "channel":
        link = _channel_by_id(address.item)
    else:
        return None
    tab = _TAB.match(address.tail)
    return link._replace(value=f"{link.value}/{tab[1].lower()}") if tab else link


def _feed(address: _Address) -> Link | None:
    """Read the kind of address that a feed reader's list holds."""
    query = address.query if address.page == "feeds" else {}
    if "channel_id" in query:
        return _channel_by_id(query["channel_id"])
    if "playlist_id" in query:
        return _playlist(query["playlist_id"])
    return _named(Kind.USERNAME, query["user"]) if "user" in query else None


def _search(address: _Address) -> Link | None:
    if address.page == "hashtag":
        query = address.item and f"#{address.item}"
    elif address.page == "results":
        query = address.query.get("search_query") or address.query.get("q", "")
    else:
        return None
    link = search_for(query)
    if not (0 < len(link.value) <= limits.QUERY_CHARACTERS) or _NO_TEXT.search(link.value):
        raise LinkError(LinkRefusal.SEARCH_PAGE)
    return link


def search_for(query: str) -> Link:
    return Link(Kind.SEARCH, " ".join(query.split()))


def _channel_by_id(text: str) -> Link:
    channel_id = _leading(_ID, text)
    if len(channel_id) != 24 or not channel_id.startswith("UC"):
        raise LinkError(LinkRefusal.BAD_CHANNEL_ID)
    return Link(Kind.CHANNEL, channel_id)


def _named(kind: Kind, text: str, *, is_closed: bool = False) -> Link:
    """A last dot ends the sentence, unless the address goes on after it."""
    name = _leading(_NAME, text).rstrip("" if is_closed else ".")
    if not 1 <= len(name) <= 60:
        raise LinkError(LinkRefusal.BAD_CHANNEL_NAME)
    return Link(kind, name)


def _leading(pattern: re.Pattern[str], text: str) -> str:
    match = pattern.match(text)
    return match[0] if match else ""


def _why_unusable(address: _Address) -> LinkRefusal:
    if address.page == "clip":
        return LinkRefusal.CLIP
    if address.page == "post" or "lb" in address.query:
        return LinkRefusal.COMMUNITY_POST
    if address.page == "c":
        return LinkRefusal.CUSTOM_URL
    return LinkRefusal.OTHER_PAGE
