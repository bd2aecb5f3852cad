"""One cell of a table, and the links it holds whatever its neighbours say."""

import re
from typing import NamedTuple

from django.utils.translation import gettext as _

from downloads.links.bare_ids import parse_bare_list
from downloads.links.scanning import clean, unwrap
from downloads.links.text import (
    Finding,
    ForeignLookAlike,
    LeftOut,
    bare_video_ids,
    refuse,
    scan_addresses,
)

# Excel takes an id that starts with a hyphen for a formula, and ="…" is how people prevent it.
_MANGLED_ID = re.compile(r'=[+@]?(-[\w-]{10})|="([\w-]{11})"', re.ASCII)
_CELL_NAME = re.compile(r"[A-Z]{1,3}[0-9]+")


class Row(NamedTuple):
    """Sparse, by column number: a sheet may have one stray cell in its last column."""

    texts: dict[int, str]  # A cell with only a hyperlink has an empty text.
    hyperlinks: dict[int, str]


class Reading(NamedTuple):
    token: str  # The text without its quotes and padding.
    findings: list[Finding]
    ids: list[str]  # Possible video ids, for the column to confirm.
    asides: tuple[LeftOut, ...] = ()  # Reported, but with no say in how the table is read.


def read_cell(text: str, hyperlink: str) -> Reading:
    text = clean(text)
    scanned = [found for part in (clean(hyperlink), text) if part for found in scan_addresses(part)]
    findings = [found for found in scanned if not isinstance(found, ForeignLookAlike)]
    asides = tuple(found for found in scanned if isinstance(found, ForeignLookAlike))
    if mangled := _MANGLED_ID.fullmatch(text.strip()):
        if mangled[1] and not _kept_its_case(mangled[1]):
            return Reading(text, [refuse_mangled(text)], [])
        text = mangled[1] or mangled[2]
    token = unwrap(text)
    if findings:
        return Reading(token, findings, [], asides)
    # An @name that links elsewhere belongs to that other site.
    if not hyperlink and (link := parse_bare_list(token)):
        return Reading(token, [link], [])
    return Reading(token, [], bare_video_ids(text), asides)


def _kept_its_case(formula: str) -> bool:
    """Spreadsheets put cell names in upper case, and LibreOffice puts the rest in lower case."""
    terms = formula.split("-")
    is_mixed = any(term not in {term.lower(), term.upper()} for term in terms)
    return is_mixed and not any(map(_CELL_NAME.fullmatch, terms))


def refuse_mangled(text: str) -> LeftOut:
    return refuse(text, _("The spreadsheet took this id for a formula. Use the whole link."))
