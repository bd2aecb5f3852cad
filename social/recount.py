"""Repairs counts that have drifted from the relations, say after a change made in SQL."""

from django.db.models import Count

from project.chunks import in_chunks
from project.database.bulk import upsert
from project.jobs.exclusive import exclusive
from social import cache, counts
from social.models import Control

OWNERS_PER_REPAIR = 200


def recount(*, dry_run: bool = False, wait: bool = False) -> dict[str, int]:
    return recount_videos(dry_run=dry_run, wait=wait) | recount_people(dry_run=dry_run, wait=wait)


@exclusive
def recount_videos(*, dry_run: bool = False) -> dict[str, int]:
    return {"videos": _recount([counts.LIKES_RECEIVED], dry_run)}


@exclusive
def recount_people(*, dry_run: bool = False) -> dict[str, int]:
    return {"people": _recount([counts.FOLLOWERS, counts.FOLLOWING, counts.LIKES_GIVEN], dry_run)}


def _recount(tallies: list[counts.Tally], dry_run: bool) -> int:
    """The long search takes no lock, so what it finds is counted again under the lock."""
    drifted: set[int] = set()
    for tally in tallies:
        for suspects in in_chunks(sorted(_drift(tally)), OWNERS_PER_REPAIR):
            with Control.locked():
                true_counts = _drift(tally, suspects)
                if not dry_run:
                    _repair(tally, true_counts)
            drifted.update(true_counts)
    return len(drifted)


def _drift(tally: counts.Tally, owners: list[int] | None = None) -> dict[int, int]:
    """The true count of each owner whose stored one differs."""
    relations, rows = tally.counted(), tally.table._default_manager.all()
    if owners is not None:
        relations = relations.filter(**{f"{tally.end}__in": owners})
        rows = rows.filter(pk__in=owners)
    true = dict(relations.values_list(tally.end).annotate(Count("pk")))
    stored = dict(rows.exclude(**{tally.column: 0}).values_list("pk", tally.column))
    return {pk: true.get(pk, 0) for pk in true | stored if true.get(pk) != stored.get(pk)}


def _repair(tally: counts.Tally, true_counts: dict[int, int]) -> None:
    rows = [tally.table(pk=pk, **{tally.column: count}) for pk, count in true_counts.items()]
    upsert(tally.table, rows, tally.column)
    cache.invalidate(map(tally.key, true_counts))
