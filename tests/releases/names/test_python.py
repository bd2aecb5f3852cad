"""The names that other people's code imports, and that settings and queued jobs hold."""

import inspect
from datetime import UTC, datetime
from io import BytesIO
from pkgutil import resolve_name
from zoneinfo import ZoneInfo

import pytest

from tests.releases.names.test_files import COLUMNS

# Each lambda has the released arguments.
CALLABLES = {
    "downloads.formats.About": lambda facts, table=(): ...,
    "downloads.formats.Export": lambda rows, about, zone: ...,
    "downloads.formats.choices": lambda: ...,
    "downloads.formats.writer": lambda name: ...,
    "downloads.formats.csv.write": lambda export, out: ...,
    "downloads.formats.jsonl.write": lambda export, out: ...,
    "downloads.formats.xlsx.write": lambda export, out: ...,
    "downloads.formats.values.iso_time": lambda moment, zone: ...,
    "downloads.formats.values.well_formed": lambda text: ...,
    "downloads.housekeeping.cleanup.cleanup_files": lambda *, dry_run=False: ...,
    "downloads.housekeeping.expiry.expire_tasks": lambda *, dry_run=False: ...,
    "downloads.queue.jobs.look_for_work": lambda: ...,
    "downloads.queue.jobs.poll": lambda: ...,
    "downloads.queue.jobs.probe": lambda: ...,
    "project.wsgi.application": lambda environ, start_response: ...,
    "social.cache.invalidation.delete_again": lambda keys=None: ...,
    "social.cache.invalidation.retry": lambda due=None: ...,
    "social.queries.Counts": lambda followers=0, following=0, likes=0: ...,
    "social.queries.are_friends": lambda user, other: ...,
    "social.queries.has_liked": lambda user, video: ...,
    "social.queries.is_following": lambda user, target: ...,
    "social.queries.like_count": lambda video: ...,
    "social.queries.person_counts": lambda user: ...,
    "social.queries.shared_tasks": lambda viewer: ...,
    "social.recount.recount": lambda *, dry_run=False: ...,
    "social.recount.recount_people": lambda *, dry_run=False: ...,
    "social.recount.recount_videos": lambda *, dry_run=False: ...,
    "social.services.follow": lambda user, target: ...,
    "social.services.like": lambda user, video: ...,
    "social.services.share": lambda task, audience: ...,
    "social.services.unfollow": lambda user, target: ...,
    "social.services.unlike": lambda user, video: ...,
    "social.services.unshare": lambda task: ...,
}

MEMBERS = {
    "downloads.formats": "COLUMNS Cell Row Writer",
    "downloads.models": """Batch BatchEntry Comment DownloadTask FetchPause QueueControl QuotaUse
        Snapshot Status Turn UNFINISHED Video Work""",
    "downloads.models.Batch": "status task_conditions task_create_time user",
    "downloads.models.Comment": "folded_author folded_text",
    "downloads.models.DownloadTask": "status task_conditions task_create_time user video",
    "downloads.models.Video": "title youtube_id",
    "social.models": "Audience Follow Like PersonCounts Share VideoCounts",
    "social.models.Follow": "follower target",
    "social.models.Like": "user video",
    "social.models.Share": "audience task",
    "social.services": "NotShareable SelfFollow",
}


@pytest.mark.parametrize("path", CALLABLES)
def test_a_callable_takes_its_released_arguments(path):
    today = inspect.signature(resolve_name(path))
    released = inspect.signature(CALLABLES[path]).parameters.values()
    in_order = [each.name for each in released if each.kind is each.POSITIONAL_OR_KEYWORD]
    assert list(today.bind(*in_order).arguments) == in_order
    today.bind(**{each.name: None for each in released})
    for each in released:
        if each.default is not each.empty:
            assert today.parameters[each.name].default == each.default


@pytest.mark.parametrize("path", MEMBERS)
def test_a_module_or_model_has_its_released_members(path):
    holder = resolve_name(path)
    assert [name for name in MEMBERS[path].split() if not hasattr(holder, name)] == []


def test_states_and_audiences_keep_their_names_and_values():
    states = {each.name: each.value for each in resolve_name("downloads.models.Status")}
    names = ["WAITING", "DOING", "SUCCESS", "FAILED", "CANCEL", "EXPIRED"]
    assert states == {name: name for name in names}
    audience = resolve_name("social.models.Audience")
    assert (audience.FRIENDS, audience.EVERYONE) == ("FRIENDS", "EVERYONE")


def test_a_row_is_a_named_tuple_of_the_columns_that_a_format_can_write():
    formats, moment = resolve_name("downloads.formats"), datetime(2025, 7, 1, tzinfo=UTC)
    values = ["id", "", "video", "Ada", "UC", "Hello", 1, 0, moment, moment, False, False, "url"]
    row, out = formats.Row(*values), BytesIO()
    assert [getattr(row, column) for column in COLUMNS] == values
    export = formats.Export([row], lambda: formats.About([]), ZoneInfo("UTC"))
    formats.writer("csv")(export, out)
    assert b"id,,video,Ada,UC,Hello,1,0,2025-07-01T00:00:00Z" in out.getvalue()


def test_the_permission_to_open_a_task_keeps_its_name(member, owner, outsider):
    assert owner.has_perm("downloads.open_task", member.task)
    assert not outsider.has_perm("downloads.open_task", member.task)
