"""After `migrate`, refreshes, watches, scripts and links go on. The only key is the stored one."""

import pytest
from django.contrib.auth.models import User

from downloads.comments.selection import Selection
from downloads.models import Subscription, Watch
from tests.releases.upgrade import youtube
from tests.releases.upgrade.checks import (
    comments_in,
    comments_of,
    finished,
    finished_file,
    rows_in,
    since_format_2,
    tokens,
    work_of,
)
from tests.releases.upgrade.visitor import Visitor
from tests.releases.upgrade.youtube import CHANGES, PAGE

pytestmark = since_format_2


@pytest.fixture(scope="module")
def working(upgraded):
    upgraded.start_worker()
    return upgraded


def changes_of(page):
    work = finished(page)
    return tuple(Selection.of(work, work.conditions).changed_after(None).count_kinds())


def assert_asks_only_for_later_pages(installation, video_id):
    asked = tokens(installation.api.requests, video_id)
    assert len(asked) == len(set(asked)) == 2
    assert not set(asked) & set(tokens(installation.old_requests, video_id)[-2:])


def test_a_half_done_refresh_ends_whole_with_the_changes_of_both_halves(working):
    old = working.notes["tasks"]["half refreshed"]
    assert old["stored_threads"] == 2 * PAGE
    assert comments_in(finished_file(working, old["page"])) == comments_of("oldChanged2")
    assert changes_of(old["page"]) == CHANGES
    assert_asks_only_for_later_pages(working, "oldChanged2")


def test_a_refresh_that_had_not_begun_is_held_against_the_old_copy(working):
    page = working.notes["tasks"]["not yet refreshed"]["page"]
    assert comments_in(finished_file(working, page)) == comments_of("oldChanged3")
    assert changes_of(page) == CHANGES


def test_a_half_done_check_goes_on_from_its_checkpoint(working):
    page = working.notes["watches"]["half checked"]["page"]
    assert changes_of(page) == CHANGES
    assert_asks_only_for_later_pages(working, "oldChanged6")
    file = working.visitor("owner").post(f"{page}export/", format="jsonl")
    assert comments_in(finished_file(working, file)) == comments_of("oldChanged6")


def test_the_next_check_adds_to_the_changes_that_were_unseen(working):
    page, video = working.notes["watches"]["unseen"]["page"], youtube.changed("oldChanged4")
    watch = work_of(page).watch
    video.post("after the upgrade")
    working.api.add(video)
    working.visitor("owner").post(f"/watches/{watch.pk}/check/")
    finished(page)
    assert Watch.objects.count_unseen()[watch.pk] == 2 * CHANGES.new + 1
    moved = working.visitor("owner").get(page).headers["Location"]
    shown = working.visitor("owner").get(moved).text
    assert ("after the upgrade" in shown, "some news" in shown) == (True, True)


def test_a_paused_watch_can_be_resumed_and_checked(working):
    page, owner = working.notes["watches"]["paused"]["page"], working.visitor("owner")
    watch = work_of(page).watch
    owner.post(f"/watches/{watch.pk}/resume/")
    owner.post(f"/watches/{watch.pk}/check/")
    assert changes_of(page) == CHANGES


def test_a_batch_that_was_being_retried_ends_whole(working):
    page = working.notes["batches"]["retried"]["page"]
    assert comments_in(finished_file(working, page)) == comments_of("oldLooping2", "oldRetried1")
    assert not tokens(working.api.requests, "oldRetried1")


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        ("tasks", "changes"),
        ("tasks", "from a share"),
        ("tasks", "pseudonyms"),
        ("batches", "pseudonyms"),
    ],
)
def test_another_file_has_the_same_comments_pseudonyms_and_changes(working, kind, name):
    def rows(page):
        columns = ("comment_id", "author", "author_channel_id", "change")
        return [list(map(row.get, columns)) for row in rows_in(finished_file(working, page))]

    old = working.notes[kind][name]
    another = working.visitor(old["user"]).post(f"{old['page']}export/")
    assert another != old["page"]
    assert rows(another) == rows(old["page"]) != []


def test_a_script_that_repeats_its_request_gets_the_same_download(working):
    old, asked = working.notes["tasks"]["from a script"], working.notes["api_request"]
    headers = asked["headers"] | {"Content-Type": "application/json"}
    answer = Visitor(working.port).ask("POST", "/api/v1/downloads", asked["body"], headers)
    assert answer.json().get("id") == f"task-{old['pk']}", answer.text
    assert comments_in(finished_file(working, old["page"])) == comments_of("oldScript01")


def test_an_invitation_makes_one_account(working):
    link, stranger = working.notes["invitations"]["A newcomer"], Visitor(working.port)
    passwords = dict.fromkeys(["password1", "password2"], "a long new password")
    stranger.post(link, username="newcomer", **passwords)
    assert User.objects.filter(username="newcomer").exists()
    assert stranger.get(link).status == 404


def test_the_link_in_an_old_mail_turns_mails_off(working):
    assert Visitor(working.port).ask("POST", working.notes["mails_off"]).status == 200
    subscription = Subscription.objects.get(user__username="owner")
    assert (subscription.downloads, subscription.digests) == (False, False)
