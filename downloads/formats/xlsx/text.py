"""Any text, made fit for a cell."""

import re
from collections.abc import Sequence

from ..values import well_formed

CELL_LIMIT = 32_767  # Excel counts UTF-16 units, so an emoji takes two
ALWAYS_FITS = CELL_LIMIT // 2
CUT_NOTICE = " [cut here: too long for an Excel cell]"

NOT_IN_XML = r"\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff"
UNWRITABLE = re.compile(f"[{NOT_IN_XML}]")
# The underscore that opens text which would be read as an _xHHHH_ escape. The closing underscore
# may be the text's own, or the start of the next character's escape.
LOOK_ALIKE = re.compile(f"_(?=x[0-9A-Fa-f]{{4}}[_{NOT_IN_XML}])")


def cell_text(text: str) -> str:
    """Spell `text` as a workbook stores it, with _xHHHH_ only for what XML cannot carry."""
    text = LOOK_ALIKE.sub(_escape, _fit(well_formed(text)))
    return UNWRITABLE.sub(_escape, text)


def xml_texts(texts: Sequence[str]) -> list[str]:
    """Turn a column of texts into XML. Joined, they cost a few calls in all, not a few each."""
    if _needs_care(texts):
        texts = [cell_text(text) for text in texts]
    joined = "\0".join(texts)  # no NUL is left in the texts themselves
    joined = joined.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return keep_returns(joined).split("\0")


def keep_returns(xml: str) -> str:
    """An XML parser reads a bare carriage return as a line feed."""
    return xml.replace("\r", "&#13;")


def _needs_care(texts: Sequence[str]) -> bool:
    joined = "".join(texts)
    too_long = max(map(len, texts)) > ALWAYS_FITS
    return bool(too_long or UNWRITABLE.search(joined) or LOOK_ALIKE.search(joined))


def _escape(match: re.Match[str]) -> str:
    return f"_x{ord(match[0]):04X}_"


def _fit(text: str) -> str:
    units = text.encode("utf-16-le")
    if len(units) <= 2 * CELL_LIMIT:
        return text
    kept = units[: 2 * (CELL_LIMIT - len(CUT_NOTICE))]
    return kept.decode("utf-16-le", "ignore") + CUT_NOTICE  # drops half an emoji at the cut
