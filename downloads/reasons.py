"""Why a task waits, failed or is partial. The code is stored; each reader gets their language."""

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _


class Reason(TextChoices):
    # Waiting
    RETRYING = "retrying", _("Something went wrong for a moment. It will be tried again shortly.")
    SEARCHES_ENDED = (
        "searches_ended",
        _("The day's searches, or a share of them, ran out before this search had finished."),
    )

    # Failed
    COMMENTS_DISABLED = "comments_disabled", _("Comments are turned off for this video.")
    MEMBERS_ONLY = "members_only", _("Only channel members can read this video's comments.")
    STREAM_NOT_OVER = (
        "stream_not_over",
        _("This stream is live or has yet to begin. Retry once it has ended."),
    )
    VIDEO_NOT_FOUND = "video_not_found", _("This video is private, deleted or never existed.")
    PLAYLIST_NOT_FOUND = "playlist_not_found", _("This list is private, deleted or empty.")
    PLAYLIST_CLOSED = "playlist_closed", _("YouTube does not let this site read this list.")
    CHANNEL_NOT_FOUND = "channel_not_found", _("This channel was not found.")
    CHANNEL_CLOSED = "channel_closed", _("This channel is closed, suspended or not public.")
    SEARCH_REFUSED = "search_refused", _("YouTube cannot search in this region or language.")
    NOT_LISTED = "not_listed", _("This video is no longer in the list, so it is no longer checked.")
    NO_VIDEOS = "no_videos", _("None of the videos could be fetched.")
    TOO_MANY_VIDEOS = (
        "too_many_videos",
        _(
            "There are more videos than a batch or a person may queue. "
            "Ask for a shorter period, or for fewer at a time."
        ),
    )
    INVALID_CONDITIONS = (
        "invalid_conditions",
        _("This download's options are missing or invalid. Submit the link again."),
    )
    API_ERROR = "api_error", _("YouTube refused the request. What was fetched is kept for a retry.")
    TOO_MANY_ATTEMPTS = (
        "too_many_attempts",
        _("Several attempts in a row got no further. What was fetched is kept for a retry."),
    )
    TOO_LARGE_FOR_HTML = (
        "too_large_for_html",
        _(
            "A web page can hold 50,000 comments. Export fewer, or in another format: "
            "what was fetched is kept."
        ),
    )
    NEEDS_DERIVED_DATA = (
        "needs_derived_data",
        _("YouTube's terms allow networks of people only to some projects. See DERIVED_DATA."),
    )
    NO_ROOM = "no_room", _("There was no room for it on the server's disk. It will be tried again.")

    # Ended by someone else
    DEACTIVATED = "deactivated", _("It was cancelled because its owner's account was deactivated.")
    CHECK_STOPPED = "check_stopped", _("The last check was cancelled, or has expired.")
    CANCELLED_BY_STAFF = "cancelled_by_staff", _("Staff cancelled this.")
    EXPIRED_BY_STAFF = "expired_by_staff", _("Staff expired this download before its date.")

    # Partial
    UNFINISHED = "unfinished", _("The file was made before the fetch had finished.")
    NOT_FETCHED = "not_fetched", _("Not all of these comments are stored.")
    QUOTA_ENDED = "quota_ended", _("The day's API quota ended before the fetch had finished.")
    OUT_OF_TIME = "out_of_time", _("The fetch could not finish before its comments would expire.")
    TOKEN_REFUSED = "token_refused", _("YouTube kept refusing to go on to the older comments.")
    THREADS_LOOPED = "threads_looped", _("YouTube kept repeating a page of comments.")
    REPLIES_MISSING = "replies_missing", _("YouTube would not give all replies of some threads.")
    ENDED_EARLY = "ended_early", _("YouTube gave an empty page where more comments were due.")
    BELOW_COUNT = "below_count", _("Far too few comments came, also in a second reading.")
    LEFT_OUT = "comments_left_out", _("YouTube's pages left some comments out.")
    OUTDATED = (
        "outdated",
        _("The fetch was interrupted for days, twice, and lacks what was posted meanwhile."),
    )
    RELEVANCE_CUT = "relevance_cut", _("YouTube cuts its own ranking short.")
    LIST_CUT = "list_cut", _("YouTube would not give the rest of this list.")
    CHOSEN_EARLY = "chosen_early", _("The videos were chosen before all of them were listed.")
    LIST_UNREAD = "list_unread", _("One of its channels, playlists or searches could not be read.")
    LIST_TOO_LONG = (
        "list_too_long",
        _("There are more videos than a watch can have, so only the newest 5,000 are checked."),
    )
    VIDEOS_MISSING = "videos_missing", _("Some videos are missing or partial.")
    LINKS_LEFT_OUT = "links_left_out", _("Some of the YouTube links could not be used.")


# Facts about a video or a list, which a retry is unlikely to change.
LASTING = {
    Reason.COMMENTS_DISABLED,
    Reason.MEMBERS_ONLY,
    Reason.VIDEO_NOT_FOUND,
    Reason.PLAYLIST_NOT_FOUND,
    Reason.PLAYLIST_CLOSED,
    Reason.CHANNEL_NOT_FOUND,
    Reason.CHANNEL_CLOSED,
    Reason.SEARCH_REFUSED,
}


def explain(code: str) -> str:
    return str(Reason(code).label) if code in Reason.values else code
