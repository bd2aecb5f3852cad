"""A run of changes that was partial, retried or never written loses no change."""

from pathlib import Path

import pytest

from downloads import clock, queue
from downloads.demo.standin import ChangingVideo, FakeChannel
from downloads.links import Kind, Link
from downloads.models import Comment, DownloadTask
from tests.downloads.refreshing.steps import (
    changes_in,
    checked,
    refreshed,
    selection_of,
    unseen,
    watching,
)
from tests.downloads.refreshing.test_true_changes import changes
from tests.downloads.test_export_command import LINK, export, ids_in_file, in_a_folder, run  # noqa: F401
from tests.helpers import all_batches, asks_for, exported, true_ids, work_off
from tests.standin import Fault

pytestmark = pytest.mark.slow


@pytest.fixture
def small(api):
    api.add(FakeChannel(videos=[video := flat("testVideo01", 3)], handle="watched"))
    return video


def flat(id, threads, **options):
    return ChangingVideo(id, threads, replies=lambda index: 0, **options)


def upload(api, small):
    """Its pages are cut at 50 of 150 until the faults are cleared."""
    api.add(FakeChannel(videos=[small, video := flat("testVideo02", 150)], handle="watched"))
    api.inject(Fault.CUT_PAGE, "commentThreads", times=None, when=asks_for(videoId=video.id))
    return video


def run_partly(api, link):
    assert export("-o", "out.jsonl", "--changes", link).status == 3
    api.clear_faults()


def test_its_file_stays_and_the_next_run_has_what_it_missed(api, small):
    changes("@watched")
    new, video = small.post(), upload(api, small)
    run_partly(api, "@watched")
    later = changes("@watched")
    assert sorted([*ids_in_file("out.partial.jsonl"), *later]) == sorted([new.id, *true_ids(video)])


def test_so_has_a_watchs_next_check(api, owner, small):
    watch = watching(owner)
    upload(api, small)
    assert unseen(checked(checked(watch))) == (50, 0, 0)
    api.clear_faults()
    assert unseen(checked(watch)) == (150, 0, 0)


def test_its_retry_is_not_measured_from_itself(api, small):
    changes("@watched")
    video = upload(api, small)
    run_partly(api, "@watched")
    queue.retry(batch := all_batches().latest("pk"))
    work_off()
    assert changes_in(batch) == dict.fromkeys(true_ids(video), "new")


def test_a_late_retry_takes_nothing_from_the_next_run(api):
    api.add(video := flat("testVideo01", 150))
    changes(LINK)
    api.inject(Fault.CUT_PAGE, "commentThreads", times=None)
    run_partly(api, LINK)
    old = DownloadTask.objects.latest("pk")
    changes(LINK)
    new = video.post()
    queue.retry(old)
    work_off()
    assert changes(LINK) == {new.id: "new"}


@pytest.mark.parametrize("flags", [["--quick"], []], ids=str)
def test_a_result_that_no_command_wrote_uses_no_change_up(small, flags):
    changes(LINK)
    new = []
    for _ in range(2):
        new.append(small.post().id)
        export("--no-wait", "--changes", "--format", "jsonl", *flags, LINK)
        work_off()
    assert changes(LINK) == dict.fromkeys(new, "new")
    assert changes(LINK) == {}


def test_an_empty_copy_does_not_replace_a_watchs_partial_one(api, owner, travel):
    api.add(video := flat("testVideo01", 20, count_excess=15))
    watch = watching(owner, Link(Kind.VIDEO, video.id))
    video.post(at=clock.now())
    checked(watch)
    api.inject(Fault.EMPTY_LIST, "commentThreads", times=None)
    assert (selection_of(checked(watch)).count(), unseen(watch)) == (21, (1, 0, 0))


def test_a_video_that_failed_or_was_not_read_counts_no_zeros(api, owner, small):
    watching(owner)
    assert "0 new, edited unknown, removed unknown" in run("watch", "check").said
    video = upload(api, small)
    api.clear_faults()
    changes("@watched")
    api.inject(Fault.UNKNOWN_REASON, times=None, when=asks_for(videoId=video.id))
    assert "new unknown, edited unknown" in export("--changes", "@watched").said


def test_a_partial_file_with_a_name_of_its_own_goes_too(api, video, travel):
    api.quota = 16
    assert export(LINK).status == 3
    api.quota = None
    travel(days=1)
    assert export(LINK).status == 0
    assert [each.name for each in Path().glob("*.xlsx")] == ["A made-up video [testVideo01].xlsx"]


def test_half_of_a_thread_that_was_stored_as_complete_is_not_carried(api, owner):
    api.add(video := ChangingVideo("testVideo01", 1, replies=lambda index: 40))
    exported(owner, video)
    Comment.objects.filter(comment_id__in=true_ids(video)[21:]).delete()
    assert refreshed(owner, video, quick=True).row_count == 41
