"""The viewer's labels as lines, with a count and a share for each of some searches."""

from collections import defaultdict
from itertools import chain

from django.utils.translation import gettext_lazy as _

from downloads.formats.export import N_
from downloads.models import Label, Memberships
from downloads.search.lines import By
from downloads.summaries import comparing
from downloads.summaries.base import Line, Reading, Summary, Table, value_column


def _count(reading: Reading) -> Table:
    selection = reading.selection
    memberships, by = Memberships(selection.viewer_id), selection.conditions.filters.labelled_by
    labels = memberships.choices
    of_comment: dict[int, list[Label]] = defaultdict(list)
    for label, comments in memberships.holders(labels, by).items():
        for each in comments:
            of_comment[each].append(label)
    if not of_comment:
        return Table([])
    figures = comparing.count(
        reading,
        lambda hits: chain.from_iterable(
            filter(None, map(of_comment.get, hits.column("label_key")))
        ),
    )
    found = ((each, *figures(each)) for each in labels)
    lines = [Line(e.title, n, {"line": By.LABEL.of(e.title)}, facts) for e, n, facts in found if n]
    return Table(sorted(lines, key=lambda each: -each.comments))


LABELS = Summary("labels", _("Labels"), _count, value_column(N_("Label")), compares=True)
