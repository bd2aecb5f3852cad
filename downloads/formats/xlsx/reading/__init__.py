"""The reading layout, for people: text first, replies under their comments, in their language."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from zoneinfo import ZoneInfo

from django.utils.translation import gettext, pgettext
from openpyxl import Workbook
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.worksheet.page import PageMargins
from openpyxl.worksheet.properties import PageSetupProperties
from openpyxl.worksheet.worksheet import Worksheet

from downloads.formats.export import Cell, Export, Kind, Sheet, VideoRow
from downloads.formats.xlsx import sheets
from downloads.formats.xlsx.reading import styles
from downloads.formats.xlsx.reading.comments import CommentRows
from downloads.formats.xlsx.rows import Elements

TITLE_WIDTH, OUTCOME_WIDTH = 50, 44
# Excel works out every formula on opening a file whose number is below its own. This is the
# number that Excel 2019 and its successors write.
CALCULATION_ENGINE = 191029
SUMMARY_STYLES = {
    Kind.NUMBER: sheets.NUMBER,
    Kind.DECIMAL: sheets.NUMBER,
    Kind.TIME: styles.MINUTE,
    Kind.LONG_TEXT: sheets.WRAPPED,
}


@dataclass
class Layout:
    workbook: Workbook
    export: Export

    def add_comments_sheet(self) -> tuple[Worksheet, Elements]:
        comments = CommentRows(self.export)
        sheet = _add_table(self.workbook, pgettext("sheet", "Comments"), comments.headings)
        assert sheet.sheet_properties.outlinePr
        sheet.sheet_properties.outlinePr.summaryBelow = False  # Replies fold into the row above.
        sheet.sheet_format.outlineLevelRow = 1
        return sheet, comments.elements_for(sheet)

    def add_other_sheets(self) -> list[Worksheet]:
        about, workbook, zone = self.export.about(), self.workbook, self.export.zone
        added = [_add_videos(workbook, about.videos, zone)] if self.export.titles else []
        for table in workbook.worksheets:
            _print_up_to_link(table)
        added += [_add_summary(workbook, each, zone) for each in about.summaries]
        added.append(sheets.add_about(workbook, pgettext("sheet", "About"), about.facts, (), zone))
        _fit_to_page(added[-1])
        for number, (label, value) in enumerate(about.facts, 1):
            _fit(added[-1], number, zip((label, value), sheets.ABOUT_WIDTHS, strict=True))
        if not any(each.row_count for each in about.videos):  # It says why there are none.
            workbook.active = added[-1]
        # Each link is a formula with its result stored, so opening need not work out a million.
        workbook.calculation.fullCalcOnLoad = False
        workbook.calculation.calcId = CALCULATION_ENGINE
        return added


def _add_table(workbook: Workbook, name: str, headings: list[tuple[str, int]]) -> Worksheet:
    sheet = sheets.add_table(workbook, name, headings)
    _fit(sheet, 1, headings)
    _fit_to_page(sheet)
    sheet.page_setup.orientation = "landscape"
    sheet.print_title_rows = "1:1"
    return sheet


def _print_up_to_link(table: Worksheet) -> None:
    """Links and ids are of no use on paper. The filter's range ends at the last row."""
    headings = [each.value for each in table[1]]
    area = CellRange(table.auto_filter.ref)
    area.max_col = headings.index(pgettext("heading", "Link"))
    table.print_area = area.coord


def _fit_to_page(sheet: Worksheet) -> None:
    """Print the sheet one page wide, and as many pages long as it takes."""
    sheet.sheet_properties.pageSetUpPr = PageSetupProperties(fitToPage=True)
    sheet.page_setup.fitToHeight = 0
    sheet.page_margins = PageMargins(left=0.5, right=0.5, top=0.6, bottom=0.6)


def _add_videos(workbook: Workbook, videos: Sequence[VideoRow], zone: ZoneInfo) -> Worksheet:
    headings = [
        (pgettext("heading", "Title"), TITLE_WIDTH),
        (pgettext("heading", "Date"), 18),
        (pgettext("heading", "Views"), 16),
        (pgettext("heading", "Likes"), 14),
        (pgettext("heading", "Comments"), 15),
        (pgettext("heading", "Outcome"), OUTCOME_WIDTH),
        (pgettext("heading", "Link"), 9),
        (pgettext("heading", "Channel"), 26),
        (gettext("YouTube's own count"), 24),
        (gettext("Comments up to"), 20),
        (gettext("Video id"), 15),
    ]
    sheet = _add_table(workbook, pgettext("sheet", "Videos"), headings)
    cell = partial(sheets.cell_of, sheet, zone=zone)
    for number, video in enumerate(videos, 2):
        title, outcome = video.title or video.video_id, _outcome(video)
        counts = (video.views, video.likes, video.row_count)
        sheet.append(
            [
                cell(title),
                cell(video.published_at, style=styles.MINUTE),
                *(cell(count, style=styles.COUNT) for count in counts),
                cell(outcome, style=sheets.WRAPPED if video.is_whole else styles.WARNING),
                link := cell(pgettext("link", "Open"), style=styles.LINK),
                cell(video.channel_title, style=sheets.PLAIN),
                cell(video.youtube_count, style=styles.COUNT),
                cell(video.fetch_began_at, style=styles.MINUTE),
                cell(video.video_id, style=styles.ID),
            ]
        )
        link.hyperlink = video.url  # A batch has far fewer videos than a sheet may have links.
        _fit(sheet, number, [(title, TITLE_WIDTH), (outcome, OUTCOME_WIDTH)])
    sheets.add_filter(sheet, last_row=len(videos) + 1)
    return sheet


def _add_summary(workbook: Workbook, summary: Sheet, zone: ZoneInfo) -> Worksheet:
    columns = summary.columns
    widths = [max(each.width, min(len(each.name) + 6, 24)) for each in columns]
    headings = list(zip((each.name for each in columns), widths, strict=True))
    sheet = _add_table(workbook, summary.title, headings)
    looks = [SUMMARY_STYLES.get(each.kind, sheets.PLAIN) for each in columns]
    for number, row in enumerate(summary.rows, 2):
        sheet.append(
            [sheets.cell_of(sheet, e, zone, look) for e, look in zip(row, looks, strict=True)]
        )
        cells = zip(row, columns, strict=True)
        _fit(
            sheet, number, [("", 1), *((e, c.width) for e, c in cells if c.kind == Kind.LONG_TEXT)]
        )
    sheets.add_filter(sheet, last_row=len(summary.rows) + 1)
    if summary.note:
        sheet.append([])
        sheet.append([sheets.cell_of(sheet, summary.note, zone, sheets.PLAIN)])
    return sheet


def _outcome(video: VideoRow) -> str:
    if video.is_whole:
        return pgettext("outcome", "Complete")
    if video.fetch_began_at:
        return pgettext("outcome", "Partial. %s") % video.explanation
    return pgettext("outcome", "Missing. %s") % video.explanation


def _fit(sheet: Worksheet, row: int, cells: Iterable[tuple[Cell, int]]) -> None:
    needed = max(styles.height_of(str(value), width) for value, width in cells)
    sheet.row_dimensions[row].height = min(needed, styles.HIGHEST_ROW)
