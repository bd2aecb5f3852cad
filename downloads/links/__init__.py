"""Pasted text and uploaded lists in, links out."""

from downloads.links.addresses import Kind, Link
from downloads.links.bare_ids import VIDEO_ID
from downloads.links.lists.files import EXTENSIONS
from downloads.links.refusals import LeftOut, LinkError, LinkRefusal
from downloads.links.submission import Found, find_links, gather_links, require_links

__all__ = [
    "EXTENSIONS",
    "VIDEO_ID",
    "Found",
    "Kind",
    "LeftOut",
    "Link",
    "LinkError",
    "LinkRefusal",
    "find_links",
    "gather_links",
    "require_links",
]
