"""The page of staff actions."""

import pytest
from django.contrib.admin.models import CHANGE, LogEntry
from django.contrib.auth.models import User
from django.utils import translation

from downloads.housekeeping.accounts import delete_account
from downloads.models import Video
from downloads.models.conditions import Conditions
from tests.downloads.console.pages import CHINESE, LOG, TASKS, act, staff_who_may, words_of
from tests.helpers import submit_video


@pytest.fixture
def task(owner):
    task = submit_video(owner, "testVideo01", Conditions())
    Video.objects.update(title="A title")
    return task


def log(client, headers=None, **query):
    return words_of(client.get(LOG, query, headers=headers), "table", "result_list")


def test_it_reads_in_the_readers_language_not_the_authors(console, task):
    act(console, "cancel", [task], headers=CHINESE)
    console.post(f"{TASKS}pause/", headers=CHINESE)
    assert f"staff Cancelled Task {task.pk}" in log(console)
    assert "staff Paused the queue. Queue control" in log(console)
    assert f"staff 已取消 任务 {task.pk}" in log(console, CHINESE)
    assert "A title" not in str(list(LogEntry.objects.values()))


def test_entries_that_were_stored_translated_show_as_they_are(console, staff, task):
    with translation.override("zh-hans"):
        LogEntry.objects.log_actions(staff.pk, [task], CHANGE, "已重试")
    assert f"staff 已重试 Download: 任务 {task.pk}" in log(console)


def delete_in_the_admin(console, person):
    url = f"/admin/auth/user/{person.pk}/delete/"
    assert "Cancelled" not in console.get(url).text, "it lists the entry among what will go"
    console.post(url, {"post": "yes"})


@pytest.mark.parametrize(
    "delete",
    [
        delete_in_the_admin,
        lambda console, person: act(
            console, "delete_selected", [person], "/admin/auth/user/", post="yes"
        ),
        lambda console, person: delete_account(person),
        lambda console, person: person.delete(),
        lambda console, person: User.objects.filter(pk=person.pk).delete(),
    ],
)
def test_entries_outlive_their_author(console, signed_in, task, delete):
    author = staff_who_may("change_downloadtask")
    act(signed_in(author), "cancel", [task])
    delete(console, author)
    assert not User.objects.filter(username="junior").exists()
    assert f"junior (account deleted) Cancelled Task {task.pk}" in log(console, q="junior")
    assert "junior (deleted)" in console.get(f"{TASKS}{task.pk}/history/").text
    placeholder = User.objects.get(username__startswith="junior")
    assert (placeholder.is_active, placeholder.has_usable_password()) == (False, False)
    assert (
        console.post(f"/admin/auth/user/{placeholder.pk}/delete/", {"post": "yes"}).url == "/admin/"
    )


def test_a_name_can_be_used_and_deleted_again(console, signed_in):
    for action in ("pause", "resume"):
        author = staff_who_may("change_downloadtask")
        signed_in(author).post(f"{TASKS}{action}/")
        author.delete()
    assert log(console).count("junior (account deleted)") == 2


def test_nobody_can_change_it_and_reading_takes_a_permission(console, signed_in, task):
    act(console, "cancel", [task])
    entry = LogEntry.objects.get()
    assert console.get(f"{LOG}{entry.pk}/change/").status_code == 200
    for url in ("add/", f"{entry.pk}/change/", f"{entry.pk}/delete/"):
        assert console.post(LOG + url, {"post": "yes"}).status_code == 403
    act(console, "delete_selected", [entry], LOG, post="yes")
    assert LogEntry.objects.count() == 1
    assert signed_in(staff_who_may("view_downloadtask")).get(LOG).status_code == 403
