"""Who has written in a thread, and so whom its replies answer."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from django.db.models import QuerySet

from downloads.comments.mentions import Names, has_sign, plain
from downloads.models import Comment, Snapshot
from downloads.search.blocks import CommentFields
from downloads.search.folding import fold
from project.chunks import in_chunks
from project.database.index_hints import using_index

IN_THREADS = ("parent_id", "published_at", "id")


class Post(NamedTuple):
    comment_id: str
    author: str
    channel_id: str


class Conversation:
    def __init__(self, posts: list[Post]) -> None:
        """`posts` are the thread's first comment, and then its replies, oldest first."""
        self._places = {post.comment_id: at for at, post in enumerate(posts)}
        self._by_name: dict[str, list[Post]] = defaultdict(list)
        for post in posts:
            self._by_name[plain(post.author)].append(post)
        self._names = Names(self._by_name)

    def answered_by(self, reply: CommentFields) -> str:
        """Return the id of the comment that the reply most likely answers, or "" if unclear."""
        if not (mention := self._names.leading(fold(reply.text))):
            return reply.parent_id  # Only a reply to a reply is given a mention.
        places = self._places
        earlier = [
            each
            for each in self._by_name.get(mention.name, ())
            if places[each.comment_id] < places[reply.comment_id]
        ]
        is_one_person = len({each.channel_id for each in earlier}) == 1
        return earlier[-1].comment_id if is_one_person else ""


def answered_ids(snapshot: Snapshot, comments: Sequence[CommentFields]) -> list[str]:
    """Read the whole thread of each reply that mentions anyone, whatever the filters."""
    wanted = {each.parent_id for each in comments if each.parent_id and has_sign(fold(each.text))}
    posts = defaultdict(list)
    stored = snapshot.all_comments
    for some in in_chunks(list(wanted)):
        firsts = _read(stored.filter(comment_id__in=some))
        with using_index(Comment, "comment_by_time"):
            replies = _read(stored.filter(parent_id__in=some).order_by(*IN_THREADS))
        for thread_id, post in firsts + replies:
            posts[thread_id].append(post)
    threads = {thread_id: Conversation(some) for thread_id, some in posts.items()}
    return [
        threads[each.parent_id].answered_by(each) if each.parent_id in threads else each.parent_id
        for each in comments
    ]


def _read(comments: QuerySet[Comment]) -> list[tuple[str, Post]]:
    fields = ("parent_id", "comment_id", "author", "author_channel_id")
    rows = comments.values_list(*fields)
    return [(parent or id_, Post(id_, name, channel)) for parent, id_, name, channel in rows]
