"""The query language: all words in any order, "whole words", `a OR b`, `-word` and brackets."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import Enum
from itertools import groupby
from typing import Self
from unicodedata import normalize

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _

from downloads import limits
from downloads.refusals import Refused
from downloads.search import masks
from downloads.search.folding import fold
from downloads.search.masks import Mask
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

NAME_QUOTES = KINDS_OF_QUOTE[0]
UNCOUNTED = '"*\\'  # An upgrade adds them to stored queries, whose forms must still take them.


class Sign(Enum):
    AND, OR, NOT, OPEN, CLOSE, UNCLOSED_QUOTE = range(6)


def tokens(text: str) -> Iterator[Term | Sign]:
    pieces = list(re.finditer(PIECE, text)) if text else []
    brackets = _grouping_brackets(pieces)

    def kind(piece: re.Match[str]) -> object:
        """Give None for the pieces of a word, which joins them. Any other piece is a token."""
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
    """Find the pairs around several words, or around a lone one. Those of f(x) are text."""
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


class Hint(TextChoices):
    TOO_LONG = (
        "query_too_long",
        _("A search can have %(characters)s characters and %(terms)s words or phrases."),
    )
    OPEN_QUOTE = "open_quote", _("A quotation mark is not closed. Write a phrase “like this”.")
    STRAY_OR = (
        "stray_or",
        _("AND, OR or NOT lacks a word. To search for it, write it in small letters."),
    )
    EMPTY_TERM = "empty_term", _("A word or a phrase has nothing in it that can be searched for.")


class BadQuery(Refused):
    pass


@dataclass(frozen=True)
class Query:
    """A text matches if it meets a part of every clause. Brackets make a query into a part."""

    clauses: tuple[tuple["Term | Query", ...], ...] = ()
    is_wanted: bool = True

    @classmethod
    def typed(cls, text: str) -> Self:
        """Parse within the limits. A stored query may be past them, where an upgrade joined two."""
        too_long = {"characters": limits.QUERY_CHARACTERS, "terms": limits.QUERY_TERMS}
        signs = min(sum(map(text.count, UNCOUNTED)), 2 * limits.QUERY_CHARACTERS)
        if len(text) - signs > limits.QUERY_CHARACTERS:
            raise BadQuery(Hint.TOO_LONG, **too_long)
        terms = (query := cls.parse(text)).terms
        if len(terms) > limits.QUERY_TERMS:
            raise BadQuery(Hint.TOO_LONG, **too_long)
        if not all(each.text.strip() for each in terms) or (text.strip() and not terms):
            raise BadQuery(Hint.EMPTY_TERM)
        return query

    @classmethod
    def parse(cls, text: str) -> Self:
        found = list(tokens(text))
        if Sign.UNCLOSED_QUOTE in found:
            raise BadQuery(Hint.OPEN_QUOTE)
        return cls._read(iter(found))

    @classmethod
    def _read(cls, rest: Iterator[Term | Sign]) -> Self:
        """Read up to the closing bracket. OR binds more tightly than AND."""
        clauses: list[tuple[Term | Query, ...]] = []
        for token in iter(lambda: next(rest, Sign.CLOSE), Sign.CLOSE):
            if clauses and token is Sign.OR:
                clauses[-1] += (cls._part(next(rest, None), rest),)
            elif clauses and token is Sign.AND:
                clauses.append((cls._part(next(rest, None), rest),))
            else:
                clauses.append((cls._part(token, rest),))
        return cls(tuple(clauses))

    @classmethod
    def _part(cls, token: Term | Sign | None, rest: Iterator[Term | Sign]) -> "Term | Query":
        if token is Sign.NOT:
            part = cls._part(next(rest, None), rest)
            return replace(part, is_wanted=not part.is_wanted)
        if token is Sign.OPEN:
            return cls._read(rest)
        if not isinstance(token, Term):
            raise BadQuery(Hint.STRAY_OR)
        return token

    @property
    def terms(self) -> list[Term]:
        """List all terms. A term is wanted if having it can make a text match."""
        parts = (part for clause in self.clauses for part in clause)
        return [
            term if self.is_wanted else replace(term, is_wanted=not term.is_wanted)
            for part in parts
            for term in ([part] if isinstance(part, Term) else part.terms)
        ]

    @property
    def wanted(self) -> list[Term]:
        return [each for each in self.terms if each.is_wanted]

    def passing(self, holding: Callable[[Term], Mask]) -> Mask:
        """`holding` tells which of some texts hold a term."""
        mask = masks.ALL
        for clause in self.clauses:
            met = 0
            for part in clause:
                held = holding(part) if isinstance(part, Term) else part.passing(holding)
                met |= held if part.is_wanted else ~held
            if not (mask := mask & met):
                break
        return mask

    def matches(self, text: str) -> bool:
        folded = fold(text)
        return bool(self.passing(lambda term: term.is_in(folded)) & masks.first(1))


def unquoted(name: str) -> str | None:
    """Return what stands between the quotation marks, if they enclose all of an author's name."""
    is_quoted = len(name) > 1 and name[0] in NAME_QUOTES and name[-1] in NAME_QUOTES
    return name[1:-1] if is_quoted else None
