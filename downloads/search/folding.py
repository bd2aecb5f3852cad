"""Makes spellings equal that a person means as the same. Done here, all databases agree.

Stored blocks hold folded text, so a change here needs a migration that deletes them.
Pseudonyms are made from `spelled_out` names, so what that gives must never change.
"""

import re
import unicodedata
from collections.abc import Callable
from unicodedata import normalize

LOOK_ALIKES = str.maketrans("‘’‛ʼ´′“”„‐‑‒–—−øłđıё", "''''''\"\"\"------oldiе")
ACCENTED_SCRIPTS = ("LATIN", "GREEK")
# NFKC would join these into syllables, although ㅋㅠ is two letters.
KOREAN_LETTERS = re.compile("[\u3131-\u318e]")
# Accents that no letter took up, Arabic's optional vowels and filler, and variation selectors.
LEFT_OUT = re.compile("[\0\u0300-\u036f\u0640\u064b-\u0652\ufe00-\ufe0f\U000e0100-\U000e01ef]")
FLAG_TAGS = re.compile("[\U000e0020-\U000e007f]")  # Invisible, but they tell flags apart.
SPACES = re.compile(" {2,}")
# NFKC would make letters or punctuation of these emoji.
LETTER_LIKE = re.compile("[ℹ™‼⁉㊗㊙🈁🈂🈚🈯🈲-🈺🉐🉑]")
# An invisible tag closes each flag, so that 🇺🇸 is not found in 🇦🇺🇸🇪.
CLOSING_TAG = "\U000e007f"
FLAG = re.compile(f"([🇦-🇿]{{2}}){CLOSING_TAG}?")
# Without its variation selector it is one of the circled letters.
METRO_SIGN, FOLDED_METRO_SIGN = "Ⓜ\ufe0f", f"🅜{CLOSING_TAG}"


def fold(text: str) -> str:
    if text.isascii() and text.isprintable():
        folded = text.lower()
    else:
        text = FLAG.sub(_closed, text.replace(METRO_SIGN, FOLDED_METRO_SIGN))
        folded = normalize("NFC", normalize("NFC", text).translate(_FOLDED))
    return SPACES.sub(" ", folded) if "  " in folded else folded


def spelled_out(folded: str) -> str:
    """Put letters for the emoji that show some, and drop the tags that folding has added."""
    if folded.isascii():
        return folded
    untagged = FLAG.sub(r"\1", folded.replace(FOLDED_METRO_SIGN, "m"))
    return LETTER_LIKE.sub(lambda emoji: normalize("NFKC", emoji[0]).lower(), untagged)


def _closed(flag: re.Match[str]) -> str:
    return flag[1] + CLOSING_TAG


def _fold_character(character: str) -> str:
    if any(each.match(character) for each in (KOREAN_LETTERS, FLAG_TAGS, LETTER_LIKE)):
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


class CharacterTable(dict[int, str]):
    """A table for `str.translate` that works out each character when it first meets it."""

    def __init__(self, replacement: Callable[[str], str]) -> None:
        self._replacement = replacement

    def __missing__(self, code: int) -> str:
        return self.setdefault(code, self._replacement(chr(code)))


_FOLDED = CharacterTable(_fold_character)
