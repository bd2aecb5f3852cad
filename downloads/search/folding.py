"""Makes spellings equal that a person means as the same. Done here, all databases agree.

Stored blocks hold folded text, so a change here needs a migration that packs them anew.
"""

import re
import unicodedata
from unicodedata import normalize

LOOK_ALIKES = str.maketrans("‘’‛ʼ´′“”„‐‑‒–—−øłđıё", "''''''\"\"\"------oldiе")
ACCENTED_SCRIPTS = ("LATIN", "GREEK")
# NFKC would join these into syllables, although ㅋㅠ is two letters.
KOREAN_LETTERS = re.compile("[\u3131-\u318e]")
# Accents that no letter took up, Arabic's optional vowels and filler, and variation selectors.
LEFT_OUT = re.compile("[\0\u0300-\u036f\u0640\u064b-\u0652\ufe00-\ufe0f\U000e0100-\U000e01ef]")
FLAG_TAGS = re.compile("[\U000e0020-\U000e007f]")  # Invisible, but they tell flags apart.
SPACES = re.compile(" {2,}")


def fold(text: str) -> str:
    if text.isascii() and text.isprintable():
        folded = text.lower()
    else:
        folded = normalize("NFC", normalize("NFC", text).translate(_FOLDED))
    return SPACES.sub(" ", folded) if "  " in folded else folded


def _fold_character(character: str) -> str:
    if KOREAN_LETTERS.match(character) or FLAG_TAGS.match(character):
        return character
    if character.isspace():
        return " "
    if unicodedata.category(character) == "Cf":
        return ""
    plain = normalize("NFKC", normalize("NFKC", character.translate(LOOK_ALIKES)).casefold())
    return LEFT_OUT.sub("", "".join(map(_without_accent, plain))).translate(LOOK_ALIKES)


def _without_accent(letter: str) -> str:
    """In other scripts a mark makes another letter, as in が and й."""
    is_accent = unicodedata.name(letter, "").startswith(ACCENTED_SCRIPTS)
    return normalize("NFD", letter) if is_accent else letter


class _Table(dict[int, str]):
    def __missing__(self, code: int) -> str:
        return self.setdefault(code, _fold_character(chr(code)))


_FOLDED = _Table()
