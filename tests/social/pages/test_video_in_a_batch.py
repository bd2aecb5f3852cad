"""A video's page in the library, when its comments are in a batch."""

from dataclasses import replace

import pytest

from downloads import queue
from downloads.demo.standin import FakePlaylist
from downloads.models import DownloadTask, Excerpt
from downloads.models.conditions import Filters
from downloads.models.excerpt import Part
from project.paging import PAGE_SIZE
from social import services
from social.models import Audience, Share
from tests.downloads.comments.pages import links, shown, visit
from tests.downloads.queue.batches import PLAYLIST, make_videos, submit_batch
from tests.helpers import reloaded, true_ids, work_off
from tests.social.pages.steps import befriend, every_item, new_share, without_tokens

VIDEOS = make_videos(2)
PAGE = f"/videos/{VIDEOS[1].id}/"
FINISHED = {"status": "SUCCESS", "file": "a.csv", "row_count": 1, "label": "More"}


@pytest.fixture
def batch(api, owner, friend):
    befriend(owner, friend)
    api.add(FakePlaylist(PLAYLIST.value, VIDEOS, "Lessons"))
    batch = submit_batch(owner, [PLAYLIST])
    work_off()
    return reloaded(batch)


def test_only_its_audience_finds_the_batch_and_the_title(batch, friend, outsider, signed_in):
    viewer, other = signed_in(friend), signed_in(outsider)
    unshared = [without_tokens(each.get(PAGE)) for each in (viewer, other)]
    assert "Video 1" not in unshared[0][1]
    services.share(batch, Audience.FRIENDS)
    page = visit(viewer, PAGE)
    assert ("none is shared" in page, "Lessons" in page, "Video 1" in page) == (False, True, True)
    assert without_tokens(other.get(PAGE)) == unshared[1]
    comments = shown(visit(viewer, *links(page, 'class="name"')))
    assert set() < set(comments) <= set(true_ids(VIDEOS[1]))
    services.unshare(batch)
    assert without_tokens(viewer.get(PAGE)) == unshared[0]


def test_its_owner_is_not_told_that_it_is_private(batch, owner, signed_in):
    client, task = signed_in(owner), batch.tasks_in_order()[1]
    assert every_item(client, PAGE) == [task]
    assert "shared as part of" not in visit(client, task)
    services.share(batch, Audience.FRIENDS)
    assert every_item(client, PAGE) == [batch]
    assert "not shared" not in visit(client, PAGE)
    assert "shared as part of" in visit(client, task)
    services.share(task, Audience.EVERYONE)
    assert set(every_item(client, PAGE)) == {task, batch}


def test_a_file_of_another_video_is_not_listed_and_ones_own_copy_is(batch, friend, signed_in):
    own = queue.submit_file(friend, batch, batch.conditions)
    other = queue.submit_file(batch.user, batch, batch.conditions, Part(video=VIDEOS[0].id))
    work_off()
    services.share(reloaded(other), Audience.EVERYONE)
    assert every_item(signed_in(friend), PAGE) == [own]


def test_a_file_whose_filters_leave_nothing_of_it_is_not_listed(batch, friend, signed_in):
    of_the_newer = replace(batch.conditions, filters=Filters(start=VIDEOS[0].newest))
    filtered = queue.submit_file(batch.user, batch, of_the_newer)
    work_off()
    services.share(reloaded(filtered), Audience.FRIENDS)
    assert every_item(signed_in(friend), f"/videos/{VIDEOS[0].id}/") == [filtered]
    assert every_item(signed_in(friend), PAGE) == []


def test_pages_of_both_kinds_hold_each_once(batch, owner, friend, signed_in):
    excerpt = batch.excerpts.get(video__youtube_id=VIDEOS[1].id)
    made = []
    for _ in range(PAGE_SIZE):
        made += [
            new_share(owner, excerpt.video).task,
            DownloadTask.objects.create(**FINISHED, user=owner),
        ]
        Excerpt.objects.create(task=made[-1], video=excerpt.video, snapshot=excerpt.snapshot)
        Share.objects.create(task=made[-1], audience=Audience.EVERYONE)
    assert every_item(signed_in(friend), PAGE) == made[::-1]
