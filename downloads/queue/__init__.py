"""Who runs when. Only this package changes a status, and outsiders use only the names here."""

from downloads.queue.actions import AlreadyQueued, cancel, delete, expire, may_retry, retry
from downloads.queue.bases import choose_bases
from downloads.queue.checks import (
    drop_unlisted,
    note_listed,
    plan_renewal,
    queue_fetches,
    stop_checking,
)
from downloads.queue.choosing import digest_of, fetch_chosen, tick
from downloads.queue.control import State, locked, peek, wake
from downloads.queue.copies import Cost, likely_cost
from downloads.queue.files import submit_file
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
    take_probe_turn,
    trouble_has_lasted,
)
from downloads.queue.progress import (
    Progress,
    activity_of,
    pause_on_task,
    percent_done,
    progress_of,
)
from downloads.queue.quota import allowance, may_search, record_searches, record_units
from downloads.queue.quotes import Quote, quote
from downloads.queue.repeats import same_comments
from downloads.queue.snapshots import being_fetched, reusable_snapshot
from downloads.queue.starting_over import was_idle_too_long
from downloads.queue.submitting import (
    Receipt,
    add_videos,
    draft,
    has_room,
    refresh,
    submit,
    videos_named,
)
from downloads.queue.transitions import is_last_attempt
from downloads.queue.turns import (
    ahead_of,
    claim,
    end_waits,
    is_anyone_waiting,
    next_up,
    running,
    sweep,
)
from downloads.queue.watches import (
    Added,
    active_watches,
    add_watch,
    check_now,
    check_watches,
    pause_watch,
    resume_watch,
    watch_like,
)
