"""Applies a scope and filters to the blocks of snapshots. Both databases only hand out bytes."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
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
# Names are replaced in so many texts in the time that another pass over their block takes.
MANY_TEXTS = 12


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
    if not (pseudonyms and query.clauses):
        return query.passing(texts.holding)
    # Replacing names is slow, so it is done only in texts where it can change the result.
    holding = cache(texts.holding)
    unsure = reduce(or_, (_unsure_of(each, texts, holding, names) for each in query.terms))
    changed = {
        place: shown
        for place, stored in texts.picked(unsure).items()
        if (shown := pseudonyms.folded_text(stored, names)) != stored
    }
    passing = query.passing(Texts.of(list(changed.values())).holding) & masks.first(len(changed))
    return query.passing(holding) & ~masks.at(changed) | masks.at(masks.pick(changed, passing))


def _unsure_of(asked: Term, texts: Texts, holding: Callable[[Term], Mask], names: Names) -> Mask:
    """Tell which texts may lose the term with their names, or gain it with their pseudonyms."""
    part, held = outside_pseudonyms(asked.text.split(ANY_ENDING)[0]), holding(asked)
    unsure = held | holding(term(part)) if part else masks.ALL
    if held.bit_count() < MANY_TEXTS:
        return unsure
    return unsure & ~names.outside_mentions(asked.text, texts)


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
        names = Texts.of(list(map(cache(pseudonyms.name), names.listed())))
        keys = pseudonyms.keys_with(typed, block["author"])
    else:
        keys = {blocks.author_key(typed)} - {blocks.NOBODY}
    by_name = names.holding(term(name))
    if by_name and whole is not None:
        by_name &= masks.of(term(name).is_all_of(e.removeprefix("@")) for e in names.listed())
    return by_name | block.with_any("author", keys)
