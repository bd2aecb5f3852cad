"""Why a link or a list cannot be used. Each sentence gives the cause and the cure."""

import re
from typing import NamedTuple

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _

from downloads import limits
from downloads.refusals import Refused

_LONGEST_QUOTE = 200
# About as long as a video id, and not a plain word.
_DAMAGED_ID = re.compile(r"(?![A-Z]?[a-z]+\Z)[\w-]{9,13}", re.ASCII)


class LinkRefusal(TextChoices):
    # One link, which is left out while the others go ahead.
    NOT_YOUTUBE = (
        "not_youtube",
        _("This is not a YouTube link. Paste the address of a video, playlist or channel."),
    )
    MISTYPED_HOST = (
        "mistyped_host",
        _("This is not a YouTube link, but looks like one. Check its spelling."),
    )
    SHORT_VIDEO_ID = (
        "short_video_id",
        _("The video id is missing or cut short. Copy the whole link again."),
    )
    LONG_VIDEO_ID = (
        "long_video_id",
        _("The video id is too long. Put a space after the link or copy it again."),
    )
    BAD_PLAYLIST_ID = (
        "bad_playlist_id",
        _("The playlist id is cut short or damaged. Copy the whole link again."),
    )
    BAD_CHANNEL_ID = (
        "bad_channel_id",
        _("The channel id is cut short or damaged. Copy the whole link again."),
    )
    BAD_CHANNEL_NAME = (
        "bad_channel_name",
        _("The channel's name is missing or damaged. Copy the whole link again."),
    )
    PRIVATE_LIST = (
        "private_list",
        _("This is a private list. Put its videos in a public playlist first."),
    )
    MIX = "mix", _("This is a Mix, which differs for each viewer. Paste its videos.")
    CLIP = "clip", _("This is a clip. Paste the link of the video itself.")
    COMMUNITY_POST = (
        "community_post",
        _("This is a community post, which YouTube's API does not offer. Paste a video."),
    )
    SEARCH_PAGE = (
        "search_page",
        _("The words of this search are missing, damaged or too many. Copy the link again."),
    )
    CUSTOM_URL = (
        "custom_url",
        _("YouTube's API cannot look up this kind of address. Paste the channel's @handle."),
    )
    OTHER_PAGE = (
        "other_page",
        _("This YouTube page cannot be used. Paste a video, a playlist or a channel's @handle."),
    )
    WORD_OR_ID = (
        "word_or_id",
        _("This looks like a word. If it is a video id, give the whole link."),
    )
    NOT_A_VIDEO_ID = (
        "not_a_video_id",
        _("This is not an 11-character video id. Put the whole link in its cell."),
    )
    ID_AS_FORMULA = (
        "id_as_formula",
        _("The spreadsheet took this id for a formula. Use the whole link."),
    )
    ROW_WITHOUT_VIDEO = (
        "row_without_video",
        _("This link is outside the list's column of links. To download it, paste it on its own."),
    )

    # The whole submission.
    NO_LINKS = (
        "no_links",
        _("No YouTube link found. Paste the address of a video, playlist or channel."),
    )
    NO_LINKS_IN_FILE = (
        "no_links_in_file",
        _("No YouTube link found in this file. Add links, or a column headed “video id”."),
    )
    TOO_MANY_LINKS = (
        "too_many_links",
        _("There are more than %(limit)s links. Split them into smaller lists."),
    )
    NOT_IN_DEMO = (
        "not_in_demo",
        _(
            "The demo knows only its sample videos, such as %(sample)s. Real links need a free "
            "API key from console.cloud.google.com. In the browser, “Use real videos” leads "
            "you through it."
        ),
    )

    # A list that is too large to read.
    TOO_MANY_ROWS = (
        "too_many_rows",
        _("This list has more than %(limit)s rows or lines. Keep only the links, or split it."),
    )
    TOO_MANY_CELLS = (
        "too_many_cells",
        _("This list has more than %(limit)s filled cells. Keep only the links, or split it."),
    )
    ROW_TOO_LONG = (
        "row_too_long",
        _("A row or line has more than %(limit)s characters. Put each link on a line of its own."),
    )
    TOO_MUCH_TO_READ = (
        "too_much_to_read",
        _(
            "This list holds too much besides its links, or repeats them too often. "
            "Copy only the links to a new list."
        ),
    )

    # A file that cannot be read.
    EMPTY_FILE = "empty_file", _("This file is empty. Add the links and save it again.")
    FILE_TOO_LARGE = (
        "file_too_large",
        _("This file is larger than %(size)s MB. Keep only the links, or split it."),
    )
    UNKNOWN_FILE_TYPE = (
        "unknown_file_type",
        _("This file is neither text nor a workbook. Save the list as .txt, .csv or .xlsx."),
    )
    PARQUET = "parquet", _("Parquet is not read. Export or save the table as .csv or .xlsx.")
    UNCLOSED_QUOTE = (
        "unclosed_quote",
        _("Row %(row)s has an unclosed quote or a huge cell. Fix it, or save as .xlsx."),
    )
    DAMAGED_JSON = (
        "damaged_json",
        _("This JSON file is damaged or cut short. Save it again, or paste its links."),
    )
    OLD_OFFICE_FILE = (
        "old_office_file",
        _("This is an old Office file, such as .xls. Save it as .xlsx."),
    )
    PASSWORD_PROTECTED = (
        "password_protected",
        _("This workbook is password-protected. Save a copy without the password."),
    )
    ARCHIVE = (
        "archive",
        _("This archive is not an .xlsx workbook. Unpack it, or save the list as .xlsx or .csv."),
    )
    DAMAGED_WORKBOOK = (
        "damaged_workbook",
        _("This file is damaged or is not a workbook. Open it and save it again as .xlsx."),
    )
    WORKBOOK_TOO_LARGE = (
        "workbook_too_large",
        _("This workbook unpacks to over %(size)s MB. Copy the links to a new one."),
    )


class LinkError(Refused, ValueError):
    """Input that cannot be used, for one of the reasons in `LinkRefusal`."""

    def __init__(self, refusal: LinkRefusal, **values: object) -> None:
        super().__init__(refusal, **values)
        self.values = values  # A reader of other uploads words the same cause in its own way.


class LeftOut(NamedTuple):
    text: str
    message: str
    code: str

    @property
    def is_youtube_link(self) -> bool:
        """Tell whether the text asked for comments, unlike another site's link or a stray cell."""
        if self.code in (LinkRefusal.NOT_A_VIDEO_ID, LinkRefusal.NO_LINKS):
            return bool(_DAMAGED_ID.fullmatch(self.text))
        strays = (LinkRefusal.NOT_YOUTUBE, LinkRefusal.WORD_OR_ID, LinkRefusal.ROW_WITHOUT_VIDEO)
        return bool(self.code) and self.code not in strays


def leave_out(text: str, refusal: LinkRefusal) -> LeftOut:
    quote = text if len(text) <= _LONGEST_QUOTE else text[: _LONGEST_QUOTE - 1] + "…"
    return LeftOut(quote, str(refusal.label), refusal.value)


def check_link_count(count: int) -> None:
    if count > limits.LINKS_PER_SUBMISSION:
        raise LinkError(LinkRefusal.TOO_MANY_LINKS, limit=f"{limits.LINKS_PER_SUBMISSION:,}")
