"""Draws the comments with the smallest SHA-256 of `SEED:comment_id`, which anyone can check."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from datetime import date, timedelta
from functools import cache
from hashlib import sha256
from itertools import repeat

from downloads.comments.matches import Hits, Matches
from downloads.models.conditions import Filters, Per

DAY_SECONDS = 24 * 3600
ABOVE_ALL = b"\xff" * 33


def draw(population: Matches, filters: Filters) -> Matches:
    assert filters.sample
    size, seed = filters.sample, filters.seed
    best: dict[Hashable, list[tuple[bytes, int]]] = defaultdict(list)
    # Nearly every digest is above its group's bound, so few are ever held.
    bounds: dict[Hashable, bytes] = defaultdict(lambda: ABOVE_ALL)
    for hits in population.hits:
        ids = hits.comment_ids()
        for group, id_, pk in zip(_groups(hits, filters), ids, hits.column("id"), strict=False):
            if (digest := sha256(f"{seed}:{id_}".encode()).digest()) < bounds[group]:
                best[group].append((digest, pk))
                if len(best[group]) > 2 * size:
                    best[group] = sorted(best[group])[:size]
                    bounds[group] = best[group][-1][0]
    drawn = {pk for some in best.values() for _, pk in sorted(some)[:size]}
    return population.among(drawn)


def _groups(hits: Hits, filters: Filters) -> Iterable[Hashable]:
    if filters.sample_per == Per.MONTH:
        return (_month(each // DAY_SECONDS) for each in hits.column("published_at"))
    return repeat(hits.snapshot_id if filters.sample_per == Per.VIDEO else None)


@cache
def _month(day: int) -> date:
    """Months are those of UTC, so that nobody's time zone changes a sample."""
    return (date(1970, 1, 1) + timedelta(days=day)).replace(day=1)
