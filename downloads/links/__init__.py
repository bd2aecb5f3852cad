"""Pasted text and uploaded lists in, links out."""

from downloads.links.addresses import Kind, Link, Tab, search_for
from downloads.links.meter import check_row_length
from downloads.links.refusals import LeftOut, LinkError, LinkRefusal, check_link_count, leave_out
from downloads.links.submission import (
    Found,
    find_links,
    gather_links,
    name_of_list,
    require_links,
    without_findings,
)
from downloads.links.text import as_link, as_words
