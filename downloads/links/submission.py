"""The links of one submission, from the page or from the command."""

from typing import BinaryIO

from django.conf import settings

from downloads.links.lists import read_links
from downloads.links.text import Finding, Found, find_links, require, require_links


def gather_links(text: str, file: BinaryIO | None = None) -> Found:
    """The links in the text and in the list, each once. Raises LinkError."""
    if file is None:
        found = require_links(text)
    else:
        typed, listed = find_links(text), read_links(file.name, file)
        both: list[Finding] = [*typed.links, *typed.refused, *listed.links, *listed.refused]
        found = require(both, if_nothing="")
    if settings.DEMO:
        from downloads.demo.site import require_samples

        require_samples(found.links)
    return found
