"""The query language: all words in any order, "a phrase", `a OR b` and `-word`."""

import re
from collections.abc import Callable
from functools import reduce
from operator import or_
from typing import NamedTuple, Self

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _

from downloads import limits
from downloads.refusals import Refused
from downloads.search import masks
from downloads.search.folding import fold
from downloads.search.masks import Mask

QUOTES = '"“”„＂'  # Phones and Chinese keyboards type the others.
EITHER = ("OR", "ＯＲ")
TOKEN = re.compile(
    rf"(?P<minus>[-－−](?=\S))?"
    rf"(?:[{QUOTES}](?P<phrase>[^{QUOTES}]*)[{QUOTES}]|(?P<word>[^\s{QUOTES}]+))"
)
QUOTE = re.compile(f"[{QUOTES}]")


class Hint(TextChoices):
    TOO_LONG = (
        "query_too_long",
        _("A search can have %(characters)s characters and %(terms)s words or phrases."),
    )
    OPEN_QUOTE = "open_quote", _("A quotation mark is not closed. Write a phrase “like this”.")
    STRAY_OR = "stray_or", _("OR needs a word on each side, as in: cat OR dog")
    EMPTY_TERM = "empty_term", _("A word or a phrase has nothing in it that can be searched for.")


class BadQuery(Refused):
    pass


class Term(NamedTuple):
    text: str  # Folded. It matches inside words too, since Chinese has no spaces.
    is_wanted: bool = True


class Query(NamedTuple):
    """A text matches if it meets a term of every clause."""

    clauses: tuple[tuple[Term, ...], ...] = ()

    @classmethod
    def parse(cls, text: str) -> Self:
        too_long = {"characters": limits.QUERY_CHARACTERS, "terms": limits.QUERY_TERMS}
        if len(text) > limits.QUERY_CHARACTERS:
            raise BadQuery(Hint.TOO_LONG, **too_long)
        if len(QUOTE.findall(text)) % 2:
            raise BadQuery(Hint.OPEN_QUOTE)
        clauses = _clauses(text)
        if sum(map(len, clauses)) > limits.QUERY_TERMS:
            raise BadQuery(Hint.TOO_LONG, **too_long)
        return cls(tuple(map(tuple, clauses)))

    def and_phrase(self, phrase: str) -> Self:
        """Every character of it is meant literally."""
        return type(self)((*self.clauses, (Term(fold(phrase)),))) if phrase else self

    @property
    def wanted(self) -> list[str]:
        return [term.text for clause in self.clauses for term in clause if term.is_wanted]

    def passing(self, holding: Callable[[str], Mask]) -> Mask:
        """`holding` tells which of some texts hold a folded word."""
        mask = masks.ALL
        for clause in self.clauses:
            met = (holding(text) ^ (0 if is_wanted else masks.ALL) for text, is_wanted in clause)
            if not (mask := mask & reduce(or_, met)):
                break
        return mask

    def matches(self, text: str) -> bool:
        return bool(self.passing(fold(text).__contains__) & masks.first(1))


def _clauses(text: str) -> list[list[Term]]:
    clauses: list[list[Term]] = []
    follows_or = False
    for token in TOKEN.finditer(text):
        if token[0] in EITHER:
            if follows_or or not clauses:
                raise BadQuery(Hint.STRAY_OR)
            follows_or = True
        elif follows_or:
            clauses[-1].append(_term(token))
            follows_or = False
        else:
            clauses.append([_term(token)])
    if follows_or:
        raise BadQuery(Hint.STRAY_OR)
    return clauses


def _term(token: re.Match[str]) -> Term:
    folded = fold(token["word"] or token["phrase"])
    if not folded.strip():
        raise BadQuery(Hint.EMPTY_TERM)
    return Term(folded, is_wanted=not token["minus"])


def unquoted(text: str) -> str | None:
    """What stands between the quotation marks, if they enclose all of the text."""
    is_quoted = len(text) > 1 and text[0] in QUOTES and text[-1] in QUOTES
    return text[1:-1] if is_quoted else None
