"""The comments with the most likes, and the open questions among them."""

from dataclasses import replace

from django.utils.translation import gettext_lazy as _

from downloads.comments.matches import Matches, MatchPager
from downloads.comments.selection import ORDERINGS
from downloads.formats import Column, Kind
from downloads.formats.export import N_
from downloads.models import Comment
from downloads.models.conditions import Order
from downloads.search.lines import By
from downloads.summaries.base import Line, Reading, Summary, Table, number_column, value_column

MOST = 100
PASTED = 3  # Copies. Two people often ask the same by chance.


def _most_liked(matches: Matches, least_likes: int) -> Table:
    keys = MatchPager(matches, ORDERINGS[Order.LIKES]).keys_after(None, MOST + 1)
    lines = [
        Line("", 1, {"line": By.COMMENT.of(pk)}, {"likes": likes}, example=pk)
        for likes, _time, pk in keys
        if likes >= least_likes
    ]
    return Table(lines[:MOST], len(lines) > MOST)


def _questions(reading: Reading) -> Table:
    """A pasted question gathers likes, and is among the repeats already."""
    selection, asking = reading.selection, reading.narrowed(questions=True, unanswered=True)
    if not selection.conditions.filters.repeats:
        asking = asking.repeating(selection.context().matches, are_kept=False, least=PASTED)
    return _most_liked(asking, least_likes=0)


def _quoted(comment: Comment) -> dict[str, str]:
    return {"value": comment.text, "author_name": comment.author, "comment_id": comment.comment_id}


LIKED = Summary(
    "liked",
    _("Most-liked comments"),
    lambda reading: _most_liked(reading.selection.matches, least_likes=1),
    value_column(N_("Text"), 70, Kind.LONG_TEXT),
    (
        number_column("likes", N_("Likes")),
        Column("author_name", Kind.TEXT, 24, N_("Author")),
        Column("comment_id", Kind.TEXT, 31, N_("Comment id")),
    ),
    from_example=_quoted,
)
QUESTIONS = replace(LIKED, name="questions", title=_("Open questions"), count=_questions)
