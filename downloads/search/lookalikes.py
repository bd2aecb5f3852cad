"""Tells whether a folded name looks like another, whatever its letters' styles and scripts."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from contextlib import suppress
from string import digits

from downloads.search import sameness
from downloads.search.folding import CharacterTable
from downloads.search.scripts import one_form

# A shorter name is often a part of another by chance, as Anna is of Joanna.
LETTERS_TO_BE_A_PART = 7
LETTERS_TO_BE_A_WORD = 5  # Likewise, as a word of a longer name.
STYLED_LETTER = re.compile(r"(?:LATIN|REGIONAL) .*\b(?:LETTER|CAPITAL) ([A-Z])(?: WITH .*)?")
ALIKE_IN_ASCII = str.maketrans("i1|0", "lllo")
ADDED_ENDING = re.compile(r"-[a-z0-9]{3,5}$")  # YouTube adds it to a handle that is taken.


def test_for(originals: Iterable[str]) -> Callable[[str], bool]:
    outlines = set(filter(None, map(_outline, originals)))
    long = [each for each in outlines if sameness.has_letters(each, LETTERS_TO_BE_A_PART)]
    short = outlines.difference(long)

    def is_alike(name: str) -> bool:
        outline = _outline(name)
        if any(map(outline.__contains__, long)) or outline in short:
            return True
        if not any(map(outline.__contains__, short)):
            return False
        words = (
            each
            for each in map(_outline, re.split(r"[\W_]+", name))
            if len(each) >= LETTERS_TO_BE_A_WORD
        )
        return not short.isdisjoint([_outline(_without_ending(name)), *words])

    return is_alike


def _without_ending(name: str) -> str:
    return ADDED_ENDING.sub("", name).rstrip(digits)


def _outline(name: str) -> str:
    return name.translate(_OUTLINES).replace("rn", "m")


def _outline_of(character: str) -> str:
    if not character.isascii():
        character = _latin_twin(character)
    return sameness.bare(character) and one_form(character.translate(ALIKE_IN_ASCII))


def _latin_twin(character: str) -> str:
    """Folding has made a small letter of a capital, so the twins of both are tried."""
    from confusable_homoglyphs.confusables import confusables_data  # It is slow to load.

    if styled := STYLED_LETTER.search(unicodedata.name(character, "")):
        return styled[1].lower()
    with suppress(ValueError):
        return str(unicodedata.digit(character))
    twins = (
        e["c"] for form in (character, character.upper()) for e in confusables_data.get(form, ())
    )
    return next(
        (str(each).lower() for each in twins if each.isascii() and each.isalpha()), character
    )


_OUTLINES = CharacterTable(_outline_of)
