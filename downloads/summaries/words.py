"""Words and phrases: the commonest, and those that are more common here than elsewhere."""

from collections.abc import Iterable
from dataclasses import replace
from math import log

from django.utils.translation import gettext_lazy as _

from downloads.comments.matches import Hits
from downloads.formats.export import N_
from downloads.models.conditions import Keep
from downloads.search import masks
from downloads.search.counting import Counting
from downloads.search.lines import of_word
from downloads.summaries import periods, vocabulary
from downloads.summaries.base import Line, Reading, Summary, Table, number_column, value_column

MOST = 1_000
# An unusual word has so many comments, so many times its share elsewhere, and such a G²
# (Dunning's log-likelihood) as chance gives once in a hundred times.
LEAST_COMMENTS, LEAST_RATIO, LEAST_SURPRISE = 3, 1.5, 6.63


def counted(
    reading: Reading, wanted: Iterable[str], others: Iterable[Hits] | None = None, holding: str = ""
) -> tuple[dict[str, int], int]:
    """Return the comments that have each, most first, and the number of all comments."""
    counting, total = Counting(wanted := list(wanted)), 0
    for passage in reading.passages(others) if wanted else ():
        counting.add(passage.listed(passage.holding(holding) if holding else masks.ALL))
        total += passage.hits.mask.bit_count()
    counts = {each: counting[each] for each in wanted if counting[each]}
    return dict(sorted(counts.items(), key=lambda each: (-each[1], each[0]))), total


def table_of(counts: dict[str, int]) -> Table:
    lines = [Line(text, n, {"line": of_word(text)}) for text, n in counts.items()]
    return Table(lines[:MOST], len(lines) > MOST)


def _own(reading: Reading) -> tuple[dict[str, int], int]:
    return counted(reading, vocabulary.candidates(reading))


def _unusual(reading: Reading) -> Table:
    selection, filters = reading.selection, reading.selection.conditions.filters
    if not filters.unmuted():
        return Table([])
    everything = selection.context().hiding(filters.mutes if filters.muted == Keep.HIDE else ())
    return _contrasted(reading, selection.matches.others_in(everything.hits()))


def _rising(reading: Reading) -> Table:
    before = periods.before(reading.selection, reading.zone)
    return _contrasted(reading, before.hits()) if before else Table([])


def _contrasted(reading: Reading, against: Iterable[Hits]) -> Table:
    """What was searched for is left out, since it is no finding."""
    counts, total = reading.shared(_own)
    searched = reading.selection.conditions.filters.wanted_terms
    common = (word for word, n in counts.items() if n >= LEAST_COMMENTS)
    wanted = [word for word in common if not any(each.is_in(word) for each in searched)]
    elsewhere, others = counted(reading, wanted, against)
    ranks = {e: _surprise(counts[e], total, elsewhere.get(e, 0), others) for e in wanted if others}
    words = sorted((e for e in ranks if ranks[e] >= LEAST_SURPRISE), key=lambda e: -ranks[e])
    table = table_of({each: counts[each] for each in words})
    sizes = {"of": total, "elsewhere_of": others}
    lines = [
        e._replace(facts={"elsewhere": elsewhere.get(e.value, 0), **sizes}) for e in table.lines
    ]
    return table._replace(lines=lines)


def _surprise(here: int, total: int, there: int, others: int) -> float:
    if here / total < LEAST_RATIO * there / others:
        return 0
    share = (here + there) / (total + others)
    cells = [(n, size * share) for n, size in ((here, total), (there, others))]
    cells += [(size - n, size * (1 - share)) for n, size in ((here, total), (there, others))]
    return 2 * sum(seen * log(seen / expected) for seen, expected in cells if seen)


WORDS = Summary(
    "words",
    _("Words and phrases"),
    lambda reading: table_of(reading.shared(_own)[0]),
    value_column(N_("Word or phrase")),
)
UNUSUAL = replace(
    WORDS,
    name="unusual",
    title=_("Unusually common here"),
    count=_unusual,
    facts=(
        number_column("of", N_("Out of")),
        number_column("elsewhere", N_("Elsewhere")),
        number_column("elsewhere_of", N_("Out of")),
    ),
)
RISING = replace(
    UNUSUAL, name="rising", title=_("Rising words"), count=_rising, refusal=periods.refusal
)
