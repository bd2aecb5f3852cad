"""The columns of the reading layout, and its rows as XML."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from html import escape
from itertools import compress, count, repeat
from operator import mod, ne
from typing import Any, NamedTuple

from django.utils.translation import gettext, pgettext
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.worksheet import Worksheet

from downloads.formats.export import CHANGE_COLUMN, Export, Kind, Row
from downloads.formats.wording import change_in_words, label_headings
from downloads.formats.xlsx.reading import styles
from downloads.formats.xlsx.rows import CellFormatter, Elements, xml_strings
from downloads.formats.xlsx.sheets import PLAIN, Style

TEXT_WIDTH = 80
EMPTY = "/>"  # A cell is written in two parts. Those made here begin after its style.
TEXT = ' t="inlineStr"><is>%s</is></c>'
# The row's template has their markup, which saves a step for each cell.
SELDOM_EMPTY = ("text", "author", "comment_id", "author_channel_id", "video_id")
NUMBER = "\0"  # Stands for the row's number. No cell holds it.


class Field(NamedTuple):
    name: str  # Of the export's column, or of one that is worked out here.
    heading: str
    width: int
    style: Style = PLAIN


def columns_of(export: Export) -> Iterator[Field]:
    yield Field("text", pgettext("heading", "Comment"), TEXT_WIDTH)
    yield Field("author", pgettext("heading", "Author"), 26)
    yield Field("published_at", pgettext("heading", "Time"), 18, styles.MINUTE)
    yield Field("likes", pgettext("heading", "Likes"), 11, styles.COUNT)
    yield Field("reply_count", pgettext("heading", "Replies"), 11, styles.COUNT)
    yield from _label_fields(export)
    if export.titles:
        yield Field("title", pgettext("heading", "Video"), 44)
    if CHANGE_COLUMN in export.columns:
        yield Field("change", pgettext("heading", "Change"), 11)
    yield Field("url", pgettext("heading", "Link"), 9, styles.LINK)
    yield Field("notes", pgettext("heading", "Notes"), 40)
    yield Field("comment_id", pgettext("heading", "Comment id"), 32, styles.ID)
    yield Field("parent_id", pgettext("heading", "Parent's id"), 32, styles.ID)
    yield Field("author_channel_id", pgettext("heading", "Author's channel id"), 30, styles.ID)
    yield Field("video_id", pgettext("heading", "Video id"), 15, styles.ID)


def _label_fields(export: Export) -> Iterator[Field]:
    widths = {column.name: column.width for column in export.columns}
    for name, heading in label_headings(export):
        if name == "labelled_at":
            yield Field(name, heading, 18, styles.MINUTE)
        else:
            yield Field(name, heading, widths[name])


class CommentRows:
    """Makes the rows of one sheet of comments."""

    def __init__(self, export: Export) -> None:
        self._export, self._columns = export, list(columns_of(export))
        self.headings = [(each.heading, each.width) for each in self._columns]
        self._thread = ""  # The last top-level comment, while only its replies have followed.
        self._notes, self._change = cache(_notes), cache(_change)
        self._title = cache(lambda video_id: _texts([export.titles[video_id]])[0])

    def elements_for(self, sheet: Worksheet) -> Elements:
        return partial(self._elements, cache(partial(self._template, sheet)))

    def _elements(self, template: Callable[..., str], rows: list[Row], first: int) -> Iterator[str]:
        values = dict(zip(self._export.names, zip(*rows, strict=True), strict=True))
        nested = list(map(self._is_nested, values["comment_id"], values["parent_id"]))
        needed, small = _heights(values["text"], nested)
        values["is_clipped"] = tuple(each > styles.HIGHEST_ROW for each in needed)
        allowed = map(min, needed, repeat(styles.HIGHEST_ROW))
        cells = zip(
            allowed, *(self._cells(each.name, values) for each in self._columns), strict=True
        )
        elements = map(mod, map(template, nested, values["by_uploader"], small), cells)
        return map(str.replace, elements, repeat(NUMBER), map(str, count(first)))

    def _is_nested(self, comment_id: str, parent_id: str) -> bool:
        """A reply is nested after its parent or a sibling. A filter may leave the parent out."""
        if parent_id and parent_id == self._thread:
            return True
        self._thread = "" if parent_id else comment_id
        return False

    def _template(
        self, sheet: Worksheet, is_nested: bool, by_uploader: bool | None, is_small: bool
    ) -> str:
        """Return a row of that look, with %s for its height and for each cell."""
        own = {
            "text": styles.text(is_nested=is_nested, is_small=is_small),
            "author": styles.author(by_uploader=bool(by_uploader)),
        }
        in_row = partial(styles.in_row, is_nested=is_nested, by_uploader=bool(by_uploader))
        cells = []
        for index, column in enumerate(self._columns, 1):
            style_id = in_row(own.get(column.name, column.style)).id_in(sheet)
            rest = TEXT if column.name in SELDOM_EMPTY else "%s"
            cells.append(f'<c r="{get_column_letter(index)}{NUMBER}" s="{style_id}"{rest}')
        outline = ' outlineLevel="1"' * is_nested
        return f'<row r="{NUMBER}" ht="%s"{outline}>{"".join(cells)}</row>'

    def _cells(self, name: str, values: dict[str, tuple[Any, ...]]) -> list[str]:
        if name in SELDOM_EMPTY:
            texts = values[name]
            return xml_strings([each or "" for each in texts] if None in texts else texts)
        match name:
            case "published_at" | "labelled_at":
                days = CellFormatter(self._export.zone).format(
                    Kind.TIME, [*filter(None, values[name])]
                )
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
                return self._notes_cells(values)
        return _texts(values[name])

    def _notes_cells(self, values: dict[str, tuple[Any, ...]]) -> list[str]:
        """The few wordings are made once, and the time of an edit is then filled in."""
        is_edited = list(map(ne, values["published_at"], values["updated_at"]))
        flags = (values[each] for each in ("by_uploader", "has_image", "is_clipped"))
        cells = list(map(self._notes, map(bool, values["parent_id"]), is_edited, *flags))
        for place in compress(count(), is_edited):
            time = values["updated_at"][place].astimezone(self._export.zone)
            cells[place] %= {"time": f"{time:%Y-%m-%d %H:%M}"}
        return cells


def _heights(texts: Sequence[str | None], nested: list[bool]) -> tuple[list[int], list[bool]]:
    """Return the height that each row needs, and whether that is in the small type."""
    widths = [TEXT_WIDTH - styles.INDENT_WIDTH * each for each in nested]
    needed = list(map(styles.height_of, (each or "" for each in texts), widths))
    small = [each > styles.HIGHEST_ROW for each in needed]
    for place in compress(count(), small):
        needed[place] = styles.height_of(texts[place] or "", widths[place], styles.SMALL)
    return needed, small


def _texts(texts: Sequence[str | None]) -> list[str]:
    contents = xml_strings([each or "" for each in texts])
    return [
        TEXT % content if text else EMPTY for text, content in zip(texts, contents, strict=True)
    ]


def _links(urls: Sequence[str | None]) -> list[str]:
    """Links are formulas, since a sheet can have only 65,530. A URL holds no commenter's text."""
    label = pgettext("link", "Open")
    joined = "\0".join([each or "" for each in urls]).replace('"', "%22")
    return [
        f' t="str"><f>HYPERLINK("{url}","{label}")</f><v>{label}</v></c>' if url else EMPTY
        for url in escape(joined, quote=False).split("\0")
    ]


def _notes(
    is_reply: bool, is_edited: bool, by_uploader: bool, has_image: bool, is_clipped: bool
) -> str:
    """Say in words what the colours show, so that a filter and a screen reader can tell."""
    notes = [
        (is_clipped, pgettext("note", "select the cell to read it all")),
        (by_uploader, pgettext("note", "uploader")),
        (is_reply, pgettext("note", "reply")),
        (is_edited, gettext("edited %(time)s")),
        (has_image, pgettext("note", "image")),
    ]
    return _texts([pgettext("between notes", ", ").join(text for has, text in notes if has)])[0]


def _change(code: str) -> str:
    return _texts([change_in_words(code)])[0]
