"""The words that say nothing of a subject, in the languages that some comments are written in."""

from collections import Counter
from collections.abc import Iterable
from functools import cache

from downloads.search.counting import words_of
from downloads.search.folding import fold
from downloads.search.scripts import one_form

# A language is taken to be there if it has this share of the commonest words that are left.
COMMONEST, LEAST_SHARE, LEAST_WORDS = 100, 0.08, 3
# The English list was made for search engines, and leaves these at the top of every table.
MORE_ENGLISH = "also can dont even get got im just like much now one really since still will"
WITHOUT_SPACES = ("zh", "ja", "th", "ko")


def among(counts: Counter[str]) -> set[str]:
    """All lists at once would hide "war" and "die", which are German's, from English comments."""
    always, others = _lists()
    found = {word for word in counts if one_form(word) in always}
    commonest = [
        word for word, _ in counts.most_common(len(found) + COMMONEST) if word not in found
    ]
    left = set(map(one_form, commonest[:COMMONEST]))
    least = max(LEAST_WORDS, LEAST_SHARE * len(left))
    while len(left & (best := max(others, key=lambda each: len(left & each)))) >= least:
        found.update(word for word in counts if one_form(word) in best)
        left -= best
    return found


@cache
def _lists() -> tuple[set[str], list[set[str]]]:
    """The longer lists are better for East Asia. In English they have "problem" and "free"."""
    import stopwords
    import stopwordsiso

    english = [*stopwords.get_stopwords("english"), *MORE_ENGLISH.split()]
    always = _as_counted([*english, *stopwordsiso.stopwords(WITHOUT_SPACES)])
    return always, [_as_counted(stopwords.get_stopwords(e)) for e in stopwords.AVAILABLE_LANGUAGES]


def _as_counted(listed: Iterable[str]) -> set[str]:
    """A search finds "don" and "t" in "don't", so they are two words."""
    folded = list(map(fold, listed))
    parts = (word for words in words_of([e for e in folded if "'" in e]) for word in words)
    return set(map(one_form, [*folded, *parts]))
