"""Naming, listing, finding and deleting one's downloads."""

import re
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from downloads import queue
from downloads.demo.standin import FakeChannel, FakePlaylist
from downloads.housekeeping.expiry import expire_tasks
from downloads.links import Kind, Link
from downloads.models import Block, Comment, DownloadTask, ListTitle, QuotaUse
from downloads.queue import actions
from downloads.slices.run import run_slice
from project import paging
from tests.disk import files_holding
from tests.downloads.comments.pages import visit, walk
from tests.downloads.queue.batches import PLAYLIST, all_ids, links_to, make_videos, submit_batch
from tests.helpers import (
    add_video,
    all_batches,
    asks_for,
    exported,
    ids_of,
    reloaded,
    submit,
    wait_until,
    work_off,
)
from tests.standin import Fault

VIDEOS = make_videos(3)


@pytest.fixture
def client(owner, signed_in):
    return signed_in(owner)


@pytest.fixture
def batch(api, owner):
    api.add(FakePlaylist(PLAYLIST.value, VIDEOS, "Café <lessons>"))
    batch = submit_batch(owner, [PLAYLIST])
    work_off()
    return reloaded(batch)


def rows(page):
    return re.findall(r'class="name" id="open-[^"]+" href="([^"]+)"', page)


def addresses(*works):
    return [work.get_absolute_url() for work in works]


def test_a_batch_is_named_after_its_playlist_or_channel(api, owner, client, batch):
    assert "Café &lt;lessons&gt;</h1>" in visit(client, batch)
    assert "Caf%C3%A9%20lessons" in client.get(f"/batches/{batch.pk}/file/")["Content-Disposition"]
    api.add(FakeChannel(videos=VIDEOS, title="厨房", handle="kitchen"))
    channel = submit_batch(owner, [Link(Kind.HANDLE, "kitchen")])
    work_off()
    assert (reloaded(channel).name, api.count("playlists")) == ("厨房", 1)


@pytest.mark.parametrize("fault", [Fault.SERVER_ERROR, Fault.UNKNOWN_REASON])
def test_a_title_that_does_not_come_holds_nothing_up(api, owner, fault):
    api.add(FakePlaylist(PLAYLIST.value, VIDEOS))
    api.inject(fault, "playlists", times=None)
    batch = submit_batch(owner, [PLAYLIST])
    work_off()
    assert (reloaded(batch).name, ids_of(batch)) == (PLAYLIST.value, all_ids(VIDEOS))


def test_the_title_is_erased_at_its_date_and_the_owners_name_stays(client, batch):
    client.post(f"/batches/{batch.pk}/rename/", {"name": "Mine"})
    ListTitle.objects.update(read_at=timezone.now() - timedelta(days=30))
    expire_tasks()
    assert files_holding("Café <lessons>") == []
    assert (reloaded(batch).name, reloaded(batch).name_of_links) == ("Mine", PLAYLIST.value)


def test_its_owner_renames_it_and_can_go_back(client, batch):
    def renamed(name):
        client.post(f"/batches/{batch.pk}/rename/", {"name": name})
        return reloaded(batch).name

    assert renamed(" 课程\n2026 ") == renamed("x" * 101) == renamed("a\0") == "课程 2026"
    assert renamed("") == "Café <lessons>"


@pytest.mark.parametrize("action", ["rename", "delete", "share"])
def test_nobody_else_renames_deletes_or_shares(batch, staff, friend, signed_in, action):
    fields = {"name": "Theirs", "audience": "EVERYONE"}
    for person in (staff, friend):
        assert signed_in(person).post(f"/batches/{batch.pk}/{action}/", fields).status_code == 404
    assert 'id="delete"' not in visit(signed_in(staff), batch)


def test_a_batch_is_one_row_among_the_tasks(api, owner, client, monkeypatch):
    monkeypatch.setattr(paging, "PAGE_SIZE", 2)
    links, works = links_to(api, make_videos(4)), []
    for number in range(3):
        works.append(submit(owner, add_video(api, id=f"singleVid{number:02}")))
        works.append(submit_batch(owner, links[number:]))
    newest_first = addresses(*works[::-1])
    assert [
        each for p in walk(client, visit(client, "/tasks/")) for each in rows(p)
    ] == newest_first
    assert rows(visit(client, "/")) == newest_first[:5]


def test_downloads_are_found_by_name_video_channel_or_link(api, owner, friend, client, batch):
    task = exported(owner, add_video(api, title="It’s 拉面", channel_title="Noodle house"))
    exported(friend, add_video(api, id="otherVideo1", title="拉面 too"))
    wanted = {
        "cafe": [batch],
        '"video 2"': [batch],
        "it's 拉面": [task],
        "noodle OR lessons": [task, batch],
        "-noodle": [batch],
        '-"video 2"': [task],
        "https://youtu.be/testVideo01?si=x": [task],
        f"youtube.com/watch?v={VIDEOS[0].id}": [batch],
        PLAYLIST.url: [batch],
        "absent": [],
    }
    found = {q: rows(visit(client, "/tasks/", q=q)) for q in wanted}
    assert found == {q: addresses(*works) for q, works in wanted.items()}
    assert "lacks a word" in visit(client, "/tasks/", q="OR")
    file = queue.submit_file(owner, batch, batch.conditions)
    assert rows(visit(client, "/tasks/", q='"video 2"')) == addresses(batch)
    queue.delete(batch)
    assert rows(visit(client, "/tasks/", q='"video 2"')) == addresses(file)


def test_deleting_a_batch_takes_its_tasks_file_and_comments(client, batch, settings, monkeypatch):
    monkeypatch.setattr(actions, "TASKS_PER_STEP", 2)
    address = f"/batches/{batch.pk}/delete/"
    assert ("It cannot be undone" in visit(client, address), all_batches().count()) == (True, 1)
    assert client.post(address).url == "/tasks/"
    assert (all_batches().count(), DownloadTask.objects.count()) == (0, 0)
    assert list(settings.MEDIA_ROOT.rglob("*.jsonl")) == []
    expire_tasks()
    assert (Comment.objects.count(), Block.objects.count()) == (0, 0)


def test_deleting_leaves_other_requests_whole(api, owner, friend, client, batch):
    theirs, file = exported(friend, VIDEOS[0]), queue.submit_file(owner, batch, batch.conditions)
    mine = exported(owner, VIDEOS[0])
    for work in (batch, mine):
        client.post(f"{work.get_absolute_url()}delete/")
    expire_tasks()
    assert (set(DownloadTask.objects.all()), mine.file.storage.exists(mine.file.name)) == (
        {theirs, file},
        False,
    )
    again = queue.submit_file(owner, reloaded(file), file.conditions)
    work_off()
    assert (ids_of(again), ids_of(theirs)) == (all_ids(VIDEOS), all_ids(VIDEOS[:1]))


def test_a_batchs_video_is_not_deleted_by_itself(client, batch):
    task = batch.tasks.first()
    assert 'id="delete"' not in visit(client, task)
    assert "deleted with it" in client.post(f"/tasks/{task.pk}/delete/", follow=True).text
    assert batch.tasks.count() == 3


@pytest.mark.slow
@pytest.mark.parametrize("videos", [1, 3])
def test_deleting_a_running_download_stops_it_and_keeps_its_bill(api, owner, videos, caplog):
    work = submit_batch(owner, links_to(api, VIDEOS[:videos]))
    if videos > 1:
        run_slice(queue.claim())
    for video in VIDEOS:
        api.inject(Fault.SERVER_ERROR, times=3, when=asks_for(videoId=video.id))
    api.inject(Fault.STALL, "commentThreads", times=None)

    def delete():
        wait_until(lambda: api.count("commentThreads") == 4 * videos)
        queue.delete(work)
        connection.close()

    with ThreadPoolExecutor() as pool:
        deleting = pool.submit(delete)
        run_slice(queue.claim())
    deleting.result()
    assert (DownloadTask.objects.count(), all_batches().count(), caplog.text) == (0, 0, "")
    assert QuotaUse.objects.get().units == 1 + 3 * videos


def test_a_dead_workers_lease_does_not_keep_a_download(api, owner, monkeypatch):
    monkeypatch.setattr(actions, "SECONDS_TO_RELEASE", 0.1)
    task = submit(owner, add_video(api))
    queue.claim()
    queue.delete(task)
    assert not DownloadTask.objects.exists()
