"""Counts the texts that hold each of many terms, in one pass, as a search for each would."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, compress, pairwise, repeat, starmap
from operator import add

from downloads.search import scripts
from downloads.search.terms import OPTIONAL_MARKS, Term

KOREAN = f"[{scripts.KOREAN_SYLLABLES}]"
BREAK = "  "  # Two words with anything but one space between them are no phrase.
ASCII_SIGNS = bytes(code for code in range(1, 128) if not (chr(code).isalnum() or code == 32))
MARK_SIGNS = bytes.maketrans(ASCII_SIGNS, b"\1" * len(ASCII_SIGNS))
OTHER_SIGNS = re.compile(rf"(?:[^\0-\x7f](?<!{scripts.IN_A_WORD})(?<!{KOREAN}))+")
KOREAN_EDGE = re.compile(
    rf"(?<={KOREAN})(?=[^ \0])(?!{KOREAN})|(?<=[^ \0])(?<!{KOREAN})(?={KOREAN})"
)
GOES_ON = re.compile(scripts.IN_A_WORD)
# In UTF-8, the letters of those scripts begin with these. They are far quicker to look for.
BYTES_OF_KOREAN, BYTES_OF_HEBREW_AND_ARABIC = range(0xEA, 0xEE), range(0xD6, 0xDC)
STARTS_ANYWHERE = re.compile(f"[#{scripts.SPACELESS}]")


def words_of(folded: list[str]) -> Iterator[list[str]]:
    """Yield each text's whole words. An empty one stands where no phrase can go on."""
    encoded = "\0".join(folded).encode()
    joined = encoded.translate(MARK_SIGNS).replace(b"\1", BREAK.encode()).decode()
    if any(map(encoded.__contains__, BYTES_OF_KOREAN)):
        joined = KOREAN_EDGE.sub(BREAK, joined)
    texts = (
        each if each.isascii() else OTHER_SIGNS.sub(BREAK, each) for each in joined.split("\0")
    )
    return map(str.split, texts if folded else (), repeat(" "))


class Counting:
    """It takes words, phrases of two, hashtags, and runs of a script that has no spaces."""

    def __init__(self, wanted: Iterable[str]) -> None:
        self._counts: Counter[object] = Counter()
        self._keys: dict[str, object] = {}
        self._spaced: set[object] = set()
        self._by_beginning: dict[str, list[tuple[str, Term]]] = defaultdict(list)
        for text in wanted:
            [plain] = _in_one_spelling([scripts.one_form(text)])
            if STARTS_ANYWHERE.match(text):
                term = Term(text, begins_word=True, ends_word=True)
                self._keys[text] = term.text
                self._by_beginning[plain[:2]].append((plain, term))
            else:
                self._keys[text] = tuple(plain.split()) if " " in plain else plain
                self._spaced.add(self._keys[text])
        self._beginnings = set(self._by_beginning)

    def add(self, folded: list[str]) -> None:
        plain = _in_one_spelling(folded)
        if self._spaced:
            words = list(words_of(plain))
            found = map(self._spaced.intersection, chain(words, map(pairwise, words)))
            self._counts.update(chain.from_iterable(found))
        if self._beginnings:
            texts = compress(zip(folded, plain, strict=True), map(_may_have_unspaced, folded))
            self._counts.update(chain.from_iterable(starmap(self._unspaced_in, texts)))

    def __getitem__(self, text: str) -> int:
        return self._counts[self._keys[text]]

    def _unspaced_in(self, text: str, plain: str) -> set[str]:
        plain = scripts.one_form(plain)
        return {
            term.text
            for pair in self._beginnings.intersection(map(add, plain, plain[1:]))
            for spelling, term in self._by_beginning[pair]
            if spelling in plain and _holds(text, term)
        }


def _holds(text: str, term: Term) -> bool:
    """Compiling the patterns of a thousand terms takes seconds, and few texts need them."""
    if term.text.isascii() and term.ends_word:
        return any(not GOES_ON.match(rest) for rest in text.split(term.text)[1:])
    return (term.text in text and not term.ends_word) or term.is_in(text)


def _may_have_unspaced(text: str) -> bool:
    return "#" in text or not (text.isascii() or STARTS_ANYWHERE.search(text) is None)


def _in_one_spelling(folded: list[str]) -> list[str]:
    joined = "\0".join(folded)
    if not any(map(joined.encode().__contains__, BYTES_OF_HEBREW_AND_ARABIC)):
        return folded
    return scripts.one_form(re.sub(OPTIONAL_MARKS, "", joined)).split("\0")
