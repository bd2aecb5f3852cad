from datetime import timedelta

import pytest
from django.contrib.auth.models import AnonymousUser
from django.utils import timezone

from downloads import queue
from downloads.access import CONTROL, OPEN
from downloads.models import DownloadTask, Snapshot, Status
from downloads.refusals import Refused
from social.cache import store
from social.models import Audience, Share
from social.queries import are_friends, shared_tasks
from social.services import follow, share, unfollow, unshare
from tests.helpers import add_video, exported, reloaded, submit, work_off


@pytest.fixture
def task(api, owner, friend):
    follow(owner, friend)
    follow(friend, owner)
    return exported(owner, add_video(api, threads=2))


@pytest.mark.parametrize(
    ("audience", "listed_for"),
    [
        (None, []),
        (Audience.FRIENDS, ["owner", "friend"]),
        (Audience.EVERYONE, ["owner", "friend", "outsider", "staff"]),
    ],
)
def test_a_share_reaches_its_audience(task, owner, friend, outsider, staff, audience, listed_for):
    if audience:
        share(task, audience)
    cast = [owner, friend, outsider, staff, AnonymousUser()]
    assert [each.username for each in cast if task in shared_tasks(each)] == listed_for
    for person in (friend, outsider):
        assert person.has_perm(OPEN, task) == (person.username in listed_for)
        assert not person.has_perm(CONTROL, task)


def test_a_follow_one_way_opens_nothing(task, owner, outsider):
    share(task, Audience.FRIENDS)
    for pair in [(owner, outsider), (outsider, owner)]:
        follow(*pair)
        assert not outsider.has_perm(OPEN, task)
        unfollow(*pair)


def test_an_unfollow_ends_access_whatever_the_cache_holds(task, owner, friend, monkeypatch):
    share(task, Audience.FRIENDS)
    assert are_friends(owner, friend)
    monkeypatch.setattr(store, "delete", lambda names: None)
    unfollow(owner, friend)
    assert are_friends(owner, friend)
    assert not friend.has_perm(OPEN, task)


def test_sharing_again_changes_the_audience_and_unsharing_ends_it(task, friend, outsider):
    share(task, Audience.EVERYONE)
    share(task, Audience.FRIENDS)
    assert (friend.has_perm(OPEN, task), outsider.has_perm(OPEN, task)) == (True, False)
    unshare(task)
    unshare(task)
    assert not friend.has_perm(OPEN, task)


def test_a_share_opens_no_batch_and_nothing_to_a_disabled_account(task, owner, friend):
    share(task, Audience.EVERYONE)
    assert not friend.has_perm(OPEN, DownloadTask.objects.create(user=owner))
    assert not friend.has_perm(OPEN)
    friend.is_active = False
    assert not friend.has_perm(OPEN, task)


def test_only_a_finished_export_is_shared(api, task, owner):
    with pytest.raises(ValueError, match="Audience"):
        share(task, "STRANGERS")
    with pytest.raises(Refused, match="Only a finished export"):
        share(submit(owner, add_video(api, id="otherVideo1")), Audience.EVERYONE)
    queue.expire(reloaded(task))
    with pytest.raises(Refused, match="Only a finished export"):
        share(task, Audience.EVERYONE)
    assert not Share.objects.exists()


def test_a_share_ends_on_its_date_without_waiting_for_housekeeping(task, friend):
    share(task, Audience.EVERYONE)
    Snapshot.objects.update(started_at=timezone.now() - timedelta(days=30))
    assert not shared_tasks(friend)


def test_a_retried_task_is_private_again(task, friend):
    share(task, Audience.EVERYONE)
    queue.expire(task)
    queue.retry(task)
    work_off()
    assert reloaded(task).status == Status.SUCCESS
    assert not friend.has_perm(OPEN, task)


def test_a_task_without_a_file_is_not_listed(task, friend):
    share(task, Audience.EVERYONE)
    DownloadTask.objects.update(file="", row_count=None)
    assert not shared_tasks(friend)
