"""One page of threads, for someone who has no Excel. It has no script, and loads nothing."""

import re
from collections.abc import Iterator, Mapping
from datetime import datetime
from html import escape
from itertools import groupby
from operator import itemgetter
from shutil import copyfileobj
from tempfile import SpooledTemporaryFile
from typing import Any, BinaryIO

from django.template.loader import render_to_string
from django.utils.translation import gettext, ngettext, pgettext

from downloads.formats.export import Export
from downloads.formats.values import well_formed
from downloads.formats.wording import change_in_words, label_headings

BYTES_IN_MEMORY = 8_000_000
THREADS = "<!-- threads -->"  # Their place in the template.
CONTROLS = re.compile("[\0-\x08\x0b\x0e-\x1f]")  # A browser would drop or hide them.

Comment = Mapping[str, Any]


def write(export: Export, out: BinaryIO) -> None:
    # The top of the page says whether it is whole, which is known only after the rows.
    with SpooledTemporaryFile(BYTES_IN_MEMORY) as threads:
        for piece in Threads(export).pieces():
            threads.write(piece.encode())
        about = export.about()
        facts = [(label, _fact(value, export)) for label, value in about.facts if value is not None]
        context = {"about": about, "facts": facts, "is_combined": bool(export.titles)}
        start, end = well_formed(render_to_string("formats/threads.html", context)).split(THREADS)
        out.write(start.encode())
        threads.seek(0)
        copyfileobj(threads, out)
        out.write(end.encode())


class Threads:
    """A template would take several times as long for each comment."""

    def __init__(self, export: Export) -> None:
        self._export, self._labels = export, dict(label_headings(export))
        self._headed: set[str] = set()

    def pieces(self) -> Iterator[str]:
        names = self._export.names
        comments = (dict(zip(names, row, strict=True)) for row in self._export.rows)
        for video_id, of_video in groupby(comments, itemgetter("video_id")):
            yield self._heading(video_id)
            for _id, thread in groupby(of_video, lambda e: e["parent_id"] or e["comment_id"]):
                yield '<section class="thread">'
                # A comment has a row for each of its coders.
                for place, (_id, rows) in enumerate(groupby(thread, itemgetter("comment_id"))):
                    yield self._comment(list(rows), is_first=not place)
                yield "</section>\n"

    def _heading(self, video_id: str) -> str:
        """Sorted across videos, a video's heading comes again. Links lead to the first."""
        if not self._export.titles:
            return ""
        anchor = "" if video_id in self._headed else f' id="video-{escape(video_id)}"'
        self._headed.add(video_id)
        return f'<h2{anchor} dir="auto">{_text(self._export.titles[video_id])}</h2>\n'

    def _comment(self, rows: list[Comment], *, is_first: bool) -> str:
        comment = rows[0]
        kinds = ["reply"] * bool(comment["parent_id"]) + ["uploader"] * bool(comment["by_uploader"])
        notes = " · ".join(filter(None, self._notes(comment, is_first)))
        labels = filter(None, map(self._labels_of, rows))
        return (
            f'<article class="{" ".join(kinds)}">'
            f"<header><b><bdi>{_text(comment['author'])}</bdi></b> {notes}</header>"
            f'<p dir="auto">{_text(comment["text"])}</p>'
            f"{''.join(f'<footer>{each}</footer>' for each in labels)}</article>"
        )

    def _notes(self, comment: Comment, is_first: bool) -> Iterator[str]:
        if change := comment.get("change"):
            yield f"<strong>{change_in_words(change)}</strong>"
        if not (posted := comment["published_at"]):  # A removed comment has only its ids.
            yield _text(comment["comment_id"])
            return
        yield pgettext("note", "uploader") * comment["by_uploader"]
        yield f'<a href="{escape(comment["url"])}">{_fact(posted, self._export)}</a>'
        if (edited := comment["updated_at"]) != posted:
            yield gettext("edited %(time)s") % {"time": _fact(edited, self._export)}
        if likes := comment["likes"]:
            yield ngettext("%(number)s like", "%(number)s likes", likes) % {"number": f"{likes:,}"}
        if count := comment["reply_count"]:
            words = ngettext("%(number)s reply", "%(number)s replies", count)
            yield words % {"number": f"{count:,}"}
        yield pgettext("note", "image") * comment["has_image"]
        if is_first and comment["parent_id"]:
            yield gettext("a reply to a comment that is not shown above it")

    def _labels_of(self, row: Comment) -> str:
        given = ((heading, row[name]) for name, heading in self._labels.items() if row[name])
        return " · ".join(
            f"<i>{_text(heading)}</i> <bdi>{_text(_fact(value, self._export))}</bdi>"
            for heading, value in given
        )


def _fact(value: object, export: Export) -> str:
    if isinstance(value, datetime):
        return f"{value.astimezone(export.zone):%Y-%m-%d %H:%M}"
    return f"{value:,}" if isinstance(value, int) else str(value)


def _text(text: str | None) -> str:
    return escape(CONTROLS.sub("\ufffd", well_formed(text)), quote=False)
