"""What one cell of a table holds, whichever column it is in."""

import re
from enum import IntEnum, auto
from typing import NamedTuple

from downloads.links.addresses import Kind, Link
from downloads.links.lists.headings import NO_HEADING, Form, Heading
from downloads.links.meter import Meter, Steps
from downloads.links.refusals import LinkRefusal, leave_out
from downloads.links.text import (
    VIDEO_ID,
    Finding,
    Shape,
    bare_video_ids,
    clean,
    could_be_video_id,
    is_lone_address,
    is_worth_reading,
    parse_playlist_or_channel,
    scan_addresses,
    shape_of,
    trim,
)

_EXCEL_ERRORS = {"#NAME?", "#VALUE!", "#REF!"}
# Excel takes an id that starts with a hyphen for a formula, and ="…" is how people prevent it.
_MANGLED_ID = re.compile(r'=[+@]?(-[\w-]{10})|="([\w-]+)"', re.ASCII)
_CELL_NAME = re.compile(r"[A-Z]{1,3}[0-9]+")


class Content(IntEnum):
    """In the order in which a column of them is preferred."""

    VIDEO = auto()
    VIDEO_ID = auto()
    PLAYLIST = auto()
    CHANNEL = auto()
    TEXT = auto()  # With links in it.
    HANDLE = auto()  # Without an address, it may be anybody's name on any site.
    OTHER = auto()

    @property
    def kind(self) -> Kind | None:
        return _KINDS.get(self)


ADDRESSES = {Content.VIDEO, Content.PLAYLIST, Content.CHANNEL}
_KINDS = {
    **dict.fromkeys([Content.VIDEO, Content.VIDEO_ID], Kind.VIDEO),
    **dict.fromkeys([Content.CHANNEL, Content.HANDLE], Kind.CHANNEL),
    Content.PLAYLIST: Kind.PLAYLIST,
}
_BY_KIND_OR_REFUSAL: dict[str, Content] = {
    **dict.fromkeys([Kind.PLAYLIST, LinkRefusal.BAD_PLAYLIST_ID], Content.PLAYLIST),
    **dict.fromkeys([Kind.CHANNEL, Kind.HANDLE, Kind.USERNAME], Content.CHANNEL),
    **dict.fromkeys([LinkRefusal.BAD_CHANNEL_ID, LinkRefusal.BAD_CHANNEL_NAME], Content.CHANNEL),
    **dict.fromkeys([LinkRefusal.OTHER_PAGE, LinkRefusal.NOT_YOUTUBE], Content.OTHER),
    LinkRefusal.CUSTOM_URL: Content.CHANNEL,
}
_WHY_NOT = {Kind.PLAYLIST: LinkRefusal.BAD_PLAYLIST_ID, Kind.CHANNEL: LinkRefusal.BAD_CHANNEL_ID}


class Cell(NamedTuple):
    content: Content
    findings: list[Finding]  # They count only if its column is chosen.
    is_sure: bool = False  # It is meant as a link, whatever its column holds.

    @property
    def links(self) -> list[Link]:
        return [each for each in self.findings if isinstance(each, Link)]

    @property
    def could_be_id(self) -> bool:
        return self.is_sure and all(could_be_video_id(each.value) for each in self.links)


NOTHING = Cell(Content.OTHER, [])


def read_cell(meter: Meter, text: str, hyperlink: str, heading: Heading = NO_HEADING) -> Cell:
    """Under a full heading every cell is meant as a link, so one that is none is reported."""
    is_number = len(text) < 20 and text.isdecimal()
    if not (heading.is_full or hyperlink or (not is_number and is_worth_reading(text, meter))):
        return NOTHING
    meter.count_text(len(text) + len(hyperlink))
    text = clean(text)
    if mangled := _MANGLED_ID.fullmatch(text.strip()):
        if mangled[1] and not _kept_its_case(mangled[1]):
            return Cell(Content.VIDEO_ID, [leave_out(text, LinkRefusal.ID_AS_FORMULA)], True)
        text = mangled[1] or mangled[2]
    token = trim(text)
    if heading == (Kind.VIDEO, Form.ID) and VIDEO_ID.fullmatch(token):
        return Cell(Content.VIDEO_ID, [Link(Kind.VIDEO, token)], True)
    cell = _addresses(text, meter)
    if hyperlink and not (cell.is_sure and cell.links):  # Typing over a cell keeps its old one.
        cell = linked if (linked := _addresses(clean(hyperlink), meter)).findings else cell
    if not cell.findings and heading.form != Form.TITLE:
        cell = _without_address(text, hyperlink, meter)
    if heading.kind and heading.is_full and not cell.findings and token.strip("-:"):
        refusal = _WHY_NOT.get(heading.kind, LinkRefusal.NOT_A_VIDEO_ID)
        return Cell(Content.OTHER, [leave_out(token, refusal)])
    return cell


def _addresses(text: str, meter: Meter) -> Cell:
    if not (findings := list(scan_addresses(text, meter))):
        return NOTHING
    if len(trim(text).split(maxsplit=len(findings))) > len(findings):
        return Cell(Content.TEXT, findings)
    first = findings[0]
    key = first.kind if isinstance(first, Link) else first.code
    content = _BY_KIND_OR_REFUSAL.get(key, Content.VIDEO)
    return Cell(content, findings, content != Content.OTHER)


def _without_address(text: str, hyperlink: str, meter: Meter) -> Cell:
    token = trim(text)
    # An @name that links elsewhere belongs to that other site.
    if not hyperlink and (link := parse_playlist_or_channel(token)):
        content = Content.HANDLE if link.kind == Kind.HANDLE else _BY_KIND_OR_REFUSAL[link.kind]
        return Cell(content, [link], True)
    if ids := bare_video_ids(text, meter):
        is_random = Shape.RANDOM in map(shape_of, ids)  # A code such as INV-2024-01 is not.
        return Cell(Content.VIDEO_ID, [Link(Kind.VIDEO, each) for each in ids], is_random)
    if token in _EXCEL_ERRORS:
        cell = Cell(Content.VIDEO_ID, [leave_out(token, LinkRefusal.ID_AS_FORMULA)], True)
    elif could_be_video_id(token):
        cell = Cell(Content.VIDEO_ID, [leave_out(token, LinkRefusal.WORD_OR_ID)])
    elif is_lone_address(token):
        cell = Cell(Content.OTHER, [leave_out(token, LinkRefusal.NOT_YOUTUBE)])
    else:
        return NOTHING
    meter.spend(Steps.LEFT_OUT)
    return cell


def _kept_its_case(formula: str) -> bool:
    """Spreadsheets put cell names in upper case, and LibreOffice puts the rest in lower case."""
    terms = formula.split("-")
    is_mixed = any(term not in {term.lower(), term.upper()} for term in terms)
    return is_mixed and not any(map(_CELL_NAME.fullmatch, terms))
