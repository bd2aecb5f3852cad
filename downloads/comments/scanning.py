"""Applies a scope and filters to the blocks of snapshots. Both databases only hand out bytes."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from datetime import datetime
from functools import cache, lru_cache, reduce
from itertools import repeat
from operator import ge, le, or_
from typing import NamedTuple

from downloads.comments.matches import Hits
from downloads.comments.mentions import Names
from downloads.comments.pseudonyms import Pseudonyms, outside_pseudonyms
from downloads.comments.stored_blocks import blocks_of
from downloads.models import Video
from downloads.models.conditions import Filters
from downloads.search import blocks, lookalikes, masks
from downloads.search.blocks import Numbers, Texts
from downloads.search.folding import fold
from downloads.search.masks import Mask
from downloads.search.query import Query, unquoted
from downloads.search.terms import ANY_ENDING, Term

term = lru_cache(Term)  # A term works out its patterns once, and every block needs them.


class Extent(NamedTuple):
    """How much of a snapshot is in scope."""

    last_comment: int
    oldest_thread: tuple[datetime, int] | None  # Its time and its id.
    replies: bool
    video: Video
    replaced: Sequence[int]  # In order, the ids of the rows that a later layer has taken out.


def scan(extents: Mapping[int, Extent], filters: Filters, commenters: Names) -> Iterator[Hits]:
    """Judges each comment by itself, so `Selection` applies the other filters afterwards."""
    query = filters.text_query
    pseudonyms = Pseudonyms(filters.pseudonyms_of) if filters.pseudonyms_of else None
    like_uploader = _tests_for_lookalikes(extents) if filters.lookalikes else {}
    for snapshot_id, (block, names, texts) in blocks_of(list(extents)):
        mask = matching(query, texts, pseudonyms, commenters)
        mask = mask and mask & _in_scope(block, extents[snapshot_id]) & _by_columns(block, filters)
        if mask and filters.author:
            mask &= _by_author(block, names, filters.author, pseudonyms)
        if mask and filters.lookalikes:
            is_alike = like_uploader[snapshot_id]
            mask &= 0 if pseudonyms else masks.of(map(is_alike, names.listed()))
        if mask:
            yield Hits(snapshot_id, block, mask)


def matching(query: Query, texts: Texts, pseudonyms: Pseudonyms | None, names: Names) -> Mask:
    if pseudonyms and query.clauses:
        texts = copy(texts)  # A name that is replaced twice would get another pseudonym.
        _replace_names(texts, query, pseudonyms, names)
    return query.passing(texts.holding)


def _replace_names(texts: Texts, query: Query, key: Pseudonyms, names: Names) -> None:
    """Replacing names is slow, so it is done only in texts where it can change the result."""
    parts = {outside_pseudonyms(each.text.split(ANY_ENDING)[0]) for each in query.terms}
    # The whole terms are looked for too, so that a query never matches a real name.
    terms = {*map(term, parts), *query.terms}
    if mask := masks.ALL if "" in parts else reduce(or_, map(texts.holding, terms)):
        listed = texts.listed()
        for place in masks.pick(range(len(listed)), mask & masks.first(len(listed))):
            listed[place] = key.folded_text(listed[place], names)
        texts.replace_with(listed)


def _stored_by_then(block: Numbers, extent: Extent) -> Mask:
    is_whole = block.greatest("id") <= extent.last_comment
    mask = masks.first(block.count if is_whole else bisect_right(block["id"], extent.last_comment))
    ids = extent.replaced
    near = ids[bisect_left(ids, block.least("id")) : bisect_right(ids, block.greatest("id"))]
    return mask & ~block.with_any("id", set(near)) if near else mask


def _in_scope(block: Numbers, extent: Extent) -> Mask:
    mask = _stored_by_then(block, extent)
    if not extent.replies:
        mask &= block.flagged(lacking=blocks.REPLY)
    if extent.oldest_thread:
        moment, id_ = extent.oldest_thread
        keys = zip(block["published_at"], block["id"], strict=True)
        is_new_enough = list(map(ge, keys, repeat((moment.timestamp(), id_))))
        mask &= masks.of(map(is_new_enough.__getitem__, block["thread"]))
    return mask


def _by_columns(block: Numbers, filters: Filters) -> Mask:
    """Apply the filters that need no text. Each narrows the mask of the comments that pass."""
    having = blocks.QUESTION * filters.questions | blocks.UNANSWERED * filters.unanswered
    is_by_others = filters.without_uploader or filters.lookalikes
    lacking = blocks.REPLY * filters.top_level_only | blocks.BY_UPLOADER * is_by_others
    mask = block.flagged(having, lacking) if having or lacking else masks.ALL
    if filters.with_link:
        in_name = 0 if filters.pseudonyms_of else block.flagged(blocks.CONTACT_IN_NAME)
        mask &= block.flagged(blocks.CONTACT_IN_TEXT) | in_name
    if filters.start:
        mask &= masks.of(map(ge, block["published_at"], repeat(filters.start.timestamp())))
    if filters.until:
        mask &= masks.of(map(le, block["published_at"], repeat(filters.until.timestamp())))
    if filters.least_likes:
        mask &= masks.of(map(ge, block["likes"], repeat(filters.least_likes)))
    return mask


def _tests_for_lookalikes(extents: Mapping[int, Extent]) -> dict[int, Callable[[str], bool]]:
    """The uploader has a channel's title, and in comments a handle that may differ from it."""
    own = {pk: {fold(each.video.channel_title)} for pk, each in extents.items()}
    for pk, (block, names, _texts) in blocks_of(list(extents)):
        if mask := block.flagged(blocks.BY_UPLOADER) & _stored_by_then(block, extents[pk]):
            own[pk].update(masks.pick(names.listed(), mask))
    return {pk: lookalikes.test_for(each) for pk, each in own.items()}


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
    by_name = names.holding(term(name))
    if by_name and whole is not None:
        by_name &= masks.of(term(name).is_all_of(e.removeprefix("@")) for e in names.listed())
    return by_name | block.with_any("author", keys)
