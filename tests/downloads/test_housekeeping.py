from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import call_command
from django.utils import timezone
from django.utils.module_loading import import_string
from django_q.models import Schedule
from django_q.models import Task as JobRecord

from downloads import queue
from downloads.housekeeping.cleanup import cleanup_files
from downloads.housekeeping.expiry import expire_tasks
from downloads.links import Kind, Link
from downloads.models import Comment, Snapshot, Status, Video
from downloads.models.conditions import Conditions
from downloads.queue import claim, submit_file
from downloads.slices.publish import drafts_folder, name_prefix
from tests.helpers import (
    add_video,
    exported,
    ids_of,
    reloaded,
    submit,
    submit_links,
    true_ids,
    work_off,
)


@pytest.fixture
def stored_files(settings):
    return lambda: sorted(path.name for path in settings.DATA_DIR.glob("[ft]*/**/*.*"))


def run(*arguments):
    call_command(*arguments, stdout=(output := StringIO()))
    return output.getvalue()


def test_no_api_data_outlives_30_days_but_the_record_stays(api, owner, travel, stored_files):
    videos = add_video(api, 150), add_video(api, id="otherVideo1")
    batch = submit_links(owner, [Link(Kind.VIDEO, video.id) for video in videos], Conditions())
    work_off()
    travel(days=20)
    first = batch.tasks.first()
    late_copy = submit_file(owner, first, first.conditions)
    work_off()

    travel(days=9, hours=23)
    assert not any(expire_tasks().values())
    travel(minutes=50)
    assert expire_tasks() == {"tasks": 3, "batches": 1, "snapshots": 2, "video titles": 2}
    assert {reloaded(each).status for each in (batch, first, late_copy)} == {Status.EXPIRED}
    assert (Comment.objects.count(), Snapshot.objects.count(), stored_files()) == (0, 0, [])
    assert set(Video.objects.values_list("title", "channel_title", "comment_count")) == {
        ("", "", None)
    }
    assert not any(expire_tasks().values())


def test_a_dry_run_counts_and_changes_nothing(api, owner, travel):
    task = exported(owner, add_video(api))
    travel(days=31)
    report = run("expire_tasks", "--dry-run")
    assert "tasks: 1" in report
    assert "snapshots: 1" in report
    assert len(ids_of(task)) == Comment.objects.count() > 0


def test_comments_stay_while_any_task_needs_them(api, owner, friend):
    video = add_video(api)
    mine, theirs = exported(owner, video), exported(friend, video)
    queue.expire(mine)
    expire_tasks()
    assert Comment.objects.count() == video.comment_count
    queue.expire(theirs)
    expire_tasks()
    assert Comment.objects.count() == 0


def test_a_retry_of_an_expired_task_fetches_again(api, owner, travel):
    video = add_video(api)
    task = exported(owner, video)
    travel(days=31)
    expire_tasks()
    queue.retry(task)
    work_off()
    expire_tasks()
    assert ids_of(task) == true_ids(video)


def test_deleting_an_account_deletes_its_files(api, owner, stored_files):
    exported(owner, add_video(api))
    assert stored_files()
    owner.delete()
    assert not stored_files()


def test_cleanup_removes_strays_and_never_a_file_in_use(api, owner, settings, stored_files):
    published = exported(owner, add_video(api))
    submit(owner, add_video(api, id="otherVideo1"))
    in_use = name_prefix(claim())
    for folder in (drafts_folder(), settings.MEDIA_ROOT / "exports"):
        (folder / f"{in_use}abc.xlsx").touch()
        (folder / f"{name_prefix(published)}stray.xlsx").touch()
    before = stored_files()

    assert "orphaned files: 1\n  temporary files: 1" in run("cleanup_files", "--dry-run")
    assert stored_files() == before
    run("cleanup_files")
    assert stored_files() == [name for name in before if "stray" not in name]
    assert not any(cleanup_files().values())


def test_cleanup_removes_only_old_job_records(site):
    for name, days in [("old", 8), ("new", 6)]:
        time = timezone.now() - timedelta(days=days)
        JobRecord.objects.create(id=name, name=name, started=time, stopped=time, success=False)
    cleanup_files()
    assert [record.name for record in JobRecord.objects.all()] == ["new"]


@pytest.mark.parametrize("function", [expire_tasks, cleanup_files])
def test_migrating_schedules_it(site, function):
    assert import_string(Schedule.objects.get(name=function.__name__).func) is function
