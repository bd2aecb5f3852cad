"""The columns, sheets and labels that other people's programs read."""

from tests.helpers import sheets_of
from tests.releases.names.member import CHANNEL, LINK

COLUMNS = [
    *("comment_id", "parent_id", "video_id", "author", "author_channel_id", "text", "likes"),
    *("reply_count", "published_at", "updated_at", "by_uploader", "has_image", "url"),
]
LABELS = {"Status", "Rows here", "Comments up to", "Time zone", "Order", "Conditions", "Source"}
VIDEO_LABELS = {"Video", "Video id", "Link", "Channel", "YouTube's own count"}
VIDEO_TABLE = [
    *("Video id", "Title", "Channel", "Status", "Reason", "Comments up to", "Rows here"),
    "YouTube's own count",
]


def test_json_lines_and_csv_have_the_columns(member):
    assert list(member.rows(member.page)[0]) == COLUMNS
    content = member.file(member.finish("/", links=LINK, format="csv"))
    assert content.startswith(f"\ufeff{','.join(COLUMNS)}\r\n".encode())


def test_the_default_file_is_a_workbook_of_comments_and_about(member):
    sheets = sheets_of(member.file(member.finish("/", links=LINK)))
    assert list(sheets) == ["Comments", "About"]
    assert sheets["Comments"][0] == COLUMNS
    facts = {row[0]: row[1] for row in sheets["About"]}
    assert facts.keys() >= LABELS | VIDEO_LABELS
    assert facts["Status"] == "complete"


def test_a_combined_workbook_has_a_table_of_its_videos_and_says_why_it_is_partial(member):
    links = f"{CHANNEL}\nyoutube.com/playlist?list=PLnoSuchList000000\nyoutube.com/c/LeftOut"
    sheets = sheets_of(member.file(member.finish("/", links=links)))
    assert list(sheets) == ["Comments", "About"]
    assert sheets["Comments"][0] == COLUMNS
    facts = {row[0]: row[1] for row in sheets["About"]}
    assert facts.keys() >= LABELS | {"Videos", "Reason", "List not read", "Link left out"}
    assert facts["Status"] == "partial"
    assert VIDEO_TABLE in [row[: len(VIDEO_TABLE)] for row in sheets["About"]]
