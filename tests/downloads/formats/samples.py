from dataclasses import replace
from datetime import UTC, datetime
from io import BytesIO
from zoneinfo import ZoneInfo

from hypothesis import settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from downloads.formats import About, Export, Row, writer

NOON = datetime(2025, 7, 1, 12, 0, 5, tzinfo=UTC)
ABOUT = About([("Status", "complete")])
ROW = Row(
    comment_id="UgxFirst",
    parent_id="",
    video_id="-6aB_cd3nPw",
    author="@ada",
    author_channel_id="UCada",
    text="Lovely",
    likes=12,
    reply_count=1,
    published_at=NOON,
    updated_at=datetime(2025, 12, 1, 23, 59, 59, tzinfo=UTC),
    by_uploader=True,
    has_image=False,
    url="https://www.youtube.com/watch?v=-6aB_cd3nPw&lc=UgxFirst",
)

# Pieces that mean something to XML, to a workbook or to a reader of lines.
PIECES = [
    *"_x=+-@'\",&<> \t\r\n\0\x0b\x1f\x85\xa0\u2028\u2029\ufeff\ufffe\uffff😀",
    *["_x0041", "_x005F_", "_x000d_", "x0041_", "]]>", "&amp;", "</sheetData>", "#REF!"],
]
texts = st.lists(st.sampled_from(PIECES) | st.characters(codec="utf-8"), max_size=12).map("".join)
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)


def export_of(rows, about=ABOUT, zone="UTC"):
    return Export(iter(rows), lambda: about, ZoneInfo(zone))


def write(name, rows, out, **options):
    """`name` is a format, or "reading" for that layout of the workbook."""
    export = replace(export_of(rows, **options), for_reading=name == "reading")
    writer("xlsx" if export.for_reading else name)(export, out)


def written(name, rows, **options):
    write(name, rows, out := BytesIO(), **options)
    return out.getvalue()


def read_sheets(content):
    """Read a workbook with calamine, which shares no code with the writer."""
    workbook = CalamineWorkbook.from_filelike(BytesIO(content))
    return {
        name: workbook.get_sheet_by_name(name, load_merged_cells=False).to_python()
        for name in workbook.sheet_names
    }
