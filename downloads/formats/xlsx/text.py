"""Any text, made fit for a cell."""

import re
from collections.abc import Sequence
from itertools import pairwise

from ..values import well_formed

CELL_LIMIT = 32_767  # Excel counts UTF-16 units, so an emoji takes two
ALWAYS_FITS = CELL_LIMIT // 2
CUT_NOTICE = " [cut here: too long for an Excel cell]"

NOT_IN_XML = r"\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff"
UNWRITABLE = re.compile(f"[{NOT_IN_XML}]")
# The underscore that opens text which would be read as an _xHHHH_ escape, or by LibreOffice as a
# shorter one. The closing underscore may be the text's own, or open the next character's escape.
LOOK_ALIKE = re.compile(f"_(?=x[0-9A-Fa-f]{{1,4}}[_{NOT_IN_XML}])")
KEEPING_BLANKS = '<t xml:space="preserve">'


def runs(text: str) -> list[str]:
    """Spell `text` as a workbook stores it, with _xHHHH_ only for what XML cannot carry.

    Text that only looks like an escape is split between two runs, where no reader decodes it.
    Escaping its underscore would be as correct, but openpyxl does not undo that.
    """
    text = _fit(well_formed(text))
    cuts = [0, *(match.end() for match in LOOK_ALIKE.finditer(text)), len(text)]
    return [UNWRITABLE.sub(_escape, text[start:end]) for start, end in pairwise(cuts)]


def xml_strings(texts: Sequence[str]) -> list[str]:
    """Turn a column of texts into what their cells' <is> elements hold."""
    if _needs_care(texts):
        return [_xml_string(runs(text)) for text in texts]
    return _text_elements(texts)


def _xml_string(pieces: Sequence[str]) -> str:
    elements = _text_elements(pieces)
    return elements[0] if len(elements) == 1 else "".join(f"<r>{each}</r>" for each in elements)


def _text_elements(texts: Sequence[str]) -> list[str]:
    """Joined, the texts cost a few calls in all, not a few each. They hold no NUL."""
    joined = "\0".join(texts)
    start = KEEPING_BLANKS if any(blank in joined for blank in " \t\n\r") else "<t>"
    joined = keep_returns(joined.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;"))
    return (start + joined.replace("\0", f"</t>\0{start}") + "</t>").split("\0")


def keep_returns(xml: str) -> str:
    """An XML parser reads a bare carriage return as a line feed."""
    return xml.replace("\r", "&#13;")


def _needs_care(texts: Sequence[str]) -> bool:
    joined = "".join(texts)
    too_long = max(map(len, texts)) > ALWAYS_FITS
    unwritable = not joined.isprintable() and UNWRITABLE.search(joined)  # the quicker test first
    return bool(too_long or unwritable or LOOK_ALIKE.search(joined))


def _escape(match: re.Match[str]) -> str:
    return f"_x{ord(match[0]):04X}_"


def _fit(text: str) -> str:
    units = text.encode("utf-16-le")
    if len(units) <= 2 * CELL_LIMIT:
        return text
    kept = units[: 2 * (CELL_LIMIT - len(CUT_NOTICE))]
    return kept.decode("utf-16-le", "ignore") + CUT_NOTICE  # drops half an emoji at the cut
