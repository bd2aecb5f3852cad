"""What staff do to people's things: what the owner is told, what is logged, and what is skipped."""

import re

import pytest
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import User
from django.db import connection
from django.http import Http404
from django.test.utils import CaptureQueriesContext

from downloads import actions, queue
from downloads.links import Kind, Link
from downloads.models import DownloadTask, Status, Watch
from downloads.models.conditions import Conditions
from downloads.models.video_scope import VideoScope
from downloads.refusals import Refused
from social import services
from social.models import Follow, Like, Share
from tests.downloads.api.conftest import Script
from tests.downloads.console.pages import LOG, TASKS, act, staff_who_may, words_of
from tests.downloads.refreshing.steps import CHANNEL, add_channel, watching
from tests.helpers import add_video, exported, reloaded, submit, submit_links, work_off

WATCHES = "/admin/downloads/watch/"


@pytest.fixture
def task(api, owner):
    return submit(owner, add_video(api))


@pytest.fixture
def watch(owner):
    return queue.add_watch(owner, [CHANNEL]).watch


def batch_of(user, count):
    batch = submit_links(user, [Link(Kind.HANDLE, f"channel{count}")], Conditions())
    with queue.locked() as state:
        return batch, queue.add_videos(batch, [f"video{n:06}" for n in range(count)], state.now)


def logged():
    return list(LogEntry.objects.order_by("pk").values_list("change_message", "object_repr"))


@pytest.mark.parametrize("where", ["admin", "site", "api"])
def test_a_cancel_and_a_retry_are_logged_and_the_owner_is_told(
    console, staff, owner, signed_in, task, where
):
    address = f"/downloads/{task.key}"
    press = {
        "admin": lambda action: act(console, action, [task]),
        "site": lambda action: console.post(f"{task.get_absolute_url()}{action}/"),
        "api": lambda action: Script(staff).send("post", f"{address}/{action}"),
    }[where]
    press("cancel"), press("cancel")
    assert "Staff cancelled this." in signed_in(owner).get(task.get_absolute_url()).text
    assert Script(owner).get(address)["reason"]["code"] == "cancelled_by_staff"
    press("retry"), press("retry")
    work_off()
    assert Script(owner).get(address)["retried_by_staff"]
    assert "Staff retried this." in signed_in(owner).get(task.get_absolute_url()).text
    assert logged() == [(verb, f"{task} · owner") for verb in ("Cancelled", "Retried")]


def test_an_owners_own_doing_is_not_put_down_to_staff(owner, staff, task):
    actions.cancel(staff, task), actions.retry(staff, task)
    actions.cancel(owner, task)
    assert (task.status, task.reason) == (Status.CANCEL, "")
    actions.retry(owner, task)
    assert (task.retried_by_staff, len(logged())) == (False, 2)


@pytest.mark.parametrize("action", ["cancel", "retry", "expire"])
def test_a_row_that_is_deleted_meanwhile_is_skipped(console, owner, monkeypatch, action):
    batch, (gone, stays) = batch_of(owner, 2)
    if action == "retry":
        queue.cancel(batch)
    real = getattr(queue, action)

    def delete_first(*tasks, **options):
        DownloadTask.objects.filter(pk=gone.pk).delete()
        return real(*tasks, **options)

    monkeypatch.setattr(queue, action, delete_first)
    page = act(console, action, [gone, stays]).text
    assert ": 1 row." in page
    assert f"Skipped 1 ({gone}): It has been deleted." in page
    assert [name for _, name in logged()] == [f"{stays} · owner"]
    assert "Those rows no longer exist" in act(console, action, [gone]).text


@pytest.mark.parametrize(("action", "status"), [("cancel", "CANCEL"), ("retry", "WAITING")])
def test_more_tasks_cost_an_action_no_more_queries(console, owner, action, status):
    def queries_for(count):
        batch, tasks = batch_of(owner, count)
        if action == "retry":
            queue.cancel(batch)
        with CaptureQueriesContext(connection) as made:
            console.post(TASKS, {"action": action, "_selected_action": [e.pk for e in tasks]})
        assert {each.status for each in batch.tasks.all()} == {status}
        return len(made)

    assert queries_for(2) >= queries_for(40)
    assert len(logged()) == 42


def test_one_action_takes_the_rows_of_several_people(console, task, friend):
    first, second = batch_of(friend, 2)[1]
    assert "Cancelled: 2 rows." in act(console, "cancel", [task, first]).text
    page = act(console, "retry", [task, first, second]).text
    assert "Retried: 2 rows." in page
    assert f"Skipped 1 ({second}): It is unfinished" in page
    assert logged()[-2:] == [("Retried", f"{task} · owner"), ("Retried", f"{first} · friend")]


def test_what_changes_nothing_is_neither_reported_nor_logged(console, watch):
    def answers(press):
        pages = [press(each).text for each in ("resume", "pause", "pause", "resume")]
        assert [("nothing was changed" in each) for each in pages] == [True, False, True, False]
        return ['class="success"' in each for each in pages]

    done = [False, True, False, True]
    assert answers(lambda action: console.post(f"{TASKS}{action}/", follow=True)) == done
    assert answers(lambda action: act(console, action, [watch], WATCHES)) == done
    assert logged()[2:] == [(verb, f"{watch} · owner") for verb in ("Paused", "Resumed")]


@pytest.mark.parametrize("way", ["row", "list"])
def test_staff_remove_a_watch(api, owner, signed_in, way):
    add_channel(api, 2)
    watch, junior = watching(owner), signed_in(staff_who_may("view_watch", "delete_watch"))
    address = f"{WATCHES}{watch.pk}/delete/"
    assert f"{watch.task.name} (owner)" in junior.get(address).text
    if way == "row":
        junior.post(address, {"post": "yes"})
    else:
        act(junior, "delete_selected", [watch], WATCHES, post="yes")
    assert (Watch.objects.count(), DownloadTask.objects.count()) == (0, 0)
    assert logged() == [("Removed", f"{watch} · owner")]


@pytest.mark.parametrize(
    "action",
    [actions.pause_watch, actions.resume_watch, actions.change_watch, actions.remove_watch],
)
def test_a_watch_is_closed_to_others_and_to_staff_who_may_only_look(watch, friend, action):
    for person in (friend, staff_who_may("view_")):
        with pytest.raises(Http404):
            action(person, watch)


def test_an_owner_cannot_get_around_a_pause_by_staff(console, owner, friend, signed_in, watch):
    assert "Remove</a>" in signed_in(owner).get(watch.get_absolute_url()).text
    act(console, "pause", [watch], WATCHES)
    page = signed_in(owner).post(f"{watch.get_absolute_url()}delete/", follow=True)
    assert 'id="delete"' not in page.text
    assert "only they can resume or remove it" in page.text
    for address in (f"/watches/{watch.pk}", f"/downloads/{watch.task.key}"):
        Script(owner).expect(409, "delete", address)
    for more, options in [
        ([], {}),
        ([], {"video_scope": VideoScope(newest_videos=9)}),
        ([Link(Kind.HANDLE, "b")], {}),
    ]:
        with pytest.raises(Refused, match="only they"):
            queue.add_watch(owner, [*more, CHANNEL], **options)
    assert Watch.objects.get().paused_by == "staff"
    assert queue.add_watch(friend, [CHANNEL]).is_new
    queue.delete(reloaded(watch).task)
    assert queue.add_watch(owner, [CHANNEL]).is_new


def test_a_deactivated_persons_watch_is_not_called_watched(console, api, owner):
    add_channel(api, 1)
    watch = watching(owner)
    assert "Watched daily" in console.get(WATCHES).text
    User.objects.filter(pk=owner.pk).update(is_active=False)
    for address in (WATCHES, watch.get_absolute_url()):
        page = console.get(address).text
        assert "Owner deactivated" in page
        assert not re.search("Watched daily|The next check is due", page)


@pytest.fixture
def sociable(api, owner, friend):
    done = exported(owner, add_video(api, title="A title"))
    (
        services.follow(owner, friend),
        services.like(owner, done.video),
        services.share(done, "FRIENDS"),
    )


@pytest.mark.usefixtures("sociable")
def test_the_log_says_whose_follow_like_or_share_was_removed(console):
    follow, like, share = (model.objects.get() for model in (Follow, Like, Share))
    console.post(f"/admin/social/follow/{follow.pk}/delete/", {"post": "yes"})
    act(console, "delete_selected", [like], "/admin/social/like/", post="yes")
    act(console, "delete_selected", [share], "/admin/social/share/", post="yes")
    console.post(f"{TASKS}pause/")
    found = words_of(console.get(LOG, {"q": "owner"}), "table", "result_list")
    for each in (follow, like, share):
        assert f"staff Removed {str(each).capitalize()} owner" in found
    assert "Paused" not in found
    assert "A title" not in str(list(LogEntry.objects.values()))


@pytest.mark.usefixtures("sociable", "watch")
def test_the_page_that_deletes_a_person_counts_what_they_would_know(console, owner):
    batch_of(owner, 3)
    page = console.get(f"/admin/auth/user/{owner.pk}/delete/").text
    counts = dict(re.findall(r"<li>([\w ]+): (\d+)</li>", page))
    ones = dict.fromkeys(["Users", "Watches", "Shares", "Likes", "Follows"], "1")
    assert counts == {"Downloads": "2", **ones}
    assert not re.search("Excerpt|Turn", page)


def test_pausing_a_watch_that_is_gone_says_so(console, watch):
    data = {"action": "pause", "_selected_action": watch.pk, "index": 0}
    queue.delete(watch.task)
    assert "Those rows no longer exist" in console.post(WATCHES, data, follow=True).text
