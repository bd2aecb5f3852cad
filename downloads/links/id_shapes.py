"""How to tell a random id from a word or a code of the same length."""

import re
from enum import Enum, auto

_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
_SYLLABLES = re.compile(r"(?=.*[aeiouy])..+|[0-9]+", re.IGNORECASE)


class Shape(Enum):
    """What an eleven-character token looks like."""

    RANDOM = auto()  # kJ7x_Qp2LmA
    CODE = auto()  # Episode_101, INV-2024-01
    WORD = auto()  # Description, commentText, 13800138000


def shape_of(token: str) -> Shape:
    if not re.search("[A-Za-z]", token):
        return Shape.WORD
    if not (token.islower() or token.isupper() or reads_as_words(token)):
        return Shape.RANDOM
    has_digit = re.search("[0-9]", token)
    return Shape.CODE if has_digit or token.startswith("-") else Shape.WORD


def reads_as_words(token: str) -> bool:
    pieces = _PIECE.findall(re.sub("^[ie](?=[A-Z][a-z]{2})", "", token))  # iPhone, eBook
    is_title = all(part.istitle() or part.islower() for part in re.split("[_-]", token))
    if token.isalpha() and is_title:
        return True
    return len(pieces) <= 3 and all(map(_is_word, pieces))


def _is_word(piece: str) -> bool:
    return bool(_SYLLABLES.fullmatch(piece)) or piece in {"YT", "TV", "CSV", "PDF", "HD", "yt"}
