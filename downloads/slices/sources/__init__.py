"""A reader for each kind of link that names many videos. `reader.Reader` is their interface."""

from typing import Any

from downloads.links import Kind, Link
from downloads.slices.api_use import ApiUse
from downloads.slices.sources.playlists import PlaylistReader
from downloads.slices.sources.reader import Reader
from downloads.slices.sources.searches import SearchReader


def reader_for(link: Link, use: ApiUse, place: dict[str, Any], taken: list[str]) -> Reader:
    """`place` is where a reader left off, and `taken` has the videos of the links before it."""
    if link.kind == Kind.SEARCH:
        return SearchReader(link, use, place, taken)
    return PlaylistReader(link, use, place)
