"""The links of one submission, from the page or from the command."""

from typing import BinaryIO

from django.conf import settings

from downloads.link_lists import read_links
from downloads.youtube import links


def gather_links(text: str, file: BinaryIO | None = None) -> links.Found:
    """The links in the text and in the list, each once. Raises LinkError."""
    if file is None:
        found = links.require_links(text)
    else:
        typed, listed = links.find_links(text), read_links(file.name, file)
        both: list[links.Finding] = [*typed.links, *typed.refused, *listed.links, *listed.refused]
        found = links.require(both, if_nothing="")
    if settings.DEMO:
        from downloads import demo  # It loads the stand-in, which a real run has no use for.

        demo.require_samples(found.links)
    return found
