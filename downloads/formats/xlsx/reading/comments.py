"""The columns of the reading layout, and its rows as XML."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from html import escape
from operator import ne
from typing import Any, NamedTuple

from django.utils.translation import pgettext
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.worksheet import Worksheet

from ...export import CHANGE_COLUMN, Export, Kind, Row
from ..rows import Elements, Speller
from ..sheets import PLAIN, Style
from ..text import xml_strings
from . import heights, styles

TEXT_WIDTH = 80
EMPTY = "/>"  # A cell is written in two parts. Those made here begin after its style.


class Look(NamedTuple):
    is_nested: bool  # It stands under its parent, or under another reply to that.
    by_uploader: bool
    is_small: bool


class Column(NamedTuple):
    name: str  # Of the export's column, or of one that is worked out here.
    heading: str
    width: int
    style: Style = PLAIN


def columns_of(export: Export) -> Iterator[Column]:
    yield Column("text", pgettext("heading", "Comment"), TEXT_WIDTH)
    yield Column("author", pgettext("heading", "Author"), 26)
    yield Column("published_at", pgettext("heading", "Time"), 18, styles.MINUTE)
    yield Column("likes", pgettext("heading", "Likes"), 11, styles.COUNT)
    yield Column("reply_count", pgettext("heading", "Replies"), 11, styles.COUNT)
    if export.titles:
        yield Column("title", pgettext("heading", "Video"), 44)
    if CHANGE_COLUMN in export.columns:
        yield Column("change", pgettext("heading", "Change"), 11)
    yield Column("url", pgettext("heading", "Link"), 9, styles.LINK)
    yield Column("notes", pgettext("heading", "Notes"), 32)
    yield Column("comment_id", pgettext("heading", "Comment id"), 32, styles.ID)
    yield Column("parent_id", pgettext("heading", "Parent's id"), 32, styles.ID)
    yield Column("author_channel_id", pgettext("heading", "Author's channel id"), 30, styles.ID)
    yield Column("video_id", pgettext("heading", "Video id"), 15, styles.ID)


class Comments:
    """One sheet of them."""

    def __init__(self, export: Export) -> None:
        self._export, self._columns = export, list(columns_of(export))
        self._thread = ""  # The last top-level comment, while only its replies have followed.
        self._notes, self._change = cache(_notes), cache(_change)
        self._title = cache(lambda video_id: _texts([export.titles[video_id]])[0])

    @property
    def headings(self) -> list[tuple[str, int]]:
        return [(each.heading, each.width) for each in self._columns]

    def elements_for(self, sheet: Worksheet) -> Elements:
        return partial(self._elements, cache(partial(self._template, sheet)))

    def _elements(
        self, template: Callable[[Look], Callable[..., str]], rows: list[Row], first: int
    ) -> Iterator[str]:
        looks, needed = zip(*map(self._shape, rows), strict=True)
        values = dict(zip(self._export.names, zip(*rows, strict=True), strict=True))
        values["is_clipped"] = tuple(each > heights.HIGHEST_ROW for each in needed)
        numbers = map(str, range(first, first + len(rows)))
        allowed = (min(each, heights.HIGHEST_ROW) for each in needed)
        cells = [self._cells(column.name, values) for column in self._columns]
        for look, parts in zip(looks, zip(numbers, allowed, *cells, strict=True), strict=True):
            yield template(look)(*parts)

    def _shape(self, row: Row) -> tuple[Look, int]:
        """A filter may have left a reply's parent out, and then it stands by itself."""
        is_nested = bool(row.parent_id) and row.parent_id == self._thread
        if not is_nested:
            self._thread = "" if row.parent_id else row.comment_id
        text, width = row.text or "", TEXT_WIDTH - styles.INDENT_WIDTH * is_nested
        height = heights.needed(text, width)
        if is_small := height > heights.HIGHEST_ROW:
            height = heights.needed(text, width, heights.SMALL)
        return Look(is_nested, bool(row.by_uploader), is_small), height

    def _template(self, sheet: Worksheet, look: Look) -> Callable[..., str]:
        """It takes the row's number, its height and its cells."""
        own = {
            "text": styles.text(is_nested=look.is_nested, is_small=look.is_small),
            "author": styles.author(by_uploader=look.by_uploader),
        }
        in_row = partial(styles.in_row, is_nested=look.is_nested, by_uploader=look.by_uploader)
        cells = []
        for index, column in enumerate(self._columns):
            style_id = in_row(own.get(column.name, column.style)).id_in(sheet)
            cells.append(
                f'<c r="{get_column_letter(index + 1)}{{0}}" s="{style_id}"{{{index + 2}}}'
            )
        outline = ' outlineLevel="1"' * look.is_nested
        return f'<row r="{{0}}" ht="{{1}}"{outline}>{"".join(cells)}</row>'.format

    def _cells(self, name: str, values: dict[str, tuple[Any, ...]]) -> list[str]:
        match name:
            case "published_at":
                days = Speller(self._export.zone).spell(Kind.TIME, [*filter(None, values[name])])
                day = iter(days).__next__
                return [f"><v>{day()}</v></c>" if each else EMPTY for each in values[name]]
            case "likes":
                return [EMPTY if each is None else f"><v>{each}</v></c>" for each in values[name]]
            case "reply_count":
                counts = zip(values[name], values["parent_id"], strict=True)
                return [
                    EMPTY if n is None or parent else f"><v>{n}</v></c>" for n, parent in counts
                ]
            case "title":
                return list(map(self._title, values["video_id"]))
            case "change":
                return list(map(self._change, values[name]))
            case "url":
                return _links(values[name])
            case "notes":
                is_reply = map(bool, values["parent_id"])
                is_edited = map(ne, values["published_at"], values["updated_at"])
                flags = (values[each] for each in ("by_uploader", "has_image", "is_clipped"))
                return list(map(self._notes, is_reply, is_edited, *flags))
        return _texts(values[name])


def _texts(texts: Sequence[str | None]) -> list[str]:
    contents = xml_strings([each or "" for each in texts])
    return [
        f' t="inlineStr"><is>{content}</is></c>' if text else EMPTY
        for text, content in zip(texts, contents, strict=True)
    ]


def _links(urls: Sequence[str | None]) -> list[str]:
    """Formulas, since a sheet can have only 65,530 links. A URL has nothing of a commenter's."""
    label = pgettext("link", "Open")
    joined = "\0".join([each or "" for each in urls]).replace('"', "%22")
    return [
        f' t="str"><f>HYPERLINK("{url}","{label}")</f><v>{label}</v></c>' if url else EMPTY
        for url in escape(joined, quote=False).split("\0")
    ]


def _notes(
    is_reply: bool, is_edited: bool, by_uploader: bool, has_image: bool, is_clipped: bool
) -> str:
    """In words, so that a filter and a screen reader can tell what the colours show."""
    notes = [
        (is_clipped, pgettext("note", "select the cell to read it all")),
        (by_uploader, pgettext("note", "uploader")),
        (is_reply, pgettext("note", "reply")),
        (is_edited, pgettext("note", "edited")),
        (has_image, pgettext("note", "image")),
    ]
    return _texts([pgettext("between notes", ", ").join(text for has, text in notes if has)])[0]


def _change(code: str) -> str:
    words = {
        "new": pgettext("comments", "New"),
        "edited": pgettext("comments", "Edited"),
        "removed": pgettext("comments", "Removed"),
    }
    return _texts([words[code]])[0]
