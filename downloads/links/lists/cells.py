"""What one cell of a table holds, whichever column it is in."""

import re
from enum import Enum, auto
from typing import NamedTuple

from downloads.links.addresses import Kind, Link
from downloads.links.bare_ids import (
    VIDEO_ID,
    Shape,
    could_be_video_id,
    parse_playlist_or_channel,
    shape_of,
)
from downloads.links.lists.headings import Form, Heading
from downloads.links.meter import Meter, Steps
from downloads.links.refusals import LinkRefusal, leave_out
from downloads.links.text import (
    Finding,
    bare_video_ids,
    clean,
    is_lone_address,
    is_worth_reading,
    scan_addresses,
    trim,
)

_EXCEL_ERRORS = {"#NAME?", "#VALUE!", "#REF!"}
# Excel takes an id that starts with a hyphen for a formula, and ="…" is how people prevent it.
_MANGLED_ID = re.compile(r'=[+@]?(-[\w-]{10})|="([\w-]+)"', re.ASCII)
_CELL_NAME = re.compile(r"[A-Z]{1,3}[0-9]+")


class Content(Enum):
    """In the order in which a column of them is preferred."""

    VIDEO_ADDRESS = auto()
    VIDEO_ID = auto()
    PLAYLIST = auto()
    CHANNEL = auto()
    TEXT_WITH_LINKS = auto()
    HANDLE = auto()  # Without an address, it may be anybody's name on any site.
    OTHER_ADDRESS = auto()
    OTHER = auto()

    @property
    def kind(self) -> Kind | None:
        return _KINDS.get(self)


_KINDS = {
    Content.VIDEO_ADDRESS: Kind.VIDEO,
    Content.VIDEO_ID: Kind.VIDEO,
    Content.PLAYLIST: Kind.PLAYLIST,
    Content.CHANNEL: Kind.CHANNEL,
    Content.HANDLE: Kind.CHANNEL,
}
_BY_KIND_OR_REFUSAL: dict[str, Content] = {
    Kind.PLAYLIST: Content.PLAYLIST,
    LinkRefusal.BAD_PLAYLIST_ID: Content.PLAYLIST,
    Kind.CHANNEL: Content.CHANNEL,
    Kind.HANDLE: Content.CHANNEL,
    Kind.USERNAME: Content.CHANNEL,
    LinkRefusal.CUSTOM_URL: Content.CHANNEL,
    LinkRefusal.BAD_CHANNEL_ID: Content.CHANNEL,
    LinkRefusal.BAD_CHANNEL_NAME: Content.CHANNEL,
    LinkRefusal.OTHER_PAGE: Content.OTHER_ADDRESS,
    LinkRefusal.NOT_YOUTUBE: Content.OTHER_ADDRESS,
}


class Cell(NamedTuple):
    content: Content
    findings: list[Finding]  # They count only if its column is chosen.

    @property
    def links(self) -> list[Link]:
        return [each for each in self.findings if isinstance(each, Link)]

    @property
    def is_surely_a_link(self) -> bool:
        """Words and codes such as INV-2024-01 are as long as a video id, but do not look random."""
        if self.content == Content.VIDEO_ID:
            return any(shape_of(link.value) == Shape.RANDOM for link in self.links)
        return bool(self.content.kind)


NOTHING = Cell(Content.OTHER, [])


def read_cell(meter: Meter, text: str, hyperlink: str, heading: Heading | None = None) -> Cell:
    """Under a full heading every cell is meant as a link, so one that is none is reported."""
    is_declared = heading and heading.is_full
    is_number = len(text) < 20 and text.isdecimal()
    if not (is_declared or hyperlink or (not is_number and is_worth_reading(text, meter))):
        return NOTHING
    meter.count_text(len(text) + len(hyperlink))
    text = clean(text)
    if mangled := _MANGLED_ID.fullmatch(text.strip()):
        if mangled[1] and not _kept_its_case(mangled[1]):
            return _refused(text, LinkRefusal.ID_AS_FORMULA, Content.VIDEO_ID)
        text = mangled[1] or mangled[2]
    token = trim(text)
    if heading == (Kind.VIDEO, Form.ID) and VIDEO_ID.fullmatch(token):
        return Cell(Content.VIDEO_ID, [Link(Kind.VIDEO, token)])
    cell = _addresses(text, hyperlink, meter) or _without_address(text, hyperlink, meter)
    if heading and is_declared and token and not cell.findings:
        return _refused(token, _why_not(heading, token), Content.OTHER)
    return cell


def _addresses(text: str, hyperlink: str, meter: Meter) -> Cell | None:
    linked = list(scan_addresses(clean(hyperlink), meter)) if hyperlink else []
    if not (findings := linked or list(scan_addresses(text, meter))):
        return None
    if not linked and len(trim(text).split(maxsplit=1)) > 1:
        return Cell(Content.TEXT_WITH_LINKS, findings)
    first = findings[0]
    key = first.kind if isinstance(first, Link) else first.code
    return Cell(_BY_KIND_OR_REFUSAL.get(key, Content.VIDEO_ADDRESS), findings)


def _without_address(text: str, hyperlink: str, meter: Meter) -> Cell:
    token = trim(text)
    # An @name that links elsewhere belongs to that other site.
    if not hyperlink and (link := parse_playlist_or_channel(token)):
        content = Content.HANDLE if link.kind == Kind.HANDLE else _BY_KIND_OR_REFUSAL[link.kind]
        return Cell(content, [link])
    if ids := bare_video_ids(text, meter):
        return Cell(Content.VIDEO_ID, [Link(Kind.VIDEO, each) for each in ids])
    if token in _EXCEL_ERRORS:
        cell = _refused(token, LinkRefusal.ID_AS_FORMULA, Content.VIDEO_ID)
    elif could_be_video_id(token):
        cell = _refused(token, LinkRefusal.WORD_OR_ID, Content.VIDEO_ID)
    elif is_lone_address(token):
        cell = _refused(token, LinkRefusal.NOT_YOUTUBE, Content.OTHER_ADDRESS)
    else:
        return NOTHING
    meter.spend(Steps.LEFT_OUT)
    return cell


def _refused(text: str, refusal: LinkRefusal, content: Content) -> Cell:
    return Cell(content, [leave_out(text, refusal)])


def _why_not(heading: Heading, token: str) -> LinkRefusal:
    if heading.kind == Kind.VIDEO:
        return LinkRefusal.NOT_A_VIDEO_ID
    damaged = {"UC": LinkRefusal.BAD_CHANNEL_ID, "PL": LinkRefusal.BAD_PLAYLIST_ID}
    return damaged.get(token[:2], LinkRefusal.NOT_YOUTUBE)


def _kept_its_case(formula: str) -> bool:
    """Spreadsheets put cell names in upper case, and LibreOffice puts the rest in lower case."""
    terms = formula.split("-")
    is_mixed = any(term not in {term.lower(), term.upper()} for term in terms)
    return is_mixed and not any(map(_CELL_NAME.fullmatch, terms))
