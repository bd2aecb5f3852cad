"""Counts the texts that hold each of many terms, in one pass, as a search for each would."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise, product, repeat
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
HAS_SPELLINGS = re.compile("[\u0591-\u06ff]")
ONE_SPELLING = str.maketrans({each: forms[0] for forms in scripts.ARABIC for each in forms})
STARTS_ANYWHERE = re.compile(f"[#{scripts.SPACELESS}]")


def words_of(folded: list[str]) -> Iterator[list[str]]:
    """Yield each text's whole words. An empty one stands where no phrase can go on."""
    joined = "\0".join(folded).encode().translate(MARK_SIGNS).decode().replace("\1", BREAK)
    if re.search(KOREAN, joined):
        joined = KOREAN_EDGE.sub(BREAK, joined)
    texts = (
        each if each.isascii() else OTHER_SIGNS.sub(BREAK, each) for each in joined.split("\0")
    )
    return map(str.split, texts if folded else (), repeat(" "))


def whole(text: str) -> Term:
    """Return the term that the text is in quotation marks."""
    return Term(text, begins_word=True, ends_word=True)


class Counting:
    """It takes words, phrases of two, hashtags, and runs of a script that has no spaces."""

    def __init__(self, wanted: Iterable[str]) -> None:
        self._counts: Counter[object] = Counter()
        self._keys: dict[str, object] = {}
        self._by_beginning: dict[str, list[Term]] = defaultdict(list)
        for text in wanted:
            if STARTS_ANYWHERE.match(text):
                term = whole(text)
                self._keys[text] = term.text
                for pair in product(*map(scripts.forms_of, term.text[:2])):
                    self._by_beginning["".join(pair)].append(term)
            else:
                [words] = map(str.split, _in_one_spelling([text]))
                self._keys[text] = words[0] if len(words) == 1 else tuple(words)
        self._spaced = {key for text, key in self._keys.items() if not STARTS_ANYWHERE.match(text)}
        self._beginnings = set(self._by_beginning)

    def add(self, folded: list[str]) -> None:
        if self._spaced:
            among = self._spaced.intersection
            found = (
                among(chain(each, pairwise(each))) for each in words_of(_in_one_spelling(folded))
            )
            self._counts.update(chain.from_iterable(found))
        if self._beginnings:
            self._counts.update(chain.from_iterable(map(self._unspaced_in, folded)))

    def __getitem__(self, text: str) -> int:
        return self._counts[self._keys[text]]

    def _unspaced_in(self, text: str) -> Iterable[str]:
        if text.isascii() and "#" not in text:
            return ()
        return {
            term.text
            for pair in self._beginnings.intersection(map(add, text, text[1:]))
            for term in self._by_beginning[pair]
            if (term.text in text and not term.ends_word) or term.is_in(text)
        }


def _in_one_spelling(folded: list[str]) -> list[str]:
    if not HAS_SPELLINGS.search(joined := "\0".join(folded)):
        return folded
    return re.sub(OPTIONAL_MARKS, "", joined).translate(ONE_SPELLING).split("\0")
