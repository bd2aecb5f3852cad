"""Finds the words and phrases that are worth counting, in a sample of the comments."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, pairwise

from downloads.search import contacts, masks, scripts
from downloads.search.counting import words_of
from downloads.summaries import stop_words
from downloads.summaries.base import Reading

SAMPLE = 10_000
CANDIDATES = 2_000
LONGEST_WORD = 40
# Multiples of this lie evenly, so the sample follows no rhythm of the comments' order.
GOLDEN_RATIO = (5**0.5 - 1) / 2

NAME_OR_HASHTAG = re.compile(
    rf"[@#](?:{scripts.IN_A_WORD}|[_.·{scripts.UNSPACED}-])+|anon-[0-9a-f]{{12}}"
)
SPACELESS_RUN = re.compile(f"[{scripts.SPACELESS}]{{2,}}")
# Hiragana alone spell Japanese grammar, and the word breaker cuts endings into such pieces.
NO_WORD = re.compile("[\u3040-\u309f]+|[\\d\\W]+")


def candidates(reading: Reading) -> list[str]:
    """Each is in the spelling that is used most. The commonest come first."""
    spaced, unspaced = _sample(reading)
    words = Counter(chain.from_iterable(map(set, chain(spaced, unspaced))))
    unwanted = stop_words.among(words)
    wanted = {each for each in words.keys() - unwanted if _is_word(each)}
    counts = Counter({each: words[each] for each in wanted})
    for texts, joint in ((spaced, " "), (unspaced, "")):
        pairs = (pair for each in texts for pair in set(pairwise(each)) if wanted.issuperset(pair))
        counts.update({joint.join(pair): n for pair, n in Counter(pairs).items() if n > 1})
    return commonest_spellings(counts, CANDIDATES)


def commonest_spellings(counts: Counter[str], most: int) -> list[str]:
    spellings: dict[str, str] = {}
    for text in sorted(counts, key=lambda each: (-counts[each], each)):
        spellings.setdefault(scripts.one_form(text), text)
        if len(spellings) == most:
            break
    return list(spellings.values())


def _sample(reading: Reading) -> tuple[list[list[str]], list[list[str]]]:
    """Return the words of each comment: those with spaces between them, and the others."""
    share = SAMPLE / max(len(reading.selection.matches), 1)
    texts: list[str] = []
    for passage in reading.passages():
        sampled = masks.of(pk * GOLDEN_RATIO % 1 < share for pk in passage.hits.block["id"])
        texts += map(_prose, passage.listed(sampled))
    runs = filter(None, (" ".join(SPACELESS_RUN.findall(e)) for e in texts if not e.isascii()))
    return list(words_of(texts)), list(_broken(runs))


def _prose(folded: str) -> str:
    """Links, mentions and hashtags have their own summaries."""
    return NAME_OR_HASHTAG.sub(",", contacts.without_addresses(folded))


def _broken(runs: Iterator[str]) -> Iterator[list[str]]:
    for each in runs:
        from icu4py.breakers import WordBreaker  # Its dictionaries are large.

        yield list(WordBreaker(each, "und"))


def _is_word(text: str) -> bool:
    """A single Chinese character is found in too many other words for its count to mean much."""
    return 1 < len(text) <= LONGEST_WORD and not NO_WORD.fullmatch(text)
