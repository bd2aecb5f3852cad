"""Going through a selection one comment at a time."""

from dataclasses import dataclass
from functools import cached_property

from django.http import QueryDict

from downloads.comments import listing
from downloads.comments.matches import Matches, MatchPager
from downloads.comments.selection import ORDERINGS, Selection
from downloads.models import Codebook, Comment, Memberships


@dataclass
class Coding:
    selection: Selection
    codebook: Codebook
    memberships: Memberships
    settles: bool

    @cached_property
    def left(self) -> Matches:
        done = self.memberships.settled if self.settles else self.memberships.coded
        return self.selection.matches.labelled(done(self.codebook), are_kept=False)

    @property
    def total(self) -> int:
        return len(self.selection.matches)

    @property
    def done(self) -> int:
        return self.total - len(self.left)

    def find(self, pk: int) -> Comment | None:
        """A comment that its new label has taken out of the selection can still be shown."""
        selections = (self.selection, self.selection.context()) if pk else ()
        is_open = any(each.matches.among({pk}) for each in selections)
        return Comment.objects.filter(pk=pk).first() if is_open else None

    def next_left(self, after: Comment | None) -> Comment | None:
        """After the last comment come those that were skipped."""
        pager = self._pager(self.left)
        return _beside(pager, after) or _beside(pager, None)

    def neighbours(self, comment: Comment) -> tuple[Comment | None, Comment | None]:
        pager = self._pager(self.selection.matches)
        return _beside(pager.reversed(), comment), _beside(pager, comment)

    def thread_of(self, comment: Comment) -> listing.Entry | None:
        """Return the page of its thread that it is on, as far as the viewer may see that."""
        context = self.selection.context()
        first = Comment.objects.filter(
            snapshot=comment.snapshot_id, comment_id=comment.parent_id or comment.comment_id
        )
        if not (context.conditions.replies and (threads := context.passing(first))):
            return None
        place = QueryDict(f"{listing.OF_REPLIES}at={comment.pk}" * bool(comment.parent_id))
        return listing.replies(context, threads[0], place)

    def _pager(self, matches: Matches) -> MatchPager:
        return MatchPager(matches, ORDERINGS[self.selection.conditions.order])


def _beside(pager: MatchPager, comment: Comment | None) -> Comment | None:
    return next(iter(pager.after(pager.key_of(comment) if comment else None, 1)), None)
