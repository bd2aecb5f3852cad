"""Which of a table's cells ask for a download, and which only describe one."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import NamedTuple

from downloads.links.addresses import Kind, Link
from downloads.links.bare_ids import (
    VIDEO_ID,
    Shape,
    could_be_video_id,
    parse_playlist_or_channel,
    shape_of,
)
from downloads.links.meter import Meter, Steps
from downloads.links.refusals import LeftOut, LinkRefusal, check_link_count, leave_out
from downloads.links.text import (
    Finding,
    bare_video_ids,
    clean,
    is_lone_address,
    is_worth_reading,
    scan_addresses,
    trim,
)

_ID_HEADING = re.compile(
    r"(?:(?:youtube|yt)?(?:video|视频|視頻|影片)|youtube|yt)[\W_]*(?:ids?|编号|編號)(?: ?[(（].*)?",
    re.IGNORECASE,
)
_EXPORT_HEADINGS = {"comment_id", "video_id", "text", "url"}
_EXCEL_ERRORS = {"#NAME?", "#VALUE!", "#REF!"}
# Excel takes an id that starts with a hyphen for a formula, and ="…" is how people prevent it.
_MANGLED_ID = re.compile(r'=[+@]?(-[\w-]{10})|="([\w-]{11})"', re.ASCII)
_CELL_NAME = re.compile(r"[A-Z]{1,3}[0-9]+")
_CHANNEL_REFUSALS = {
    LinkRefusal.CUSTOM_URL,
    LinkRefusal.BAD_CHANNEL_ID,
    LinkRefusal.BAD_CHANNEL_NAME,
}


class Row(NamedTuple):
    """Sparse, by column number: a sheet may have one stray cell in its last column."""

    texts: dict[int, str]  # A cell with only a hyperlink has an empty text.
    hyperlinks: dict[int, str]


class _Cell(NamedTuple):
    token: str  # The text without its quotes and padding.
    findings: list[Finding]
    ids: list[str]  # Possible video ids, for the column to confirm.
    foreign: tuple[Finding, ...] = ()  # Reported, but with no say in how the table is read.


_Cells = dict[int, _Cell]


class _ReadRow(NamedTuple):
    cells: _Cells  # Only those that could matter.
    filled: tuple[int, ...]


@dataclass
class _Columns:
    """The numbers of the columns that have each role."""

    used: set[int] = field(default_factory=set)
    links: set[int] = field(default_factory=set)
    videos: set[int] = field(default_factory=set)
    ids: set[int] = field(default_factory=set)
    beside_videos: set[int] = field(default_factory=set)


def scan_table(table: Iterable[Row], meter: Meter) -> Iterator[Finding]:
    rows, columns = _survey(_read_rows(table, meter))
    for row in rows:
        yield from _scan_row(row, columns)
        yield from (found for cell in row.cells.values() for found in cell.foreign)


def _read_rows(table: Iterable[Row], meter: Meter) -> Iterator[_ReadRow]:
    read = lru_cache(maxsize=10_000)(partial(_read_if_it_matters, meter))
    id_columns: set[int] = set()
    is_export = False
    for texts, hyperlinks in table:
        if is_export:  # In one of our own exports, any other link is one that a commenter wrote.
            texts = {n: texts[n] for n in id_columns & texts.keys()}
        cells = {
            n: cell
            for n, text in texts.items()
            if (cell := read(text, hyperlinks.get(n, ""), n in id_columns))
        }
        if cells:
            meter.spend(Steps.TEXT + sum(map(_steps_to_weigh, cells.values())))
        if cells and (headed := _id_headings(cells)):
            id_columns = headed
            for text in texts.values():
                meter.count_text(len(text))
            is_export |= {trim(clean(text)) for text in texts.values()} >= _EXPORT_HEADINGS
        else:
            yield _ReadRow(cells and _with_declared_ids(cells, id_columns), tuple(texts))


def _steps_to_weigh(cell: _Cell) -> int:
    """A cell that is repeated is read once, but weighed against the others in each of its rows."""
    may_be_left_out = Steps.LEFT_OUT * (not (cell.findings or cell.ids))
    found = len(cell.findings) + len(cell.foreign)
    return Steps.TEXT * (1 + len(cell.ids)) + Steps.ROW * found + may_be_left_out


def _read_if_it_matters(meter: Meter, text: str, hyperlink: str, is_declared: bool) -> _Cell | None:
    """Most cells of a large table say nothing in any column, and would fill the memory."""
    if len(text) < 20 and text.isdecimal() and not (is_declared or hyperlink):
        return None
    if not (is_declared or hyperlink or is_worth_reading(text, meter)):
        return None
    meter.count_text(len(text) + len(hyperlink))
    cell = _read_cell(text, hyperlink, meter)
    return cell if is_declared or _could_matter(cell) else None


def _read_cell(text: str, hyperlink: str, meter: Meter) -> _Cell:
    text = clean(text)
    scanned = [
        found for part in (clean(hyperlink), text) if part for found in scan_addresses(part, meter)
    ]
    findings = [found for found in scanned if not _is_foreign(found)]
    foreign = tuple(filter(_is_foreign, scanned))
    if mangled := _MANGLED_ID.fullmatch(text.strip()):
        if mangled[1] and not _kept_its_case(mangled[1]):
            return _Cell(text, [leave_out(text, LinkRefusal.ID_AS_FORMULA)], [])
        text = mangled[1] or mangled[2]
    token = trim(text)
    if findings:
        return _Cell(token, findings, [], foreign)
    # An @name that links elsewhere belongs to that other site.
    if not hyperlink and (link := parse_playlist_or_channel(token)):
        return _Cell(token, [link], [])
    return _Cell(token, [], bare_video_ids(text, meter), foreign)


def _kept_its_case(formula: str) -> bool:
    """Spreadsheets put cell names in upper case, and LibreOffice puts the rest in lower case."""
    terms = formula.split("-")
    is_mixed = any(term not in {term.lower(), term.upper()} for term in terms)
    return is_mixed and not any(map(_CELL_NAME.fullmatch, terms))


def _could_matter(cell: _Cell) -> bool:
    token = cell.token
    return bool(cell.findings or cell.ids or cell.foreign) or (
        token in _EXCEL_ERRORS
        or could_be_video_id(token)
        or is_lone_address(token)
        or _is_id_heading(token)
    )


def _id_headings(row: _Cells) -> set[int]:
    headed = {column for column, cell in row.items() if _is_id_heading(cell.token)}
    # With a value beside it, "Video id" labels its row and not its column.
    if headed and any(cell.findings or _has_random_id(cell) for cell in row.values()):
        return set()
    return headed


def _is_id_heading(text: str) -> bool:
    return len(text) < 50 and bool(_ID_HEADING.fullmatch(re.sub(r"[\s_:-]", "", text)))


def _with_declared_ids(row: _Cells, id_columns: set[int]) -> _Cells:
    has_video = bool(_videos_in(row))
    for column in id_columns & row.keys():
        cell = row[column]
        ids = [cell.token] if VIDEO_ID.fullmatch(cell.token) else cell.ids
        if ids:
            row[column] = _Cell(cell.token, [Link(Kind.VIDEO, value) for value in ids], [])
            has_video = True
        elif cell.token and not cell.findings and not has_video:
            row[column] = _Cell(cell.token, [_refuse_id(cell.token)], [])
    return row


def _refuse_id(text: str) -> LeftOut:
    refusal = LinkRefusal.ID_AS_FORMULA if text in _EXCEL_ERRORS else LinkRefusal.NOT_A_VIDEO_ID
    return leave_out(text, refusal)


def _survey(table: Iterable[_ReadRow]) -> tuple[list[_ReadRow], _Columns]:
    """Return the rows that could matter, and the columns' roles."""
    rows, columns = [], _Columns()
    videos: set[Finding] = set()
    for row in table:
        columns.used.update(row.filled)
        if row.cells:
            rows.append(row)
            _note_roles(row, columns)
            videos.update(_videos_in(row.cells))
            check_link_count(len(videos))  # Videos are always taken, so this need not wait.
    columns.beside_videos -= columns.videos
    return rows, columns


def _note_roles(row: _ReadRow, columns: _Columns) -> None:
    cells = row.cells
    videos = {column for column, cell in cells.items() if _stands_for_video(cell)}
    ids = set() if _videos_in(cells) else {n for n in cells if _has_random_id(cells[n])}
    columns.links.update(column for column, cell in cells.items() if cell.findings)
    columns.ids |= ids
    columns.videos |= videos | ids
    columns.beside_videos.update(row.filled if videos or ids else ())


def _scan_row(row: _ReadRow, columns: _Columns) -> list[Finding]:
    cells = _findings_by_column(row, columns)
    findings = [found for cell in cells.values() for found in cell]
    if any(map(_is_video, findings)):
        return [found for found in findings if not _describes_its_video(found)]
    own = {found for column in cells.keys() - columns.beside_videos for found in cells[column]}
    if own:
        return [found for found in findings if found in own or not _is_playlist_or_channel(found)]
    return [_refuse_neighbour(found) if isinstance(found, Link) else found for found in findings]


def _findings_by_column(row: _ReadRow, columns: _Columns) -> dict[int, list[Finding]]:
    if _videos_in(row.cells):
        return {n: cell.findings for n, cell in row.cells.items()}
    return {n: cell.findings or list(_guess(row, n, columns)) for n, cell in row.cells.items()}


def _guess(row: _ReadRow, column: int, columns: _Columns) -> Iterator[Finding]:
    """Read a cell that holds no YouTube address by what the rest of its column holds."""
    cell, is_alone = row.cells[column], len(row.filled) == 1
    among_ids = column in columns.ids
    among_links = column in columns.links and column not in columns.beside_videos
    if cell.ids and (among_ids or len(columns.used) == 1):
        yield from (Link(Kind.VIDEO, value) for value in cell.ids)
    elif among_ids and could_be_video_id(cell.token):
        yield leave_out(cell.token, LinkRefusal.WORD_OR_ID)
    elif cell.token in _EXCEL_ERRORS and column in columns.videos:
        yield _refuse_id(cell.token)
    elif (is_alone or among_links) and is_lone_address(cell.token):
        yield leave_out(cell.token, LinkRefusal.NOT_YOUTUBE)


def _describes_its_video(finding: Finding) -> bool:
    """A channel or playlist beside a video is not asked for, even if its address is unusable."""
    is_unusable_channel = isinstance(finding, LeftOut) and finding.code in _CHANNEL_REFUSALS
    return is_unusable_channel or _is_playlist_or_channel(finding)


def _refuse_neighbour(link: Link) -> LeftOut:
    return leave_out(link.url, LinkRefusal.ROW_WITHOUT_VIDEO)


def _videos_in(row: _Cells) -> list[Finding]:
    return [found for cell in row.values() for found in cell.findings if _is_video(found)]


def _stands_for_video(cell: _Cell) -> bool:
    """A broken video counts too, or the channel beside it would be taken in its place."""
    return cell.token == "#NAME?" or any(
        found.code not in _CHANNEL_REFUSALS if isinstance(found, LeftOut) else _is_video(found)
        for found in cell.findings
    )


def _is_video(finding: Finding) -> bool:
    return isinstance(finding, Link) and finding.kind == Kind.VIDEO


def _is_playlist_or_channel(finding: Finding) -> bool:
    return isinstance(finding, Link) and finding.kind != Kind.VIDEO


def _is_foreign(finding: Finding) -> bool:
    return isinstance(finding, LeftOut) and finding.code == LinkRefusal.NOT_YOUTUBE


def _has_random_id(cell: _Cell) -> bool:
    return any(shape_of(value) == Shape.RANDOM for value in cell.ids)
