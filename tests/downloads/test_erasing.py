"""After expiry, a byte search of the installation's files finds nothing of what expired."""

import random
from datetime import timedelta
from importlib import import_module
from io import StringIO

import pytest
from django.core.cache.backends.db import DatabaseCache
from django.core.management import CommandError, call_command
from django.db import connection, transaction
from django.urls import reverse
from django.utils import timezone

from downloads import queue
from downloads.housekeeping import expiry
from downloads.housekeeping.expiry import expire_tasks
from downloads.models import Block, Comment, DownloadTask, Snapshot, Video
from downloads.queue import claim
from downloads.search import blocks
from downloads.slices import storing
from downloads.slices.publish import drafts_folder, name_prefix
from downloads.youtube.records import Thread
from tests.disk import database_file, files_holding, needs_sqlite, overlapping_readers, reader
from tests.downloads.comments.pages import comment, stored_task, visit
from tests.faults.conftest import processes, start_method  # noqa: F401
from tests.faults.steps import assert_ends_whole, wait_for_pages
from tests.faults.test_supervisor import SERVE, wait_until_healthy
from tests.helpers import add_video, exported, submit

pytestmark = pytest.mark.slow

SECRET = "words that must not stay"
LONG_AGO = timezone.now() - timedelta(days=31)


@pytest.fixture(autouse=True)
def no_text_of_earlier_tests(site):
    if connection.vendor == "sqlite":
        execute("VACUUM", "PRAGMA wal_checkpoint(TRUNCATE)")


def execute(*statements):
    with connection.cursor() as cursor:
        for statement in statements:
            cursor.execute(statement)


def overdue(task):
    Snapshot.objects.filter(tasks=task).update(started_at=LONG_AGO)
    return task


def add_secret_video(api):
    return add_video(api, 300, texts=[SECRET, SECRET * 400, "short"], reply_texts=[SECRET])


def test_text_and_names_go_from_every_file(api, owner, signed_in):
    task = exported(owner, add_secret_video(api))
    page = visit(signed_in(owner), reverse("download-summary", args=[task.key]))
    authors = Comment.objects.filter(by_uploader=False).values_list("author", flat=True)
    name = max((each for each in authors if each in page), key=len)
    assert SECRET in page
    assert files_holding(SECRET)
    assert files_holding(name)

    overdue(task)
    expire_tasks()

    assert files_holding(SECRET) == files_holding(name) == []


def test_also_while_the_site_runs_and_fetches(processes, api, owner):  # noqa: F811
    task = exported(owner, add_secret_video(api))
    wait_until_healthy(processes.start(*SERVE))
    api.latency = 0.1
    video = add_video(api, 5000, "otherVideo1")
    running = submit(owner, video)
    wait_for_pages(running, 1)

    overdue(task)
    assert processes.start("expire_tasks").wait() == 0

    assert files_holding(SECRET) == []
    api.latency = 0
    assert_ends_whole(running, video)


@pytest.mark.parametrize("seed", range(6))
def test_snapshots_that_were_written_in_turns_leave_no_copy_in_each_others_pages(owner, seed):
    """Rows of very different sizes make SQLite rebuild pages, which leaves such copies."""
    dice = random.Random(seed)
    tasks = {f"<text {number}>": stored_task(owner) for number in range(6)}
    with transaction.atomic():
        for turn in range(300):
            word, task = dice.choice(list(tasks.items()))
            sizes = [dice.expovariate(dice.choice([0.3, 0.3, 0.02])) for _ in range(20)]
            comments = [
                comment(f"{turn}-{number}", word * (3 + int(size)), author=word * 2)
                for number, size in enumerate(sizes[: dice.choice([1, 3, 10, 20])])
            ]
            threads = [Thread(each, 0, []) for each in comments]
            storing.add(storing.pack(task.snapshot, threads))

    for word, task in tasks.items():
        others = Comment.objects.exclude(snapshot=task.snapshot_id).order_by("pk")
        before = list(others.values_list())
        packed = [bytes(each.data) for each in task.snapshot.blocks.all()]
        kept = list(Block.objects.exclude(snapshot=task.snapshot_id).order_by("pk").values_list())
        # A block is compressed, so it is known by its header, which has its comments' ids.
        headers = [each[: blocks.HEADER.size] for each in packed]
        assert files_holding(*headers) or connection.vendor != "sqlite"
        queue.expire(task)
        expire_tasks()
        assert files_holding(word * 2, *headers) == []
        assert list(Block.objects.order_by("pk").values_list()) == kept
        assert list(Comment.objects.order_by("pk").values_list()) == before


def test_titles_and_channels_leave_no_copy(owner):
    dice, task = random.Random(1), stored_task(owner)
    videos = Video.objects.bulk_create(Video(youtube_id=f"video{n}") for n in range(1500))
    with transaction.atomic():
        for video in Video.objects.filter(youtube_id__in=[each.youtube_id for each in videos]):
            video.title = video.channel_title = SECRET * dice.randint(1, 10)
            video.refreshed_at = LONG_AGO
            video.save()
    Video.objects.filter(pk=task.video_id).update(title="kept", refreshed_at=timezone.now())
    ids = dict(Video.objects.values_list("pk", "youtube_id"))

    expire_tasks()

    assert files_holding(SECRET) == []
    assert dict(Video.objects.values_list("pk", "youtube_id")) == ids
    assert DownloadTask.objects.get().video.title == "kept"


@pytest.mark.parametrize("lease", ["running", "lapsed"])
def test_what_a_killed_worker_left_goes_too(api, owner, settings, lease):
    submit(owner, add_video(api))
    work = claim()
    for folder in (drafts_folder(), settings.MEDIA_ROOT / "exports"):
        folder.mkdir(parents=True)
        (folder / f"{name_prefix(work)}abc.csv").write_text(SECRET)
    expire_tasks()
    assert len(files_holding(SECRET)) == 2

    if lease == "lapsed":
        DownloadTask.objects.update(lease_until=LONG_AGO)
    else:
        queue.expire(work)
    expire_tasks()

    assert files_holding(SECRET) == []


@needs_sqlite
def test_it_waits_for_readers(owner):
    with overlapping_readers():
        overdue(stored_task(owner, comment("a", SECRET)))
        expire_tasks()
        assert files_holding(SECRET) == []


@needs_sqlite
@pytest.mark.parametrize("due", ["comment", "title"])
def test_a_read_that_never_ends_is_reported_and_the_next_run_finishes(owner, monkeypatch, due):
    monkeypatch.setattr(expiry, "READER_PATIENCE_SECONDS", 0.1)
    if due == "comment":
        overdue(stored_task(owner, comment("a", SECRET)))
    else:
        Video.objects.create(youtube_id="testVideo01", title=SECRET, refreshed_at=LONG_AGO)
    with reader():
        for _ in range(2):
            with pytest.raises(CommandError, match="keeps expired text"):
                call_command("expire_tasks", stdout=StringIO())
        assert files_holding(SECRET)

    call_command("expire_tasks", stdout=StringIO())

    assert (files_holding(SECRET), Snapshot.objects.count()) == ([], 0)


@needs_sqlite
def test_deleting_zeroes_whatever_the_builds_default_is(site, monkeypatch):
    connect = connection.Database.connect

    def connect_to_another_build(*args, **kwargs):
        database = connect(*args, **kwargs)
        database.execute("PRAGMA secure_delete=OFF")
        return database

    monkeypatch.setattr(connection.Database, "connect", connect_to_another_build)
    connection.close()
    with connection.cursor() as cursor:
        assert cursor.execute("PRAGMA secure_delete").fetchone() == (1,)


def upgrade():
    migration = import_module("project.migrations.0003_erase_leftovers")
    migration.erase_leftovers(None, connection.schema_editor())


@needs_sqlite
def test_upgrading_erases_pages_that_were_freed_without_zeroing(owner):
    stored_task(owner, *(comment(str(number), SECRET * 50) for number in range(100)))
    execute(
        "PRAGMA secure_delete=OFF", "DELETE FROM downloads_comment", "DELETE FROM downloads_block"
    )
    connection.close()
    assert database_file().name in files_holding(SECRET)

    upgrade()

    assert files_holding(SECRET) == []


def test_upgrading_drops_the_summaries_that_were_cached_with_their_text(site):
    table = DatabaseCache("cache", {})
    table.set_many({"comment-summary:abc": [SECRET], "other": 1})

    upgrade()

    assert table.get_many(["comment-summary:abc", "other"]) == {"other": 1}
    assert files_holding(SECRET) == []
