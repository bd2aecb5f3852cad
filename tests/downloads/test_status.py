"""A task's and a batch's page say what is true, and only what is known."""

from datetime import UTC, datetime

import pytest
from django.contrib.auth.models import Permission, User

from downloads import queue
from downloads.housekeeping.expiry import expire_tasks
from downloads.models import Comment, DownloadTask, Snapshot, Status
from downloads.models.conditions import Conditions
from downloads.refusals import Refused
from social import services
from tests.downloads.comments.pages import live_in
from tests.downloads.queue.batches import links_to, make_videos, submit_batch
from tests.helpers import (
    add_video,
    exported,
    reloaded,
    rows_of,
    run_one_slice,
    submit,
    submit_links,
    work_off,
)

both_kinds = pytest.mark.parametrize("videos", [1, 2], ids=["task", "batch"])


@pytest.fixture
def page_of(owner, signed_in):
    return lambda work: " ".join(signed_in(owner).get(work.get_absolute_url()).text.split())


@both_kinds
@pytest.mark.parametrize(
    "limit", [{"since": datetime(2005, 1, 1, tzinfo=UTC)}, {"replies": False}], ids=["since", "top"]
)
def test_a_limited_fetch_is_not_given_the_whole_videos_cost(
    api, owner, page_of, settings, videos, limit
):
    settings.QUEUE_SLICE_SECONDS, settings.DAILY_QUOTA = 0, 10
    links = links_to(api, make_videos(videos, threads=2000))
    work = submit_links(owner, links, Conditions(**limit))
    while not Comment.objects.exists():
        run_one_slice()
    page = page_of(work)
    assert f"{Comment.objects.count()} comments so far" in page
    assert [
        claim for claim in ("of about", "units of quota", "days of", "% ·") if claim in page
    ] == []


def test_a_batch_keeps_its_estimate_beside_a_video_without_a_count(api, owner, page_of):
    videos = [
        add_video(api, 7, replies=lambda _: 0),
        add_video(api, id="noCountVid1", count_absent=True),
    ]
    batch = submit_batch(owner, links_to(api, videos))
    run_one_slice()
    assert "0 of about 7 comments" in page_of(batch)


@both_kinds
def test_work_whose_worker_has_died_does_not_look_healthy(
    api, owner, page_of, signed_in, travel, videos
):
    work = submit_batch(owner, links_to(api, make_videos(videos)))
    assert queue.claim() == work
    travel(seconds=10)
    assert "stopped answering" not in page_of(work)
    travel(seconds=10)
    assert "Its worker has stopped answering" in page_of(work)
    assert "<title>Stalled · " in page_of(work)
    assert "Stalled" in signed_in(owner).get("/tasks/").text


@both_kinds
@pytest.mark.parametrize("by_staff", [True, False])
def test_an_expiry_names_staff_and_does_not_say_that_stored_comments_are_gone(
    api, owner, page_of, videos, by_staff
):
    work = submit_batch(owner, links_to(api, make_videos(videos)))
    work_off()
    queue.expire(work, by_staff=by_staff)
    page = page_of(work)
    assert Comment.objects.exists()
    assert ("Staff expired" in page, "were deleted" in page) == (by_staff, False)
    assert "for as long as another download uses them" in page
    queue.retry(work)
    assert "Staff expired" not in page_of(work)


def test_a_file_past_its_date_is_not_called_complete(api, owner, page_of):
    task = exported(owner, add_video(api))
    Snapshot.objects.update(started_at=datetime(2020, 1, 1, tzinfo=UTC))
    before = page_of(task)
    expire_tasks()
    for page in (before, page_of(task)):
        assert ("This download has expired" in page, "is complete" in page) == (True, False)


@pytest.mark.parametrize("retried", ["task", "batch", "task of a batch"])
def test_a_retry_writes_in_the_zone_that_the_owner_has_now(api, owner, staff, signed_in, retried):
    work = submit_batch(owner, links_to(api, make_videos(1 if retried == "task" else 2)))
    queue.cancel(work)
    live_in(owner, "Asia/Shanghai")
    pressed = DownloadTask.objects.first() if retried == "task of a batch" else work
    signed_in(staff).post(f"{pressed.get_absolute_url()}retry/")
    work_off()
    for each in (work, pressed):
        assert rows_of(each)[0]["published_at"].endswith("+08:00")


def test_a_retry_keeps_the_zone_of_an_owner_who_has_chosen_none(api, owner, signed_in):
    signed_in(owner).post("/language/", {"language": "zh-hans"})
    queue.cancel(task := submit(owner, add_video(api), time_zone="Asia/Tokyo"))
    queue.retry(task)
    assert task.conditions.time_zone == "Asia/Tokyo"


@both_kinds
def test_a_deactivated_persons_work_spends_nothing_and_can_be_retried(api, owner, page_of, videos):
    work = submit_batch(owner, links_to(api, make_videos(videos)))
    User.objects.update(is_active=False)
    work_off()
    assert (api.count(), reloaded(work).status) == (0, Status.CANCEL)
    assert {task.reason for task in DownloadTask.objects.all()} == {"deactivated"}
    with pytest.raises(Refused, match="account is deactivated"):
        queue.retry(work)
    User.objects.update(is_active=True)
    assert "account was deactivated" in page_of(work)
    queue.retry(work)
    work_off()
    assert reloaded(work).has_file


def test_a_fetch_that_a_deactivated_person_began_goes_on_for_others(api, owner, friend, settings):
    settings.QUEUE_SLICE_SECONDS = 0
    video = add_video(api, 250, replies=lambda _: 0)
    submit(owner, video)
    run_one_slice()
    User.objects.filter(pk=owner.pk).update(is_active=False)
    assert exported(friend, video).row_count == 250
    assert Snapshot.objects.count() == 1


@both_kinds
def test_staff_who_may_only_view_can_make_no_copy(api, owner, signed_in, videos):
    work = submit_batch(owner, links_to(api, make_videos(videos)))
    work_off()
    viewer = User.objects.create_user("viewer", is_staff=True)
    viewer.user_permissions.set(Permission.objects.filter(codename__startswith="view_"))
    address = f"{work.get_absolute_url()}export/"

    def answers():
        client = signed_in(viewer)
        return address in client.get(work.get_absolute_url()).text, client.post(address).status_code

    assert answers() == (False, 404)
    assert not type(work).objects.filter(user=viewer).exists()
    if videos == 1:
        services.share(reloaded(work), "EVERYONE")
    else:
        viewer.user_permissions.add(Permission.objects.get(codename="change_downloadtask"))
    assert answers() == (True, 302)
