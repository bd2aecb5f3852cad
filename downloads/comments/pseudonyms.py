"""Replaces what names a commenter with a hash, under a key that is one person's own."""

import re
from collections import defaultdict
from collections.abc import Iterable
from copy import copy
from hashlib import blake2b

from django.utils.crypto import salted_hmac

from downloads.comments.conversations import Conversations
from downloads.comments.mentions import Names, may_mention, plain
from downloads.models import Comment
from downloads.search.blocks import Row, author_key

# In a text, the id in a link to a comment or to a channel.
LINKED_ID = re.compile(r"(?<=[?&]lc=)(?P<comment>[\w.-]*[\w-])|(?<=/channel/)[\w-]+", re.ASCII)
NO_NAMES = Names()
CHANNEL = "channel-"


def may_name_someone(text: str) -> bool:
    return may_mention(text) or bool(LINKED_ID.search(text))


class Pseudonyms:
    """People join files by these, so the way in which they are made must never change."""

    def __init__(self, user_id: int) -> None:
        # Worked out, not stored: a copy of a share outlives the account that shared it.
        key = salted_hmac("threadsheet.pseudonyms", str(user_id), algorithm="sha256").digest()
        self._keyed = blake2b(key=key, digest_size=10)

    @property
    def key_id(self) -> str:
        """Files that have the same can be joined."""
        return self._hash("key", "")[:8]

    def name(self, author: str) -> str:
        return f"@{self._handle(plain(author))}" if author else ""

    def channel(self, channel_id: str) -> str:
        return self._channel_with(author_key(channel_id)) if channel_id else ""

    def publisher(self, channel_id: str) -> str:
        """A video's channel. It stands beside its name, so it must differ from a commenter's."""
        return f"publisher-{self._hash('publisher', channel_id)[:16]}" if channel_id else ""

    def keys_with(self, pseudonym: str, keys: Iterable[int]) -> set[int]:
        """Those of the numbers that blocks hold for authors which are that channel."""
        candidates = set(keys) if pseudonym.startswith(CHANNEL) else ()
        return {key for key in candidates if self._channel_with(key) == pseudonym}

    def comment(self, comment_id: str) -> str:
        return f"comment-{self._hash('comment', comment_id)}" if comment_id else ""

    def text(self, text: str, names: Names = NO_NAMES) -> str:
        if may_mention(text):
            pieces: list[str] = []
            end = 0
            for mention in names.mentions(text):
                pieces += text[end : mention.start], self._handle(mention.name)
                end = mention.end
            text = "".join(pieces) + text[end:]
        return LINKED_ID.sub(self._linked, text) if "lc=" in text or "/channel/" in text else text

    def fields(self, comment: Row, names: Names) -> dict[str, str]:
        """All that is replaced in a comment."""
        return {
            "comment_id": self.comment(comment.comment_id),
            "parent_id": self.comment(comment.parent_id),
            "author": self.name(comment.author),
            "author_channel_id": self.channel(comment.author_channel_id),
            "text": self.text(comment.text, names),
        }

    def copies(self, comments: Iterable[Comment]) -> list[Comment]:
        """To show, and never to save. They keep their keys, and not their order."""
        by_snapshot, copies = defaultdict(list), []
        for comment in comments:
            by_snapshot[comment.snapshot_id].append(comment)
        for snapshot_id, some in by_snapshot.items():
            conversations = Conversations(snapshot_id, some)
            for comment in some:
                copies.append(shown := copy(comment))
                vars(shown).update(self.fields(comment, conversations.around(comment).names))
        return copies

    def _channel_with(self, key: int) -> str:
        return CHANNEL + self._hash("channel", str(key))[:16]

    def _handle(self, name: str) -> str:
        return f"anon-{self._hash('name', name)[:12]}"

    def _linked(self, match: re.Match[str]) -> str:
        return (self.comment if match["comment"] else self.channel)(match[0])

    def _hash(self, kind: str, value: str) -> str:
        hashed = self._keyed.copy()
        hashed.update(f"{kind} {value}".encode())
        return hashed.hexdigest()
