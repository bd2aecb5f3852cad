"""Pasted text and uploaded lists in, links out."""

from downloads.links.addresses import Kind, Link, LinkError
from downloads.links.bare_ids import VIDEO_ID
from downloads.links.lists import EXTENSIONS
from downloads.links.submission import gather_links
from downloads.links.text import Found, LeftOut, find_links, require_links

__all__ = [
    "EXTENSIONS",
    "VIDEO_ID",
    "Found",
    "Kind",
    "LeftOut",
    "Link",
    "LinkError",
    "find_links",
    "gather_links",
    "require_links",
]
