"""Reads the rows of many copies at once, some of which are made of layers."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from downloads.models import Comment, Excerpt, Replacement, Snapshot
from project.chunks import in_chunks


def by_layer(excerpts: Iterable[Excerpt]) -> dict[int, Excerpt]:
    """Return each excerpt under every `snapshot_id` that its rows and its removals may have."""
    stored = ((each, each.snapshot) for each in excerpts if each.snapshot)
    return {pk: each for each, snapshot in stored for pk in (snapshot.pk, *snapshot.layers)}


def replaced_in(snapshots: Iterable[Snapshot]) -> dict[int, list[int]]:
    """Return by snapshot, in order, the keys of the rows that its layers have taken out."""
    tops = {pk: each.pk for each in snapshots for pk in each.layers[1:]}
    found = defaultdict(list)
    for some in in_chunks(list(tops)):
        rows = Replacement.objects.filter(layer__in=some).values_list("layer", "comment")
        for layer, key in rows:
            found[tops[layer]].append(key)
    return {pk: sorted(keys) for pk, keys in found.items()}


def comments_in(snapshots: Sequence[Snapshot], **fields: object) -> Iterator[Comment]:
    """Yield the few comments of these copies that have those fields."""
    tops = {pk: each for each in snapshots for pk in each.layer_ids}
    for some in in_chunks(list(tops)):
        for row in Comment.objects.filter(snapshot__in=some, **fields):
            copy = tops[row.snapshot_id]
            if not copy.layers or copy.all_comments.filter(pk=row.pk).exists():
                yield row
