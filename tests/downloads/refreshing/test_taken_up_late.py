"""A run that quota ended, and that nobody came back to for a long time."""

import pytest

from downloads import queue
from downloads.models import Snapshot
from tests.downloads.queue.batches import all_ids
from tests.downloads.refreshing.steps import add_channel, spending, thread_id
from tests.downloads.refreshing.test_true_changes import changes
from tests.downloads.test_export_command import LINK, export, ids_in_file, in_a_folder  # noqa: F401
from tests.helpers import exported, ids_of, true_ids, work_off

pytestmark = pytest.mark.slow


def interrupt(api, units, *arguments):
    api.quota = units
    assert export("-o", "out.jsonl", *arguments).status == 3
    api.quota = None


def post_to(video):
    return [video.post().id, video.reply(thread_id(video, 0)).id]


@pytest.mark.parametrize("days", [3, 20])
def test_the_rerun_has_what_was_posted_meanwhile(api, video, travel, days):
    interrupt(api, 16, LINK)
    travel(days=days)
    post_to(video)
    assert export("-o", "out.jsonl", LINK).status == 0
    assert ids_in_file() == true_ids(video)


@pytest.mark.usefixtures("one_video_a_slice")
@pytest.mark.parametrize("by_a_worker", [False, True])
def test_also_in_a_channels_finished_videos_and_new_uploads(api, travel, by_a_worker):
    videos = add_channel(api, 3, threads=2)
    interrupt(api, 5, "@watched")
    travel(days=20)
    videos = add_channel(api, 4, threads=2)
    for each in videos:
        post_to(each)
    if by_a_worker:
        work_off()
    assert export("-o", "out.jsonl", "@watched").status == 0
    assert ids_in_file() == all_ids(videos)
    with spending(api) as spent:
        work_off()
    assert spent.units == 0, "the old run is not paid for as well"


@pytest.mark.parametrize("flags", [[], ["--changes"]], ids=str)
def test_and_if_a_worker_finished_it_long_ago(api, video, travel, flags):
    interrupt(api, 16, *flags, LINK)
    travel(days=1)
    work_off()
    travel(days=19)
    post_to(video)
    assert export("-o", "out.jsonl", *flags, LINK).status == 0
    assert ids_in_file() == true_ids(video)


def test_changes_lose_nothing_from_before_or_after_it(api, video, travel):
    changes(LINK)
    before = post_to(video)
    interrupt(api, 16, "--changes", LINK)
    travel(days=20)
    after = post_to(video)
    assert changes(LINK) == dict.fromkeys(before + after, "new")


@pytest.mark.usefixtures("one_video_a_slice")
@pytest.mark.parametrize(("link", "units"), [(LINK, 20), ("@watched", 5)])
def test_it_starts_over_only_once_and_then_ends_as_partial(api, video, travel, link, units):
    add_channel(api, 3, threads=2)
    for _ in range(2):
        interrupt(api, units, link)
        travel(days=3)
    api.quota = units
    status, said = export("-o", "out.jsonl", link)
    assert (status, "interrupted for days" in said, "quota_ended" in said) == (3, True, False)


def test_a_long_reuse_time_lets_it_rest_as_long(api, owner, video, travel, settings):
    settings.REUSE_MINUTES = 7 * 24 * 60
    interrupt(api, 16, LINK)
    travel(days=3)
    assert (export("-o", "out.jsonl", LINK).status, Snapshot.objects.count()) == (0, 1)


def test_a_file_that_was_ordered_with_no_wait_is_still_collected(api, video, travel):
    export("--no-wait", "--format", "jsonl", LINK)
    work_off()
    travel(days=20)
    with spending(api) as spent:
        assert export("-o", "out.jsonl", LINK).status == 0
    assert (spent.units, ids_in_file()) == (0, true_ids(video))


@pytest.mark.parametrize("is_retried", [False, True])
def test_a_task_on_the_site_starts_over_too(api, owner, video, travel, is_retried):
    api.quota = 16
    task = exported(owner, video)
    api.quota = None
    if is_retried:
        queue.cancel(task)
    travel(days=20)
    post_to(video)
    if is_retried:
        queue.retry(task)
    work_off()
    assert ids_of(task) == true_ids(video)


@pytest.mark.parametrize(("days_of_quota", "days", "fetches"), [(0, 1, 1), (3, 5, 1), (3, 7, 2)])
def test_a_fetch_may_rest_for_two_days_or_twice_as_long_as_it_took(
    api, video, travel, settings, days_of_quota, days, fetches
):
    interrupt(api, 16, LINK)
    Snapshot.objects.update(units=days_of_quota * settings.DAILY_QUOTA)
    travel(days=days)
    assert export("-o", "out.jsonl", LINK).status == 0
    assert Snapshot.objects.count() == fetches
