"""Replaces what names a commenter with a hash, under a key that is one person's own."""

import re
from collections.abc import Iterable
from copy import copy
from functools import lru_cache
from hashlib import blake2b
from itertools import islice
from string import hexdigits

from django.utils.crypto import salted_hmac

from downloads.comments.mentions import Mention, Names, plain
from downloads.models import Comment
from downloads.models.conditions import Conditions, Filters
from downloads.search.blocks import CommentFields, author_key
from downloads.search.folding import fold, spelled_out
from downloads.search.highlighting import origins

# In a text, the id in a link to a comment or to a channel.
LINKED_ID = re.compile(r"(?<=[?&]lc=)(?P<comment>[\w.-]*[\w-])|(?<=/channel/)[\w-]+", re.ASCII)
CHANNEL = "channel-"
# A pseudonym in a text is one of these, a hyphen and hexadecimal digits.
LABELS = ("anon", "channel", "comment")


def is_private(filters: Filters, conditions: Conditions) -> bool:
    """Tell whether only the person who typed these filters may see their text.

    Any search may be a name, and beside the rows that it found it would undo a pseudonym.
    """
    return bool(conditions.pseudonyms_of or filters.pseudonyms_of)


@lru_cache
def outside_pseudonyms(word: str) -> str:
    """Return a part of the word, perhaps empty, that no pseudonym can have put in a text."""
    if "-" in word or any(word in label for label in LABELS):
        return ""
    rest = word.lstrip(hexdigits)
    beginnings = (label[:end] for label in LABELS for end in range(len(label) + 1))
    overlap = max(len(each) for each in beginnings if word.endswith(each))
    return rest[: max(len(rest) - overlap, 0)]


class Pseudonyms:
    """People join files by pseudonyms, so the way in which they are made must never change."""

    def __init__(self, user_id: int) -> None:
        # Worked out, not stored: a copy of a share outlives the account that shared it.
        key = salted_hmac("threadsheet.pseudonyms", str(user_id), algorithm="sha256").digest()
        self._keyed = blake2b(key=key, digest_size=10)

    @property
    def key_id(self) -> str:
        """Files that have the same key id can be joined."""
        return self._hash("key", "")[:8]

    def name(self, author: str) -> str:
        return f"@{self._handle(plain(author))}" if author else ""

    def channel(self, channel_id: str) -> str:
        return self._channel_with(author_key(channel_id)) if channel_id else ""

    def publisher(self, channel_id: str) -> str:
        """A video's channel stands beside its name, so it must differ from its `channel`."""
        return f"publisher-{self._hash('publisher', channel_id)[:16]}" if channel_id else ""

    def keys_with(self, pseudonym: str, keys: Iterable[int]) -> set[int]:
        """Return those of a block's author keys whose channel has this pseudonym."""
        candidates = set(keys) if pseudonym.startswith(CHANNEL) else ()
        return {key for key in candidates if self._channel_with(key) == pseudonym}

    def code_of(self, key: int) -> str:
        """Anyone can work out the key of an author or a text, and so confirm a guess at a name."""
        return self._hash("key in a block", str(key))[:16]

    def comment(self, comment_id: str) -> str:
        return f"comment-{self._hash('comment', comment_id)}" if comment_id else ""

    def text(self, text: str, names: Names) -> str:
        mentions = names.mentions(fold(text))
        return self._replaced(text, _as_written(text, mentions) if mentions else ())

    def folded_text(self, folded: str, names: Names) -> str:
        """Return what a search reads, which has pseudonyms in the same places as `text`."""
        return self._replaced(folded, names.mentions(folded))

    def fields(self, comment: CommentFields, names: Names) -> dict[str, str]:
        """Return the new value of each field that is replaced in a comment."""
        return {
            "comment_id": self.comment(comment.comment_id),
            "parent_id": self.comment(comment.parent_id),
            "author": self.name(comment.author),
            "author_channel_id": self.channel(comment.author_channel_id),
            "text": self.text(comment.text, names),
        }

    def copy_of(self, comment: Comment, names: Names) -> Comment:
        """Return a copy to show. It keeps the primary key, so it must never be saved."""
        shown = copy(comment)
        vars(shown).update(self.fields(comment, names))
        return shown

    def _replaced(self, text: str, mentions: Iterable[Mention]) -> str:
        pieces: list[str] = []
        end = 0
        for mention in mentions:
            pieces += text[end : mention.start], self._handle(mention.name)
            end = mention.end
        text = "".join(pieces) + text[end:]
        return LINKED_ID.sub(self._linked, text) if "lc=" in text or "/channel/" in text else text

    def _channel_with(self, key: int) -> str:
        return CHANNEL + self._hash("channel", str(key))[:16]

    def _handle(self, name: str) -> str:
        return f"anon-{self._hash('name', spelled_out(name))[:12]}"

    def _linked(self, match: re.Match[str]) -> str:
        return (self.comment if match["comment"] else self.channel)(match[0])

    def _hash(self, kind: str, value: str) -> str:
        hashed = self._keyed.copy()
        hashed.update(f"{kind} {value}".encode())
        return hashed.hexdigest()


def _as_written(text: str, mentions: list[Mention]) -> list[Mention]:
    """Move the mentions from their places in the folded text to those in the written text."""
    places = list(islice(origins(text), mentions[-1].end))
    return [Mention(places[start][0], places[end - 1][1], name) for start, end, name in mentions]
