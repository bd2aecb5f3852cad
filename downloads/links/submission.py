"""The links of one submission: in first-seen order, each once, and not too many."""

from collections.abc import Hashable, Iterable
from itertools import chain
from pathlib import PurePath
from typing import BinaryIO, NamedTuple

from django.conf import settings

from downloads import limits
from downloads.links.addresses import Link, search_for
from downloads.links.lists.files import scan_file
from downloads.links.meter import Meter
from downloads.links.refusals import LeftOut, LinkError, LinkRefusal, check_link_count
from downloads.links.text import Finding, scan_text


class Found(NamedTuple):
    links: list[Link]
    refused: list[LeftOut]


def gather_links(text: str, file: BinaryIO | None = None, *, find: str = "") -> Found:
    """Return a search for `find`, the text's links and then an uploaded list's. Or raise."""
    meter = Meter()
    typed = chain([search_for(find)] if find else [], scan_text(text, meter))
    if file is None:
        found = _require(typed)
    else:
        first = _distinct(typed)
        listed = _require(scan_file(file, meter), if_nothing=LinkRefusal.NO_LINKS_IN_FILE)
        found = _require([*first.links, *first.refused, *listed.links, *listed.refused])
    if settings.DEMO:
        from downloads.links.samples import require_samples

        require_samples(found.links)
    return found


def require_links(text: str) -> Found:
    """Return the text's links. Raise LinkError if none is usable, or there are too many."""
    return _require(scan_text(text, Meter()))


def find_links(text: str) -> Found:
    return _distinct(scan_text(text, Meter()))


def without_findings(entries: list[str]) -> list[str]:
    """Return the entries with nothing like a link. They are read twice, so get half the steps."""
    meter = Meter(limits.STEPS_PER_LIST // 2)
    meter.spend(sum(map(len, entries)) // 4)  # On the way, the text is copied several times.
    return [each for each in entries if each and not list(scan_text(each, meter))]


def name_of_list(path: str) -> str:
    """Return the name that a download takes from the file that it came from."""
    name = "".join(each if each.isprintable() else " " for each in PurePath(path).name)
    return " ".join(name.split())[: limits.NAME_CHARACTERS]


def _distinct(findings: Iterable[Finding], *, is_limited: bool = False) -> Found:
    found, seen = Found([], []), set[Hashable]()
    for finding in findings:
        identity = finding.identity if isinstance(finding, Link) else finding
        if identity in seen:
            continue
        seen.add(identity)
        if isinstance(finding, LeftOut):
            found.refused.append(finding)
            continue
        found.links.append(finding)
        if is_limited:
            check_link_count(len(found.links))
    return found


def _require(findings: Iterable[Finding], if_nothing: LinkRefusal = LinkRefusal.NO_LINKS) -> Found:
    found = _distinct(findings, is_limited=True)
    if not found.links:
        raise LinkError(LinkRefusal(found.refused[0].code) if found.refused else if_nothing)
    return found
