"""Cuts what was typed into terms, operators and the brackets that group them."""

import re
from collections.abc import Iterator
from enum import Enum
from itertools import groupby
from unicodedata import normalize

from downloads.search.folding import fold
from downloads.search.scripts import IN_A_WORD, UNSPACED
from downloads.search.terms import ANY_ENDING, Term

# Any mark of a kind closes a phrase that another has opened, since phones mix them.
KINDS_OF_QUOTE = ('"“”„＂', "«»", "「」", "『』")
QUOTES = "".join(KINDS_OF_QUOTE)
OPENING, CLOSING, MINUS = "(（", ")）", "-－−"
SPACE = r"\s,，、；،؛"
# Chinese needs no spaces around an operator, and neither do quotation marks and brackets.
BESIDE_OPERATOR = f"{SPACE}{UNSPACED}{QUOTES}{OPENING}{CLOSING}"
OPERATOR = f"(?:AND|OR|NOT|ＡＮＤ|ＯＲ|ＮＯＴ)(?![^{BESIDE_OPERATOR}])"
INNER_QUOTE = f'(?<={IN_A_WORD})["“”＂](?!{OPERATOR})(?={IN_A_WORD})'  # As in צה"ל.
PHRASE = "|".join(
    rf"[{marks}](?:\\.|(?=[{marks}]){INNER_QUOTE}|[^\\{marks}])*[{marks}]"
    for marks in KINDS_OF_QUOTE
)
# Its wide ranges take 50 ms to compile, which is left to a process that meets a query.
PIECE = rf"""(?xs)
    (?P<operator>(?<![^{BESIDE_OPERATOR}]){OPERATOR})
    | (?P<text>(?<!\bOR)(?<!\bAND)(?<!\bNOT){INNER_QUOTE} | (?<=\d),(?=\d) | [:;=][-'^]?[()])
    | (?P<phrase>{PHRASE})
    | (?P<unclosed>[{QUOTES}])
    | (?P<space>[{SPACE}]+)
    | (?P<other>.)
"""
# A star that begins a term, or one that ends a word. Those of f*ck, f*** and *️⃣ are text.
LEADING_STAR = re.compile(r"[*＊](?=[^*＊\s\ufe0f\u20e3])")
ESCAPE_OR_STAR = re.compile(rf"\\([\\*＊{QUOTES}])|(?<=[^*＊\s])[*＊](?!\S)")


class Sign(Enum):
    AND, OR, NOT, OPEN, CLOSE, UNCLOSED_QUOTE = range(6)


def tokens(text: str) -> Iterator[Term | Sign]:
    pieces = list(re.finditer(PIECE, text)) if text else []
    brackets = _grouping_brackets(pieces)

    def kind(piece: re.Match[str]) -> object:
        """None for the pieces of a word, so that they are joined. Any other is a token itself."""
        is_in_word = piece.lastgroup in ("text", "other") and piece not in brackets
        return None if is_in_word else piece

    for piece, run in groupby(pieces, kind):
        if not isinstance(piece, re.Match):
            word = list(run)
            yield from _word("".join(each[0] for each in word), text[word[-1].end() :][:1])
        elif piece.lastgroup == "operator":
            yield Sign[normalize("NFKC", piece[0])]
        elif piece.lastgroup == "phrase":
            yield _term(piece[0][1:-1], is_quoted=True)
        elif piece.lastgroup == "unclosed":
            yield Sign.UNCLOSED_QUOTE
        elif piece in brackets:
            yield Sign.OPEN if piece[0] in OPENING else Sign.CLOSE


def _grouping_brackets(pieces: list[re.Match[str]]) -> set[re.Match[str]]:
    """Pairs around several words, or around one that stands alone. Those of f(x) are text."""
    opened, found = [], set()
    for place, piece in enumerate(pieces):
        if piece[0] in OPENING:
            opened.append(place)
        elif piece[0] in CLOSING and opened:
            start = opened.pop()
            inside = {each.lastgroup for each in pieces[start + 1 : place]}
            before = pieces[start - 1]
            follows_a_word = start and before.lastgroup == "other" and before[0].isalnum()
            if inside - {"space"} and (inside - {"text", "other"} or not follows_a_word):
                found |= {pieces[start], piece}
    return found


def _word(word: str, next_character: str) -> Iterator[Term | Sign]:
    if word in MINUS and next_character and next_character in QUOTES + OPENING:
        yield Sign.NOT
    elif word[0] in MINUS and word[1:]:
        yield from (Sign.NOT, _term(word[1:], is_quoted=False))
    else:
        yield _term(word, is_quoted=False)


def _term(typed: str, *, is_quoted: bool) -> Term:
    """A bare word is found inside others, unless a star says which of its ends is open."""
    is_start_open = bool(LEADING_STAR.match(typed))
    parts, end = [""], int(is_start_open)
    for found in ESCAPE_OR_STAR.finditer(typed, end):
        parts[-1] += typed[end : found.start()] + (found[1] or "")
        parts += [] if found[1] else [""]
        end = found.end()
    parts[-1] += typed[end:]
    is_end_open = len(parts) > 1 and not parts[-1]
    is_bound = is_quoted or is_start_open or is_end_open
    text = ANY_ENDING.join(map(fold, parts))
    return Term(text, is_bound and not is_start_open, is_bound and not is_end_open)
