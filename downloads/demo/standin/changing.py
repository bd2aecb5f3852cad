"""A made-up video whose comments can be posted, edited, liked and removed."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from itertools import count
from random import Random
from typing import Any

from downloads.demo.standin import invent
from downloads.demo.standin.videos import FakeVideo
from downloads.youtube.records import Comment, Thread

FIRST_NEW_REPLY = 10**9  # Above the number of any reply that it begins with.


@dataclass(frozen=True)
class ChangingVideo(FakeVideo):
    """This video begins as a `FakeVideo`, and stores only the threads that change.

    A thread keeps its index, and a posted one gets the next after `threads`.
    """

    _changed: dict[int, Thread] = field(default_factory=dict, init=False, repr=False, compare=False)

    @cached_property
    def indexes(self) -> list[int]:
        return list(range(self.threads))

    def reply_count(self, index: int) -> int:
        changed = self._changed.get(index)
        return len(changed.replies) if changed else super().reply_count(index)

    def thread(self, index: int, replies: Sequence[int] | None = None) -> Thread:
        if not (changed := self._changed.get(index)):
            return super().thread(index, replies)
        total = len(changed.replies)
        numbers = range(total) if replies is None else replies
        found = [changed.replies[each] for each in numbers if each < total]
        return Thread(changed.comment, total and total + self.withheld_replies, found)

    def post(self, text: str = "", *, at: datetime | None = None) -> Comment:
        index = max([self.threads - 1, *self._changed]) + 1
        comment = self._written(invent.thread_id(self.tag, index), "", text, at)
        self._keep(index, comment, [])
        self.indexes.insert(0, index)
        return comment

    def reply(self, thread_id: str, text: str = "", *, at: datetime | None = None) -> Comment:
        index, thread = self._thread_of(thread_id)
        id = invent.reply_id(thread_id, FIRST_NEW_REPLY + next(self._serial))
        comment = self._written(id, thread_id, text, at)
        self._keep(index, thread.comment, [*thread.replies, comment])
        return comment

    def edit(self, comment_id: str, text: str, *, at: datetime | None = None) -> None:
        self._replace(comment_id, text=text, updated_at=at or self._next_moment())

    def like(self, comment_id: str, likes: int) -> None:
        self._replace(comment_id, likes=likes)

    def remove(self, comment_id: str) -> None:
        """A thread takes its replies with it."""
        index, thread = self._thread_of(comment_id)
        self._keep(
            index, thread.comment, [each for each in thread.replies if each.id != comment_id]
        )
        if comment_id == thread.comment.id:
            self.indexes.remove(index)

    def change_at_random(self, dice: Random, *, at: datetime | None = None) -> None:
        """Make one random change. Most often it is a new thread or reply."""
        luck = dice.random()
        if luck < 0.5 or not self.indexes:
            self.post(at=at)
            return
        thread = self.thread(self.indexes[int(len(self.indexes) * dice.random() ** 2)])
        comment = dice.choice([thread.comment, *thread.replies])
        if luck < 0.75:
            self.reply(thread.comment.id, at=at)
        elif luck < 0.85:
            self.like(comment.id, comment.likes + 1)
        elif luck < 0.93:
            self.edit(comment.id, f"{comment.text}\n\nEdit: thanks for all the answers!", at=at)
        else:
            self.remove(comment.id)

    @cached_property
    def _serial(self) -> "count[int]":
        return count(1)

    def _next_moment(self) -> datetime:
        """Return a time after that of every reply that the video begins with."""
        return self.newest + timedelta(days=8, minutes=next(self._serial))

    def _written(self, id: str, parent_id: str, text: str, at: datetime | None) -> Comment:
        dice = invent.roll(self._seed + 3, next(self._serial))
        usual = self.reply_texts if parent_id else self.texts or invent.REMARKS
        time = (at or self._next_moment()).replace(microsecond=0)
        text = text or usual[dice % len(usual)]
        comment = self._comment(id, parent_id, text, time, dice, by_uploader=False)
        return comment._replace(likes=0, updated_at=time)

    def _thread_of(self, comment_id: str) -> tuple[int, Thread]:
        _, index = invent.locate(comment_id.partition(".")[0])
        return index, self.thread(index)

    def _replace(self, comment_id: str, **changes: Any) -> None:
        index, thread = self._thread_of(comment_id)
        comment, *replies = (
            each._replace(**changes) if each.id == comment_id else each
            for each in (thread.comment, *thread.replies)
        )
        self._keep(index, comment, replies)

    def _keep(self, index: int, comment: Comment, replies: list[Comment]) -> None:
        self._changed[index] = Thread(comment, len(replies), replies)
        for cached in ("comment_count", "most_relevant"):
            vars(self).pop(cached, None)
