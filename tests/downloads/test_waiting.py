"""What pages and files say of a download that has yet to finish."""

import pytest

from downloads import queue
from downloads.demo.standin import FakePlaylist, FakeVideo
from downloads.links import Kind, Link
from downloads.models import Status
from downloads.reasons import Reason
from tests.downloads.comments.pages import visit
from tests.downloads.queue.batches import PLAYLIST, links_to, make_videos, submit_batch
from tests.helpers import (
    add_video,
    content_of,
    exported,
    reloaded,
    run_one_slice,
    sheets_of,
    submit,
    work_off,
)

pytestmark = pytest.mark.usefixtures("morning")

DELETED = Link(Kind.VIDEO, "deleted0001")


def file_so_far(work):
    made = queue.submit_file(work.user, work, work.conditions)
    work_off()
    return reloaded(made)


def test_the_place_in_the_queue_is_told_only_where_it_is_kept_current(
    api, owner, friend, signed_in
):
    submit(friend, add_video(api, id="otherVideo1"))
    page = signed_in(owner).post("/", {"links": "testVideo01"}, follow=True)
    assert "1 task is ahead of this one." in page.text
    assert list(page.context["messages"]) == []


def test_the_lists_say_why_each_download_waits_and_until_when(api, owner, signed_in):
    client, api.quota = signed_in(owner), 1
    task = exported(owner, add_video(api))
    batch = submit_batch(owner, [PLAYLIST])
    for address in ("/", "/tasks/"):
        page = visit(client, address)
        assert (page.count("Fetching goes on at"), page.count("s quota is used up")) == (1, 2)
    queue.cancel(task), queue.cancel(batch)
    assert "used up" not in visit(client, "/tasks/")


def test_a_row_says_that_no_worker_runs(api, owner, signed_in):
    submit(owner, add_video(api))
    assert "The workers are silent" in visit(signed_in(owner), "/tasks/")


def test_a_batch_offers_a_file_so_far_once_it_has_comments(
    api, owner, signed_in, one_video_a_slice
):
    client, batch = signed_in(owner), submit_batch(owner, links_to(api, make_videos(2)))
    offers = []
    for _ in range(2):
        run_one_slice()
        offers.append('id="export"' in visit(client, batch))
    assert offers == [False, True]


def test_a_file_so_far_gives_each_missing_video_its_own_reason(api, owner, one_video_a_slice):
    first, second = links_to(api, make_videos(2))
    batch = submit_batch(owner, [first, second, DELETED], format="xlsx")
    run_one_slice(), run_one_slice()
    api.quota = 0
    work_off()
    made = file_so_far(batch)
    reasons = {row[0]: row[4] for row in sheets_of(content_of(made))["About"]}
    assert made.reason == Reason.QUOTA_ENDED
    assert [reasons[each.value] for each in (first, second, DELETED)] == [
        "",
        Reason.UNFINISHED.label,
        Reason.VIDEO_NOT_FOUND.label,
    ]


@pytest.mark.parametrize("is_listed", [False, True])
def test_a_batch_waits_for_no_quota_to_look_for_a_deleted_video_again(
    api, owner, one_video_a_slice, is_listed
):
    videos = [*make_videos(1), FakeVideo(DELETED.value, 1, private=True)]
    api.add(FakePlaylist(PLAYLIST.value, videos))
    batch = submit_batch(owner, [PLAYLIST] if is_listed else links_to(api, videos))
    run_one_slice(), run_one_slice()
    api.quota = 0
    work_off()
    batch = reloaded(batch)
    assert (batch.status, batch.reason) == (Status.SUCCESS, "" if is_listed else "videos_missing")


def test_quota_is_not_blamed_for_a_cancelled_fetch(api, owner):
    api.quota = 3
    task = exported(owner, add_video(api, 900, replies=lambda _: 0))
    queue.cancel(task)
    assert file_so_far(task).reason == Reason.UNFINISHED
