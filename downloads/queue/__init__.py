"""Who runs when. Only this package changes a status, and outsiders use only the names here."""

from downloads.queue.actions import (
    AlreadyQueued,
    cancel,
    delete,
    expire,
    may_retry,
    retry,
)
from downloads.queue.control import State, locked, peek, wake
from downloads.queue.copies import Cost, likely_cost
from downloads.queue.files import submit_file
from downloads.queue.following import (
    follow,
    note_listed,
    plan_renewal,
    stop_following,
    superseded_tasks,
)
from downloads.queue.lease import Interrupted, Lease
from downloads.queue.overview import Overview
from downloads.queue.pauses import (
    Cause,
    Pause,
    awaits_probe,
    fetch_pause,
    pause,
    pause_on_everyone,
    pause_on_person,
    record_probe,
    replace_key,
    resume,
    trouble_has_lasted,
)
from downloads.queue.progress import Progress, pause_on_work, percent_done, progress_of
from downloads.queue.quota import allowance, record_units
from downloads.queue.resting import has_rested
from downloads.queue.snapshots import being_fetched, reusable_snapshot
from downloads.queue.submitting import (
    Receipt,
    add_videos,
    fingerprint,
    has_room,
    is_for_one_video,
    lost_links,
    options_of,
    refresh,
    shows_same,
    submit,
    videos_named,
)
from downloads.queue.transitions import is_last_attempt
from downloads.queue.turns import (
    ahead_of,
    claim,
    end_waits_for_room,
    is_anothers_turn,
    is_anyone_waiting,
)
from downloads.queue.watches import (
    active_watches,
    add_watch,
    check_now,
    check_watches,
    pause_watch,
    resume_watch,
    watch_like,
    watch_of,
)

__all__ = [
    "AlreadyQueued",
    "Cause",
    "Cost",
    "Interrupted",
    "Lease",
    "Overview",
    "Pause",
    "Progress",
    "Receipt",
    "State",
    "active_watches",
    "add_videos",
    "add_watch",
    "ahead_of",
    "allowance",
    "awaits_probe",
    "being_fetched",
    "cancel",
    "check_now",
    "check_watches",
    "claim",
    "delete",
    "end_waits_for_room",
    "expire",
    "fetch_pause",
    "fingerprint",
    "follow",
    "has_rested",
    "has_room",
    "is_anothers_turn",
    "is_anyone_waiting",
    "is_for_one_video",
    "is_last_attempt",
    "likely_cost",
    "locked",
    "lost_links",
    "may_retry",
    "note_listed",
    "options_of",
    "pause",
    "pause_on_everyone",
    "pause_on_person",
    "pause_on_work",
    "pause_watch",
    "peek",
    "percent_done",
    "plan_renewal",
    "progress_of",
    "record_probe",
    "record_units",
    "refresh",
    "replace_key",
    "resume",
    "resume_watch",
    "retry",
    "reusable_snapshot",
    "shows_same",
    "stop_following",
    "submit",
    "submit_file",
    "superseded_tasks",
    "trouble_has_lasted",
    "videos_named",
    "wake",
    "watch_like",
    "watch_of",
]
