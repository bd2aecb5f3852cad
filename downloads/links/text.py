"""Read free text line by line: bare ids, addresses, and what only looks like a video's link."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from enum import Enum, auto
from itertools import pairwise
from unicodedata import normalize
from urllib.parse import unquote

from downloads import limits
from downloads.links.addresses import HANDLE_CHARACTER, Kind, Link, Tab, addresses_in, parse_address
from downloads.links.meter import CHARACTERS_PER_STEP, Meter, Steps, check_row_length
from downloads.links.refusals import LeftOut, LinkError, LinkRefusal, leave_out

Finding = Link | LeftOut

_LINE = re.compile("[^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+")
_INVISIBLE = re.compile("[\u00ad\u061c\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe0f\ufeff\ufffc]")
# A part of an address, a handle, an error or an id, or what `clean` would drop from one.
_MAY_MATTER = re.compile(
    r"[@＠#/／=＝%\\\xad\u061c\u200b-\u206f\ufe0f\ufeff\ufffc]|(?a:[\w-]{11})"
    r"|(?i:youtu|www\.)"
)
_ESCAPE = re.compile(r"\\(?=[_&=.:/?#!@-])")  # as Markdown, shells and JSON write them
_LIST_NUMBER = re.compile(r"[(（]?[0-9]{1,4}(?:[)）、．]|\.(?=\s|https?:|www\.))")
_LIST_MARK = re.compile(rf"\A(?:- |{_LIST_NUMBER.pattern})")
_WRAPPING = " \t\u00a0\u3000\"'`*<>()[]“”‘’「」《》（）【】,;.!，；。！、•"
_ID_SEPARATOR = re.compile(r"[\s,;，；、]+")
# The group is atomic, because Python 3.11.2 loses its place when a plain one fails half-way.
_IDS = re.compile(rf"(?a:[\w-]{{11}})(?>{_ID_SEPARATOR.pattern}(?a:[\w-]{{11}}))*+")
_PLAINLY_AN_ADDRESS = re.compile(r"https?://|www\.|[^/]*\.[a-z]{2,}/", re.IGNORECASE)
_PART_OF_AN_ADDRESS = re.compile(r":/|www\.|\w[.,]\w+/|[?&]\w+=|youtu\w*\.\w", re.IGNORECASE)

# Chinese, which needs no spaces around a link, ends a word too.
_LONG_WORD = re.compile(r"""[^\s"'<>()\[\]|，；、（）\u3040-\u30ff\u4e00-\u9fff]{12,}""")
# A place for an id, plain, percent-encoded or in other letters. Most words have none.
_MAY_NAME_A_VIDEO = re.compile(
    r"[/=%／＝](?:(?<![/=])|(?<=[vV]=)|[\w-]{11}(?![\w-])|[\w-]{0,10}+[^\0-\x7f])", re.ASCII
)
_UP_TO_PATH = re.compile(r"\A(?:[^/]*//)?[^/?]*")
_WATCH_PAGE = re.compile(r"watch\W{1,3}v=", re.IGNORECASE)
_ID = r"([\w-]{11})(?![\w-])"
_ID_AFTER_HOST = re.compile(f"/{_ID}", re.ASCII)
_MARKED_ID = re.compile(
    rf"(?:[?&]v=|/(?:watch|shorts|live|embed|video|v)/|youtu[\w.]{{0,12}}/){_ID}",
    re.ASCII | re.IGNORECASE,
)
_LEAST_LIKENESS = 0.8  # youtoo.be reaches it, and rutube.ru does not.
_LIKELY_LENGTHS = range(5, 11)  # No shorter or longer name can reach it.
_LONGEST_HOST = 253
_PIECE = 100
_DECODED_AT_MOST = 6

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
_WORD_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
_WORD_OR_NUMBER = re.compile(r"(?i:(?=.*[aeiouy])..+)|TV|CSV|PDF|HD|[0-9]+")


def scan_text(text: str, meter: Meter) -> Iterator[Finding]:
    among_ids = False
    words: list[str] = []
    for cleaned in map(clean, _lines_of(text, meter)):
        line = cleaned.removeprefix("youtube ")  # yt-dlp's archive has it before each id.
        token = trim(line)
        if ids := bare_video_ids(line, meter):
            among_ids = True
            yield from (Link(Kind.VIDEO, video_id) for video_id in ids)
        elif could_be_video_id(token):
            meter.spend(Steps.LEFT_OUT)
            words.append(token)
        elif link := parse_playlist_or_channel(token):
            yield link
        elif findings := list(scan_addresses(line, meter)):
            yield from findings
        elif is_lone_address(token):
            meter.spend(Steps.LEFT_OUT)
            yield leave_out(token, LinkRefusal.NOT_YOUTUBE)
    if among_ids:  # Now and then a real id reads like a word, and it must not vanish.
        yield from (leave_out(word, LinkRefusal.WORD_OR_ID) for word in words)


def _lines_of(text: str, meter: Meter) -> Iterator[str]:
    for line in _LINE.finditer(text):
        meter.count_row()
        check_row_length(line.end() - line.start())
        if is_worth_reading(line[0], meter):
            meter.count_text(len(line[0]))
            yield line[0]


def is_worth_reading(text: str, meter: Meter) -> bool:
    """This quick test spares most lines and cells of a large list the full reading."""
    found = _MAY_MATTER.search(text)
    meter.spend(Steps.WORD + (found.start() if found else len(text)) // CHARACTERS_PER_STEP)
    return bool(found)


def clean(text: str) -> str:
    """Drop what copying from a chat, a document or a terminal leaves inside a link."""
    return _ESCAPE.sub("", _INVISIBLE.sub("", text))


def trim(line: str) -> str:
    """Drop a bullet or a list's number, and the quotes, brackets and punctuation around a line."""
    return _LIST_MARK.sub("", line.strip()).strip(_WRAPPING)


def bare_video_ids(line: str, meter: Meter) -> list[str]:
    """Return the ids of a line that holds nothing else."""
    if not _IDS.fullmatch(ids := trim(line)):
        return []
    tokens = _ID_SEPARATOR.split(ids)
    meter.spend(Steps.ID * len(tokens))
    # After a list's number, a code such as Episode_101 is the item's title.
    shapes = {Shape.RANDOM} if _LIST_NUMBER.match(line.lstrip()) else {Shape.RANDOM, Shape.CODE}
    return tokens if shapes.issuperset(map(shape_of, tokens)) else []


def is_lone_address(token: str) -> bool:
    """A file name or a price does not count as an address."""
    return bool(_PLAINLY_AN_ADDRESS.match(token)) and len(token.split(maxsplit=1)) == 1


def scan_addresses(text: str, meter: Meter) -> Iterator[Finding]:
    """Yield a finding for every YouTube address, and for every look-alike between them."""
    read_up_to = 0
    for start, address in addresses_in(text):
        if findings := _read_address(address, meter):
            yield from _look_alikes(text[read_up_to:start], meter)
            yield from findings
            read_up_to = start + len(address)
    yield from _look_alikes(text[read_up_to:], meter)


def _read_address(address: str, meter: Meter) -> Sequence[Finding]:
    meter.spend(Steps.ROW)
    if "youtu" not in address.lower():
        return []
    # A redirect's parts are decoded once more for the address inside it.
    parts = sum(map(address.count, "%&/,")) * min(1 + address.count("?"), _DECODED_AT_MOST)
    meter.spend(Steps.ADDRESS + Steps.WORD * parts // 2 + len(address) // 10)
    try:
        return parse_address(address)
    except LinkError as error:
        meter.spend(3 * Steps.LEFT_OUT)
        return [leave_out(address, LinkRefusal(error.code))]


def _look_alikes(text: str, meter: Meter) -> Iterator[LeftOut]:
    words = _LONG_WORD.findall(text) if _MAY_NAME_A_VIDEO.search(text) else []
    meter.spend(Steps.WORD * len(words))
    for word in filter(_MAY_NAME_A_VIDEO.search, words):
        meter.spend(Steps.TEXT + Steps.WORD * word.count("%"))
        if refusal := _judge_look_alike(_in_plain_letters(unquote(word), meter), meter):
            meter.spend(Steps.LEFT_OUT)
            yield leave_out(trim(word), refusal)


def _in_plain_letters(word: str, meter: Meter) -> str:
    """Undo the full-width letters of a Chinese or Japanese keyboard.

    It goes piece by piece, since NFKC can make a text 18 times as long, and takes quadratic time.
    """
    pieces = []
    for start in range(0, len(word), _PIECE):
        pieces.append(normalize("NFKC", word[start : start + _PIECE]))
        meter.spend(len(pieces[-1]) // (5 if pieces[-1].isascii() else 2))
    return "".join(pieces)


def _judge_look_alike(word: str, meter: Meter) -> LinkRefusal | None:
    rest = _UP_TO_PATH.sub("", word)
    host = word.removesuffix(rest)[-_LONGEST_HOST:].lower()
    ids = _MARKED_ID.findall(word)
    meter.spend(Steps.ID * len(ids))
    if _names_a_video(rest, ids) and _resembles_youtube(host, meter):
        return LinkRefusal.MISTYPED_HOST
    # Other sites have such paths too, so there only the id itself can tell.
    if any(could_be_video_id(token) and shape_of(token) == Shape.RANDOM for token in ids):
        return LinkRefusal.NOT_YOUTUBE
    return None


def _names_a_video(after_host: str, marked_ids: list[str]) -> bool:
    first = _ID_AFTER_HOST.match(after_host)
    ids = [*marked_ids, first[1]] if first else marked_ids
    return bool(_WATCH_PAGE.search(after_host)) or any(shape_of(id_) != Shape.WORD for id_ in ids)


def _resembles_youtube(host: str, meter: Meter) -> bool:
    labels = re.findall(r"\w+", host)
    names = [*labels, *map("".join, pairwise(labels))]  # youtu.be spells the name with two.
    names = [name for name in names if len(name) in _LIKELY_LENGTHS]
    meter.spend(Steps.ADDRESS * len(names) + Steps.WORD * len(labels))
    return any(SequenceMatcher(None, name, "youtube").ratio() >= _LEAST_LIKENESS for name in names)


class Shape(Enum):
    """What an eleven-character token looks like."""

    RANDOM = auto()  # kJ7x_Qp2LmA
    CODE = auto()  # Episode_101, INV-2024-01
    WORD = auto()  # Description, commentText, 13800138000


def as_link(argument: str) -> str:
    """In a list, a token such as commentText is a heading. As an argument, it is meant as an id."""
    is_mixed_case = not (argument[1:].islower() or argument.isupper() or argument.isdigit())
    return f"youtu.be/{argument}" if VIDEO_ID.fullmatch(argument) and is_mixed_case else argument


def as_words(text: str) -> str:
    """Return a text without links as a query to offer, or "" if it may be a mistyped link."""
    query = " ".join(clean(text).split())
    is_one_line = len(text.strip().splitlines()) == 1 and len(query) <= limits.QUERY_CHARACTERS
    return query if is_one_line and not _PART_OF_AN_ADDRESS.search(normalize("NFKC", query)) else ""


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
    pieces = _WORD_PART.findall(re.sub("^[ie](?=[A-Z][a-z]{2})", "", token))  # iPhone, eBook
    return len(pieces) <= 3 and all(map(_WORD_OR_NUMBER.fullmatch, pieces))
