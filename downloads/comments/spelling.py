"""Keeps a file that an older version filtered to the comments that it holds."""

from array import array
from unicodedata import normalize

from downloads.comments.matches import Matches
from downloads.models import Comment
from downloads.models.conditions import Filters
from downloads.search.query import unquoted
from project.chunks import in_chunks


def as_spelled(matches: Matches, filters: Filters) -> Matches:
    """Blocks have lost accents and the like, so this reads the rows of the matches."""
    phrase, author = _plain(filters.search), (unquoted(filters.author) or filters.author).strip()
    name, kept = _plain(author).removeprefix("@"), set()
    for some in in_chunks(array("q", matches.column("id"))):
        rows = Comment.objects.filter(pk__in=some)
        for pk, text, writer, channel in rows.values_list(
            "pk", "text", "author", "author_channel_id"
        ):
            if phrase in _plain(text) and (name in _plain(writer) or author == channel):
                kept.add(pk)
    return matches.among(kept)


def _plain(text: str) -> str:
    return normalize("NFKC", text).casefold()
