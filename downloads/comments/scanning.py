"""Applies a scope and filters to the blocks of snapshots. Both databases only hand out bytes."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping
from datetime import datetime
from functools import cache, lru_cache, reduce
from itertools import repeat
from operator import ge, le, or_
from typing import NamedTuple

from downloads.comments.matches import Hits
from downloads.comments.mentions import Names
from downloads.comments.pseudonyms import Pseudonyms, outside_pseudonyms
from downloads.comments.stored_blocks import blocks_of
from downloads.models.conditions import Filters
from downloads.search import blocks, masks
from downloads.search.blocks import Numbers, Texts
from downloads.search.folding import fold
from downloads.search.masks import Mask
from downloads.search.query import Query, unquoted
from downloads.search.terms import ANY_ENDING, Term

_term = lru_cache(Term)  # A term works out its patterns once, and every block needs them.


class Extent(NamedTuple):
    """How much of a snapshot is in scope."""

    last_comment: int
    oldest_thread: tuple[datetime, int] | None  # Its time and its id.
    replies: bool


def scan(extents: Mapping[int, Extent], filters: Filters, commenters: Names) -> Iterator[Hits]:
    """Judges each comment by itself, so `one_per_author` is left to the caller."""
    query = filters.text_query
    pseudonyms = Pseudonyms(filters.pseudonyms_of) if filters.pseudonyms_of else None
    for snapshot_id, (block, names, texts) in blocks_of(list(extents)):
        if pseudonyms and query.clauses:
            _replace_names(texts, query, pseudonyms, commenters)
        mask = query.passing(texts.holding)
        mask = mask and mask & _in_scope(block, extents[snapshot_id]) & _by_columns(block, filters)
        if mask and filters.author:
            mask &= _by_author(block, names, filters.author, pseudonyms)
        if mask:
            yield Hits(snapshot_id, block, mask)


def _replace_names(texts: Texts, query: Query, key: Pseudonyms, names: Names) -> None:
    """Replacing names is slow, so it is done only in texts where it can change the result."""
    parts = {outside_pseudonyms(term.text.split(ANY_ENDING)[0]) for term in query.terms}
    # The whole terms are looked for too, so that a query never matches a real name.
    terms = {*map(_term, parts), *query.terms}
    if mask := masks.ALL if "" in parts else reduce(or_, map(texts.holding, terms)):
        listed = texts.listed()
        for place in masks.pick(range(len(listed)), mask & masks.first(len(listed))):
            listed[place] = key.folded_text(listed[place], names)
        texts.replace_with(listed)


def _in_scope(block: Numbers, extent: Extent) -> Mask:
    is_whole = block.greatest("id") <= extent.last_comment
    mask = masks.first(block.count if is_whole else bisect_right(block["id"], extent.last_comment))
    if not extent.replies:
        mask &= _flagged(block, having=0, lacking=blocks.REPLY)
    if extent.oldest_thread:
        moment, id_ = extent.oldest_thread
        keys = zip(block["published_at"], block["id"], strict=True)
        is_new_enough = list(map(ge, keys, repeat((moment.timestamp(), id_))))
        mask &= masks.of(map(is_new_enough.__getitem__, block["thread"]))
    return mask


def _by_columns(block: Numbers, filters: Filters) -> Mask:
    """Apply the filters that need no text. Each narrows the mask of the comments that pass."""
    having = blocks.QUESTION * filters.questions | blocks.UNANSWERED * filters.unanswered
    lacking = blocks.REPLY * filters.top_level_only | blocks.BY_UPLOADER * filters.without_uploader
    mask = _flagged(block, having, lacking) if having or lacking else masks.ALL
    if filters.start:
        mask &= masks.of(map(ge, block["published_at"], repeat(filters.start.timestamp())))
    if filters.until:
        mask &= masks.of(map(le, block["published_at"], repeat(filters.until.timestamp())))
    if filters.least_likes:
        mask &= masks.of(map(ge, block["likes"], repeat(filters.least_likes)))
    return mask


def _flagged(block: Numbers, having: int, lacking: int) -> Mask:
    return masks.of(block["flags"].tobytes().translate(_verdicts(having, lacking)))


@cache
def _verdicts(having: int, lacking: int) -> bytes:
    return bytes(flags & (having | lacking) == having for flags in range(256))


def _by_author(block: Numbers, names: Texts, author: str, pseudonyms: Pseudonyms | None) -> Mask:
    """A part of a name, a whole name in quotation marks, or a channel's id."""
    whole = unquoted(author.strip())
    typed = (author if whole is None else whole).strip()
    name = fold(typed).removeprefix("@") or typed
    if pseudonyms:
        names.replace_with(list(map(cache(pseudonyms.name), names.listed())))
        keys = pseudonyms.keys_with(typed, block["author"])
    else:
        keys = {blocks.author_key(typed)} - {blocks.NOBODY}
    by_name = names.holding(term := _term(name))
    if by_name and whole is not None:
        by_name &= masks.of(term.is_all_of(each.removeprefix("@")) for each in names.listed())
    return by_name | masks.of(map(keys.__contains__, block["author"]))
