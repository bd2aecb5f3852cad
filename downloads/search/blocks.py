"""Packs all that filters need of a run of comments into one compressed value.

Reading a million comments this way takes a few thousand rows. An index would not do: a search
is by substring, and trigrams cannot find two Chinese characters.

A change to what a block holds, or to what counts as a question, needs a migration that deletes the
stored blocks.
"""

import re
import struct
import threading
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from datetime import datetime
from functools import cache
from itertools import accumulate, islice, repeat, tee
from typing import NamedTuple, Protocol, Self

import zstandard

from downloads.search import contacts, masks, sameness
from downloads.search.folding import fold
from downloads.search.masks import Mask
from downloads.search.terms import Term

ROWS_PER_BLOCK = 1000  # About so many at most. A thread is never parted from its replies.
END = b"\0"  # Of each text. Folding removes it.
MARK = b"\xff"  # UTF-8 never has it.
TEXT_BYTES = bytes(range(1, 255))

REPLY, BY_UPLOADER, QUESTION, UNANSWERED = 1, 2, 4, 8
CONTACT_IN_TEXT, CONTACT_IN_NAME, COMMONPLACE = 16, 32, 64
NOBODY = 0

QUESTION_MARK = re.compile("[?¿؟‽⁉❓❔]")
ADDRESS = re.compile(r"[a-z0-9]\.[a-z]{2,12}/[!-~]*\?[\w%.-]+=[!-~]*", re.ASCII)
# These languages often ask without a mark.
ASKING_WORDS = re.compile(r"请问|請問|[吗嗎]\b|ですか\b|ますか\b|나요\b|까요\b")


class CommentFields(Protocol):
    @property
    def comment_id(self) -> str: ...
    @property
    def parent_id(self) -> str: ...
    @property
    def author(self) -> str: ...
    @property
    def author_channel_id(self) -> str: ...
    @property
    def text(self) -> str: ...
    @property
    def likes(self) -> int: ...
    @property
    def reply_count(self) -> int: ...
    @property
    def by_uploader(self) -> bool: ...
    @property
    def published_at(self) -> datetime: ...


# The columns of numbers, and how `array` holds each. Those that order are named as in SQL.
COLUMNS = {
    "id": "q",
    "published_at": "q",  # In seconds since 1970.
    "author": "q",  # See `author_key`.
    "text": "q",  # See `downloads.search.sameness`.
    "label_key": "q",  # What labels are stored under.
    "likes": "i",
    "thread": "i",  # The place of the thread's first comment.
    "replies_not_given": "i",
    "flags": "B",
}
_SIZES = accumulate((array(code).itemsize for code in COLUMNS.values()), initial=0)
BYTES_BEFORE = dict(zip(COLUMNS, _SIZES, strict=False))  # For each comment.
ORDERING_COLUMNS = ("id", "published_at", "likes")
# The number of comments, the sizes of the next three parts, and the least and the greatest value of
# each ordering column. The numbers, the names, the ids and the texts follow, each compressed.
HEADER = struct.Struct("<4I6q")


class _PerThread(threading.local):
    """A decompressor is used again for each block, and cannot be shared between threads."""

    def __init__(self) -> None:
        self.decompress = zstandard.ZstdDecompressor().decompress


_per_thread = _PerThread()


class Numbers:
    """A block's columns. Each is unpacked on first use, since matches keep their blocks."""

    def __init__(self, count: int, bounds: Sequence[int], packed: bytes, ids: bytes) -> None:
        self.count, self._bounds, self._packed, self._ids = count, bounds, packed, ids
        self._columns: dict[str, array[int]] = {}

    def __getitem__(self, name: str) -> "array[int]":
        if name not in self._columns:
            self._columns[name] = column = array(COLUMNS[name])
            start = self.count * BYTES_BEFORE[name]
            data = memoryview(_per_thread.decompress(self._packed))
            column.frombytes(data[start : start + self.count * column.itemsize])
        return self._columns[name]

    def comment_ids(self) -> list[str]:
        return Texts(memoryview(self._ids)).listed()

    def least(self, name: str) -> int:
        return self._bounds[2 * ORDERING_COLUMNS.index(name)]

    def greatest(self, name: str) -> int:
        return self._bounds[2 * ORDERING_COLUMNS.index(name) + 1]

    def flagged(self, having: int = 0, lacking: int = 0) -> Mask:
        return masks.of(self["flags"].tobytes().translate(_verdicts(having, lacking)))

    def with_any(self, name: str, values: Container[int]) -> Mask:
        return masks.of(map(values.__contains__, self[name]))


@cache
def _verdicts(having: int, lacking: int) -> bytes:
    return bytes(flags & (having | lacking) == having for flags in range(256))


class Texts:
    """A block's folded texts, or its authors' names."""

    def __init__(self, packed: memoryview) -> None:
        self._packed, self._joined = packed, b""

    @classmethod
    def of(cls, folded: list[str]) -> Self:
        texts = cls(memoryview(b""))
        texts._joined = _joined(folded)
        return texts

    def holding(self, term: Term) -> Mask:
        if term.is_literal:
            return _holding_bytes(self._unpacked(), term.text.encode())
        joined, mask = self._unpacked().decode(), 0
        for first, pattern in term.patterns.items():
            if first in joined:  # This is ten times quicker than `re`.
                # The ends between two matches tell how many texts lie between them.
                counts = map(str.count, pattern.split(joined)[:-1], repeat("\0"))
                mask |= masks.of(b"\1".join([*map(bytes, counts), b""]))
        return mask

    def holding_apart(self, word: str, signs: str, spaces: int) -> Mask:
        """Tell which texts have the word by itself, more than so many spaces after any sign."""
        joined = self._unpacked()
        for sign in signs:  # `re` finds one byte far sooner than any of several.
            joined = joined.replace(sign.encode(), MARK)
        joined = re.sub(rb"\xff[^ \xff\0]*(?: [^ \xff\0]*){,%d}" % spaces, b"*", joined)
        return _holding_bytes(b" " + joined.replace(END, b" \0 "), f" {word} ".encode())

    def listed(self) -> list[str]:
        return self._unpacked().decode().split(END.decode())[:-1]

    def picked(self, mask: Mask) -> dict[int, str]:
        """Return some of the texts by their places, and decode no others."""
        every = self._unpacked().split(END)[:-1] if mask else []
        mask &= masks.first(len(every))
        decoded = map(bytes.decode, masks.pick(every, mask))
        return dict(zip(masks.pick(range(len(every)), mask), decoded, strict=True))

    def _unpacked(self) -> bytes:
        self._joined = self._joined or _per_thread.decompress(self._packed)
        return self._joined


def _holding_bytes(joined: bytes, word: bytes) -> Mask:
    """Mark the word, and delete all but marks and ends. Splitting is slower."""
    if not word or (marked := joined.replace(word, MARK.ljust(len(word)))) == joined:
        return 0
    marks_and_ends = marked.translate(None, TEXT_BYTES)
    return masks.of(marks_and_ends.replace(MARK + END, b"\1").replace(MARK, b""))


class Unpacked(NamedTuple):
    numbers: Numbers
    names: Texts
    texts: Texts


def author_key(channel_id: str, name: str = "") -> int:
    """An author is a channel. Where the API gave none, the name stands in."""
    if not (identity := channel_id or (name.strip() and f"\0{name.strip()}")):
        return NOBODY
    return sameness.key(identity)


class Draft:
    """A block that lacks only its comments' ids, so that it can be made before they are stored."""

    def __init__(self, rows: list[CommentFields], label_key: Callable[[str], int]) -> None:
        folded = [fold(row.text) for row in rows]
        authors = [fold(row.author).strip() for row in rows]
        comment_ids = [row.comment_id for row in rows]
        self.count = len(rows)
        self._columns = _columns(rows, folded, authors, list(map(label_key, comment_ids)))
        self._names = zstandard.compress(_joined(authors), 1)
        self._ids = zstandard.compress(_joined(comment_ids), 1)
        # Every search reads them all. This level takes a third more room, and a third less time.
        self._texts = zstandard.compress(_joined(folded), -1)

    def block(self, ids: Iterator[int]) -> bytes:
        """Take an id for each comment from `ids`, and leave the rest for the next draft."""
        columns = dict(zip(COLUMNS, (list(islice(ids, self.count)), *self._columns), strict=True))
        numbers = zstandard.compress(b"".join(array(COLUMNS[n], columns[n]) for n in COLUMNS), 1)
        bounds = (end(columns[name]) for name in ORDERING_COLUMNS for end in (min, max))
        header = HEADER.pack(self.count, len(numbers), len(self._names), len(self._ids), *bounds)
        return header + numbers + self._names + self._ids + self._texts


def drafts(rows: Iterable[CommentFields], label_key: Callable[[str], int]) -> Iterator[Draft]:
    """Yield the drafts for comments that come in the order of arrival."""
    run: list[CommentFields] = []
    for row in rows:
        if len(run) >= ROWS_PER_BLOCK and not row.parent_id:
            yield Draft(run, label_key)
            run = []
        run.append(row)
    if run:
        yield Draft(run, label_key)


def pack(
    rows: Iterable[tuple[int, CommentFields]], label_key: Callable[[str], int]
) -> Iterator[bytes]:
    """Yield the blocks for pairs of an id and a comment, which come in the order of arrival."""
    for_ids, for_comments = tee(rows)
    ids = (id_ for id_, _ in for_ids)
    return (each.block(ids) for each in drafts((row for _, row in for_comments), label_key))


def unpack(data: bytes) -> Unpacked:
    count, numbers_size, names_size, ids_size, *bounds = HEADER.unpack_from(data)
    names, ids, texts = accumulate([HEADER.size + numbers_size, names_size, ids_size])
    numbers = Numbers(count, bounds, data[HEADER.size : names], data[ids:texts])
    view = memoryview(data)  # The numbers are a copy, since matches keep them.
    return Unpacked(numbers, Texts(view[names:ids]), Texts(view[texts:]))


def _joined(texts: list[str]) -> bytes:
    return END.join(map(str.encode, texts)) + END


def _columns(
    rows: list[CommentFields], texts: list[str], authors: list[str], label_keys: list[int]
) -> tuple[list[int], ...]:
    """Return all of COLUMNS but the first."""
    places = {row.comment_id: place for place, row in enumerate(rows)}
    replies = Counter([row.parent_id for row in rows])
    answered = {row.parent_id or row.comment_id for row in rows if row.by_uploader}
    bare = _bare_texts(rows, texts, authors)
    return (
        [int(row.published_at.timestamp()) for row in rows],
        [author_key(row.author_channel_id, row.author) for row in rows],
        [sameness.key(letters or text) for letters, text in zip(bare, texts, strict=True)],
        label_keys,
        [row.likes for row in rows],
        [places.get(row.parent_id, place) for place, row in enumerate(rows)],
        [row.reply_count and row.reply_count - replies[row.comment_id] for row in rows],
        [
            (REPLY if row.parent_id else UNANSWERED * (row.comment_id not in answered))
            | BY_UPLOADER * row.by_uploader
            | QUESTION * asks(text)
            | CONTACT_IN_TEXT * contacts.is_in(text)
            | CONTACT_IN_NAME * contacts.is_in(author)
            | COMMONPLACE * (not sameness.has_letters(letters))
            for row, text, author, letters in zip(rows, texts, authors, bare, strict=True)
        ],
    )


def _bare_texts(rows: list[CommentFields], texts: list[str], authors: list[str]) -> list[str]:
    """Only the names in its thread tell where a mention of "Ann Lee", or a Chinese one, ends."""
    names = defaultdict(set)
    for row, name in zip(rows, authors, strict=True):
        if " " in name or not name.isascii():
            names[row.parent_id or row.comment_id].add(name.lstrip("@"))
    return [
        sameness.bare(text, names.get(row.parent_id, ()))
        for row, text in zip(rows, texts, strict=True)
    ]


def asks(folded: str) -> bool:
    """A question is known by its marks and a few words, not by its meaning."""
    if not folded.isascii() and ASKING_WORDS.search(folded):
        return True
    return bool(QUESTION_MARK.search(ADDRESS.sub("", folded) if "=" in folded else folded))
