"""The query language: all words in any order, "whole words", `a OR b`, `-word` and brackets."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Self

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _

from downloads import limits
from downloads.refusals import Refused
from downloads.search import masks
from downloads.search.folding import fold
from downloads.search.masks import Mask
from downloads.search.terms import Term
from downloads.search.tokens import KINDS_OF_QUOTE, Sign, tokens

NAME_QUOTES = KINDS_OF_QUOTE[0]
UNCOUNTED = '"*\\'  # An upgrade adds them to stored queries, whose forms must still take them.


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
        """With limits. A stored query may be past them, where an upgrade has joined two."""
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
        """Up to the closing bracket. OR binds more tightly than AND."""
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
        """Each is wanted if having it can make a text match."""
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
    """What stands between the quotation marks, if they enclose all of an author's name."""
    is_quoted = len(name) > 1 and name[0] in NAME_QUOTES and name[-1] in NAME_QUOTES
    return name[1:-1] if is_quoted else None
