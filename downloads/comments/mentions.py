"""Finds whom a text names. Nothing marks where a name ends, so the commenters' names decide.

It reads folded text, which is all that a search has. So a search and a page find the same names.
"""

import re
from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache, partial
from typing import NamedTuple, Self
from urllib.parse import unquote

from downloads.comments import handles
from downloads.comments.stored_blocks import blocks_of
from downloads.models import Snapshot
from downloads.search.blocks import Texts
from downloads.search.folding import fold
from downloads.search.masks import Mask

LONGEST_NAME = 100
BEGINNING = 3  # Characters.
BUCKETS = 256
DOWNLOADS_REMEMBERED = 4

# What a name follows: an at sign, the plus that old replies begin with, or a channel's address.
SIGN = re.compile(r"@+|%(?:25)?40|\A ?(?P<plus>\+)|youtube\.com(?:/|%2f)(?:c|user)(?:/|%2f)")
IN_SIGNS = "@%+/"  # Each sign has one of these.
LEADING = re.compile(r" ?[@+]")
NUMBER = re.compile(r"\d{1,4}(?:[.-]\d+)*")
TIME = re.compile(r"\d\d?:\d\d")
MAIL_DOMAIN = re.compile(
    r"(?:(?<=[a-z0-9]@)|(?<=[a-z0-9]%40))[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}", re.ASCII
)
TWO_WORDS = re.compile(r"(\w{1,30}) (\w{1,30})")
RUNS_REMEMBERED = 20_000
WORDS_REMEMBERED = 50_000


class Commenters:
    """A set of folded names without their at signs, small enough to keep between pages.

    It holds only a hash and the beginning of each.
    """

    def __init__(self, batches: Iterable[Iterable[str]] = ()) -> None:
        self.beginnings: set[str] = set()
        self.most_spaces = 0
        lengths: set[int] = set()
        # Sorting a bucket at a time takes no room to speak of.
        buckets: dict[int, array[int]] = defaultdict(partial(array, "q"))
        for batch in batches:
            names = {each.lstrip("@") for each in batch}
            lengths.update(map(len, names))
            spaces = [each.count(" ") for each in names if " " in each]
            self.most_spaces = max([self.most_spaces, *spaces])
            self.beginnings.update([each[:BEGINNING] for each in names])
            for hashed in map(hash, names):
                buckets[hashed % BUCKETS].append(hashed)
        self.lengths = sorted((n for n in lengths if 0 < n <= LONGEST_NAME), reverse=True)
        self._buckets = {n: array("q", sorted(set(buckets.pop(n)))) for n in list(buckets)}

    @staticmethod
    def of(snapshots: Iterable[Snapshot]) -> "Commenters":
        return _read_commenters(
            frozenset((each.pk, each.started_at, each.last_comment) for each in snapshots)
        )

    def __contains__(self, name: str) -> bool:
        hashed = hash(name)
        bucket = self._buckets.get(hashed % BUCKETS, ())
        place = bisect_left(bucket, hashed)
        return place < len(bucket) and bucket[place] == hashed


@lru_cache(maxsize=DOWNLOADS_REMEMBERED)
def _read_commenters(states: frozenset[tuple[int, object, int]]) -> Commenters:
    """A snapshot only grows, so its start and its last comment tell whether it is the same."""
    stored = blocks_of([pk for pk, *_ in states])
    return Commenters(block.names.listed() for _, block in stored)


class Mention(NamedTuple):
    start: int  # Of the name, after its sign.
    end: int
    name: str  # As `plain` spells it.


def plain(name: str) -> str:
    """Return the spelling in which a mention equals its author's name."""
    return fold(name).strip().lstrip("@")


def has_sign(folded: str) -> bool:
    """This quick test spares most comments the search for mentions."""
    may_have = "%" in folded or "+" in folded or "/" in folded
    return "@" in folded or (may_have and bool(SIGN.search(folded)))


class Names:
    """Finds the mentions of some people in folded texts."""

    def __init__(self, authors: Iterable[str] = ()) -> None:
        self._read: Callable[[], Commenters] = lambda: Commenters([map(plain, authors)])
        self._handles_in = lru_cache(RUNS_REMEMBERED)(self._find_handles)
        self._ordinary: set[str] = set()  # Words that were found to have no handle in them.

    @classmethod
    def read_by(cls, read: Callable[[], Commenters]) -> Self:
        """Put off reading the commenters until a text is looked at."""
        names = cls()
        names._read = read
        return names

    @cached_property
    def _commenters(self) -> Commenters:
        return self._read()

    def mentions(self, text: str) -> list[Mention]:
        """List any name after a sign, and commenters' handles without one, in the text's order."""
        found = list(self._signed(text)) if has_sign(text) else []
        words = text.split()
        if found and found[0].start == 1 and found[0].end >= len(words[0]):
            del words[0]  # Any handle in it lies within the mention that begins the text.
        if self._ordinary.issuperset(words) or all(map(self._is_ordinary, words)):
            return found
        return list(_without_overlaps([*found, *self._bare(text)]))

    def outside_mentions(self, word: str, texts: Texts) -> Mask:
        """Tell which texts have the word by itself, and too far from any sign to be in a name."""
        if not (word.isalnum() and self._is_ordinary(word)):
            return 0
        spaces = max(self._commenters.most_spaces, 1)  # See `_spelled_apart`.
        return texts.holding_apart(word, IN_SIGNS, spaces)

    def leading(self, text: str) -> Mention | None:
        sign = SIGN.search(text) if LEADING.match(text) else None
        return self._after(sign) if sign else None

    def _is_ordinary(self, word: str) -> bool:
        if word not in self._ordinary:
            if any(map(self._handles_in, handles.RUN.findall(word))):
                return False
            if len(self._ordinary) >= WORDS_REMEMBERED:
                self._ordinary.clear()
            self._ordinary.add(word)
        return True

    def _signed(self, text: str) -> Iterator[Mention]:
        end = 0
        for sign in SIGN.finditer(text):
            if sign.start() >= end and (mention := self._after(sign)):
                end = mention.end
                yield mention

    def _after(self, sign: re.Match[str]) -> Mention | None:
        text, start = sign.string, sign.end()
        if TIME.match(text, start):
            return None
        known = filter(None, [self._known(text, start), self._spelled_apart(text, start)])
        mention = max(known, key=lambda each: each.end, default=None) or _any_handle(sign)
        is_a_vote = mention and sign["plus"] and NUMBER.fullmatch(mention.name)
        return None if is_a_vote else mention

    def _known(self, text: str, start: int) -> Mention | None:
        """Find the longest known name, so that @ann is not found in @anna."""
        commenters = self._commenters
        words = text[start : start + LONGEST_NAME].split(" ")[: commenters.most_spaces + 1]
        longest = len(" ".join(words))
        for length in commenters.lengths:
            if length > longest or not handles.WORD_EDGE.match(text, end := start + length):
                continue
            if (name := text[start:end]) not in commenters:
                continue
            # A name with a space is no handle, so what follows it is not part of it.
            if " " in name or not (rest := handles.REST_OF_A_HANDLE.match(text, end)):
                return Mention(start, end, name)
            if handles.UNSPACED_LETTER.match(name[-1]):  # A shorter name would leave some of it.
                return Mention(start, rest.end(), name + rest[0])
        return None

    def _spelled_apart(self, text: str, start: int) -> Mention | None:
        """Old replies say @Ann Lee to someone whose name has since become @annlee."""
        if words := TWO_WORDS.match(text, start):
            for joint in ("", ".", "_", "-"):
                if (name := joint.join(words.groups())) in self._commenters:
                    return Mention(start, words.end(), name)
        return None

    def _bare(self, text: str) -> Iterator[Mention]:
        for run in handles.RUN.finditer(text):
            for start, end, name in self._handles_in(run[1]):
                yield Mention(run.start(1) + start, run.start(1) + end, name)

    def _find_handles(self, run: str) -> tuple[Mention, ...]:
        commenters, is_edge = self._commenters, handles.WORD_EDGE.match
        beginnings, places = commenters.beginnings, range(len(run) - BEGINNING + 1)
        starts = [at for at in places if run[at : at + BEGINNING] in beginnings]
        return tuple(
            Mention(start, end, name)
            for start in starts
            if is_edge(run, start)
            for end in range(start + BEGINNING, min(start + handles.LONGEST, len(run)) + 1)
            if is_edge(run, end)
            and (name := run[start:end]) in commenters
            and handles.is_distinctive(name)
        )


def _any_handle(sign: re.Match[str]) -> Mention | None:
    """Take whatever looks like a handle, unless it is a number, as in @2, or a mail address."""
    text, start = sign.string, sign.end()
    if not (handle := handles.HANDLE.match(text, start)) or MAIL_DOMAIN.match(text, start):
        return None
    name = plain(unquote(handle[0]))
    is_name = name[:1].isalpha() if sign["plus"] else not NUMBER.fullmatch(name)
    return Mention(start, handle.end(), name) if is_name else None


def _without_overlaps(mentions: list[Mention]) -> Iterator[Mention]:
    """Of two mentions that begin together, keep the longer. Cut one that overlaps another."""
    end = 0
    for mention in sorted(mentions, key=lambda each: (each.start, -each.end)):
        if mention.end > end:
            yield mention._replace(start=max(mention.start, end))
            end = mention.end
