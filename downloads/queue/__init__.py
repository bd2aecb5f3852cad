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
    resume,
    trouble_has_lasted,
)
from downloads.queue.progress import Progress, pause_on_work, percent_done, progress_of
from downloads.queue.quota import allowance, record_units
from downloads.queue.snapshots import being_fetched, reusable_snapshot
from downloads.queue.submitting import (
    Receipt,
    add_videos,
    change_layout,
    fingerprint,
    has_filters_of,
    has_room,
    submit,
    submit_file,
)
from downloads.queue.transitions import is_last_attempt
from downloads.queue.turns import ahead_of, claim, end_waits_for_room, is_anothers_turn

__all__ = [
    "AlreadyQueued",
    "Cause",
    "Interrupted",
    "Lease",
    "Overview",
    "Pause",
    "Progress",
    "Receipt",
    "State",
    "add_videos",
    "ahead_of",
    "allowance",
    "awaits_probe",
    "being_fetched",
    "cancel",
    "change_layout",
    "claim",
    "delete",
    "end_waits_for_room",
    "expire",
    "fetch_pause",
    "fingerprint",
    "has_filters_of",
    "has_room",
    "is_anothers_turn",
    "is_last_attempt",
    "locked",
    "may_retry",
    "pause",
    "pause_on_everyone",
    "pause_on_person",
    "pause_on_work",
    "peek",
    "percent_done",
    "progress_of",
    "record_probe",
    "record_units",
    "resume",
    "retry",
    "reusable_snapshot",
    "submit",
    "submit_file",
    "trouble_has_lasted",
    "wake",
]
