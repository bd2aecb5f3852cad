"""After `migrate`, a real worker finishes what the release began, and pays for nothing twice."""

import pytest
from django.contrib.auth.models import User
from django_q.models import Task as JobRecord

from downloads.models import DownloadTask, Video
from social import queries
from social.models import Like
from tests.helpers import wait_until
from tests.releases.upgrade import youtube
from tests.releases.upgrade.checks import (
    comments_in,
    comments_of,
    finished,
    finished_file,
    only_format_1,
    tokens,
    work_of,
)
from tests.releases.upgrade.installation import PATIENCE
from tests.releases.upgrade.youtube import PAGE, VIDEOS


@pytest.fixture(scope="module")
def working(upgraded):
    """Quota is back, and a worker runs."""
    spoil_the_cache()
    upgraded.visitor("outsider").post(f"{upgraded.notes['batches']['to cancel']['page']}cancel/")
    upgraded.start_worker()
    return upgraded


def spoil_the_cache():
    """The release queued cache jobs for this like, and only they can make it show."""
    outsider, video = spoiled_like()
    assert not queries.has_liked(outsider, video)
    Like.objects.bulk_create([Like(user=outsider, video=video)])
    assert not queries.has_liked(outsider, video)


def spoiled_like():
    return User.objects.get(username="outsider"), Video.objects.get(youtube_id="oldWhole001")


def assert_ends_whole_from_its_checkpoint(installation, old):
    """The stand-in's log must show no request for a stored page, or for its threads' replies."""
    video, requests = VIDEOS[old["video"]], installation.api.requests
    assert old["stored_threads"] == 2 * PAGE
    assert comments_in(finished_file(installation, old["page"])) == comments_of(video.id)

    asked, stored = tokens(requests, video.id), tokens(installation.old_requests, video.id)[:2]
    assert len(asked) == video.threads // PAGE - len(stored)
    assert not set(asked) & set(stored)
    parents = {request.params.get("parentId") for request in requests}
    places = [place for place, thread in enumerate(video.truth()) if thread.comment.id in parents]
    assert min(places) >= old["stored_threads"]


@pytest.mark.parametrize("name", ["out of quota", "killed"])
def test_a_half_done_fetch_goes_on_from_its_checkpoint(working, name):
    assert_ends_whole_from_its_checkpoint(working, working.notes["tasks"][name])


@pytest.mark.parametrize("name", ["failed", "cancelled"])
def test_a_retry_goes_on_from_its_checkpoint(working, name):
    old = working.notes["tasks"][name]
    working.visitor("owner").post(f"{old['page']}retry/")
    assert_ends_whole_from_its_checkpoint(working, old)


def test_a_task_that_had_not_begun_is_fetched(working):
    page = working.notes["tasks"]["waiting"]["page"]
    assert comments_in(finished_file(working, page)) == comments_of("oldWaiting1")


def test_an_expired_task_is_fetched_again_on_a_retry(working):
    page = working.notes["tasks"]["expired"]["page"]
    working.visitor("owner").post(f"{page}retry/")
    assert comments_in(finished_file(working, page)) == comments_of("oldExpired1")


@pytest.mark.parametrize(
    ("name", "videos"),
    [
        ("waiting", ["oldBatched1", "oldBatched2"]),
        ("overlapping", ["oldBatched2", "oldBatched3"]),
        ("unread", ["oldUnread01", "oldUnread02"]),
        ("half-expanded", ["oldListed55", "oldListed07"]),
    ],
)
def test_a_batch_gets_its_combined_file_and_pays_once_for_each_video(working, name, videos):
    page = working.notes["batches"][name]["page"]
    assert comments_in(finished_file(working, page)) == comments_of(*videos)
    requests = working.old_requests + working.api.requests
    assert [tokens(requests, video) for video in videos] == [[""], [""]]


def test_cancelling_a_batch_spares_the_single_download_that_it_had_taken_in(working):
    page = working.notes["tasks"]["beside a batch"]["page"]
    assert comments_in(finished_file(working, page)) == comments_of("oldShared03")
    assert not tokens(working.api.requests, "oldShared04")


@only_format_1
def test_an_unfinished_batch_fetches_a_video_that_another_request_had_cut_down(working):
    page = working.notes["batches"]["being cut down"]["page"]
    assert comments_in(finished_file(working, page)) == comments_of("oldShared05", "oldShared06")


@only_format_1
def test_a_retry_makes_good_a_video_that_another_request_had_cut_down(working):
    page = working.notes["batches"]["cut down"]["page"]
    working.visitor("outsider").post(f"{page}retry/")
    assert comments_in(finished_file(working, page)) == comments_of("oldShared01", "oldShared02")
    assert not tokens(working.api.requests, "oldShared01")


def test_a_half_read_playlist_goes_on_from_its_second_page(working):
    def are_later_pages(requests):
        long = [each for each in requests if each.params.get("playlistId") == "PLoldLongList00000"]
        return [bool(request.token) for request in long]

    finished_file(working, working.notes["batches"]["half-expanded"]["page"])
    assert are_later_pages(working.old_requests) == [False]
    assert are_later_pages(working.api.requests) == [True]


@pytest.mark.parametrize(
    ("kind", "videos"), [("tasks", ["oldQuota001"]), ("batches", ["oldCommand1", "oldCommand2"])]
)
def test_an_export_that_ran_out_of_quota_is_collected_by_the_same_command(working, kind, videos):
    content = finished_file(working, working.notes[kind]["out of quota"]["page"])
    downloads = DownloadTask.objects.filter(user__username="owner", video__isnull=kind == "batches")
    before = downloads.count()
    links = [f"youtu.be/{id}" for id in videos]
    working.manage("export", "--user", "owner", "-o", f"{kind}.jsonl", *links)
    assert (working.folder / f"{kind}.jsonl").read_bytes() == content
    assert comments_in(content) == comments_of(*videos)
    assert downloads.count() == before


@pytest.mark.parametrize(
    ("kind", "name", "videos"),
    [
        ("tasks", "filtered", ["oldWhole001"]),
        ("tasks", "narrow", ["oldNarrow01"]),
        ("batches", "finished", ["oldChannel1", "oldChannel2"]),
    ],
)
def test_stored_comments_and_conditions_give_the_same_file_again(working, kind, name, videos):
    owner, page = working.visitor("owner"), working.notes[kind][name]["page"]
    another = owner.post(f"{page}export/")
    assert another != page
    assert finished_file(working, another) == owner.get(f"{page}file/").content
    assert not any(tokens(working.api.requests, video) for video in videos)


def test_an_old_fetch_serves_a_new_task(working):
    page = working.visitor("outsider").post("/", links="youtu.be/oldWhole001", format="jsonl")
    assert comments_in(finished_file(working, page)) == comments_of("oldWhole001")
    assert not tokens(working.api.requests, "oldWhole001")


@only_format_1
@pytest.mark.parametrize("video", ["oldNoPages1", "oldNoReply1"])
def test_a_short_copy_serves_no_new_task(working, video):
    page = working.visitor("outsider").post("/", links=f"youtu.be/{video}", format="jsonl")
    assert comments_in(finished_file(working, page)) == comments_of(video)


def test_the_worker_runs_every_queued_job(working):
    jobs = working.notes["jobs"]
    assert {path.rpartition(".")[2] for path in jobs.values()} >= {
        *("look_for_work", "delete_again"),
        *("expire_tasks", "cleanup_files", "recount_videos", "recount_people"),
    }
    records = JobRecord.objects.filter(pk__in=jobs)
    wait_until(lambda: records.count() == len(jobs), PATIENCE)
    assert [(job.func, job.result) for job in records.filter(success=False)] == []
    assert queries.has_liked(*spoiled_like())


def test_housekeeping_removes_no_old_file(working):
    working.manage("expire_tasks")
    working.manage("cleanup_files")
    works = [
        old
        for kind in ("tasks", "batches")
        for old in working.notes[kind].values()
        if "sha256" in old
    ]
    answers = [working.visitor(old["user"]).get(f"{old['page']}file/") for old in works]
    assert {answer.status for answer in answers} == {200}


def test_housekeeping_erases_the_filter_of_a_download_that_had_expired(working):
    working.manage("expire_tasks")
    page = working.notes["tasks"]["expired, by one author"]["page"]
    assert "someone" not in str(work_of(page).task_conditions)
    assert "erased when it expired" in working.visitor("owner").get(page).text


def test_a_stored_copy_can_be_refreshed(working):
    old = working.notes["tasks"]["workbook"]
    snapshot = finished(working.visitor("owner").post(f"{old['page']}refresh/")).snapshot
    assert snapshot.row_count == VIDEOS["oldWhole001"].comment_count
    assert (snapshot.previous, snapshot.change_sets.count()) == (work_of(old["page"]).snapshot, 0)


def test_a_watch_takes_over_the_replies_of_a_stored_copy(working):
    old, video = working.notes["tasks"]["without a watch"], youtube.changed("oldChanged7")
    working.api.add(video)
    page = working.visitor("friend").post(f"{old['page']}watch/", every="day")
    snapshot = finished(page).tasks.get().snapshot
    assert (snapshot.row_count, snapshot.carried_count > 0) == (video.comment_count, True)
    assert not [
        each for each in working.api.requests if video.tag in each.params.get("parentId", "")
    ]
