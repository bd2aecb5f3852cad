"""The sites that comments link to."""

from collections import Counter

from django.utils.translation import gettext_lazy as _

from downloads.formats.export import N_
from downloads.search.lines import By
from downloads.summaries.base import Line, Reading, Summary, Table, most_first, value_column


def count(reading: Reading) -> Table:
    found = (sites for passage in reading.passages() for _place, sites in passage.sites())
    counts, is_cut = most_first(Counter(site for sites in found for site in sites).items())
    return Table([Line(site, n, {"line": By.SITE.of(site)}) for site, n in counts.items()], is_cut)


LINKS = Summary("links", _("Links, by site"), count, value_column(N_("Site")))
