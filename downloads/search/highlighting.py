"""Finds where a text, as it was written, holds the terms of a search."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter

from downloads.search.folding import FLAG, fold
from downloads.search.terms import Term

JOINER = "\u200d"
INVISIBLE = "\u200b\u200e\u200f\u202c\u2069\ufeff"  # Those that may close a name.
# Korean vowels and finals, half-width voicing marks, skin tones, and a flag's tags.
TRAILING = re.compile("[\u1160-\u11ff\uff9e\uff9f\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f]")


def pieces(text: str, terms: Sequence[Term]) -> list[tuple[str, bool]]:
    """Cut the text where a match begins or ends, and tell of each piece whether it is a match."""
    signs, folded, owners = list(_signs(text)), [""], []
    for number, sign in enumerate(signs):
        for character in fold(sign):
            if not character == folded[-1] == " ":
                folded.append(character)
                owners.append(number)
    is_match, searched = [False] * len(signs), "".join(folded)
    for term in terms:
        for start, end in term.spans(searched):
            first, last = owners[start], owners[end - 1]
            is_match[first : last + 1] = [True] * (last + 1 - first)
    runs = groupby(zip(signs, is_match, strict=True), key=itemgetter(1))
    return [("".join(sign for sign, _ in run), marked) for marked, run in runs]


def origins(text: str) -> Iterator[tuple[int, int]]:
    """Yield where each character of the folded text begins and ends in the written text."""
    start, last = 0, ""
    for sign in _signs(text):
        end = start + len(sign.rstrip(INVISIBLE))
        for character in fold(sign):
            if not character == last == " ":
                yield start, end
            last = character
        start += len(sign)


def _signs(text: str) -> Iterator[str]:
    """Yield what a reader sees as one character. Markup inside it would break it apart."""
    sign = ""
    for character in text:
        goes_on = _is_trailing(character) or sign.endswith(JOINER)
        if sign and not (goes_on or (len(sign) == 1 and FLAG.match(sign + character))):
            yield sign
            sign = ""
        sign += character
    if sign:
        yield sign


def _is_trailing(character: str) -> bool:
    if character.isascii():
        return False
    is_mark = unicodedata.category(character).startswith("M")
    folded = fold(character)
    return is_mark or not folded or bool(TRAILING.match(character) or TRAILING.match(folded))
