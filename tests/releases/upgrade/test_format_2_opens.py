"""What format 2 was the first to store is there after `migrate`. No test here changes it."""

import re

import pytest
from django.contrib.auth.models import User

from downloads.comments.selection import Selection
from downloads.models import Notice, Subscription, Watch
from project import api_key
from project.models import Invitation, Preferences
from tests.releases.upgrade.checks import rows_in, since_format_2, work_of
from tests.releases.upgrade.visitor import Visitor
from tests.releases.upgrade.youtube import CHANGES

pytestmark = since_format_2


def comments_from_api(installation, page, query=""):
    kind, pk = re.fullmatch(r"/(task|batch)e?s/(\d+)/", page).groups()
    answer = installation.script().get(f"/api/v1/downloads/{kind}-{pk}/comments?limit=1000{query}")
    return answer.json()["items"]


def test_the_stored_key_can_be_read(upgraded, settings):
    settings.SECRET_KEY = (upgraded.folder / "data" / "secret_key").read_text().strip()
    assert api_key.stored().key == upgraded.api.key


def test_a_token_signs_in(upgraded):
    [token] = User.objects.get(username="owner").tokens.all()
    assert token.label == "A script"
    assert upgraded.script().get("/api/v1/downloads").status == 200
    assert Visitor(upgraded.port).get("/api/v1/downloads").status == 401


def test_invitations_stay(upgraded):
    assert dict(Invitation.objects.values_list("invitee", "inviter__username")) == {
        "A newcomer": "staff",
        "invited@example.org": "clerk",
    }
    assert Visitor(upgraded.port).get(upgraded.notes["invitations"]["A newcomer"]).status == 200


def test_addresses_choices_and_an_unsent_mail_stay(upgraded):
    subscription = Subscription.objects.get(user__username="owner", downloads=True, digests=True)
    assert subscription.user.email == "owner@example.org"
    digest = upgraded.notes["digest"]
    rewritten = {"query": '"*new*"', "path": digest["path"].replace("%22new%22", "%22%2Anew%2A%22")}
    assert Notice.objects.get(subscription=subscription).facts == digest | rewritten
    assert User.objects.get(username="clerk").email == "clerk@example.org"
    assert Preferences.objects.get(user__username="friend").language == "zh-hans"


def test_a_batch_keeps_its_name(upgraded):
    page = upgraded.notes["batches"]["finished"]["page"]
    assert "旧的 name" in upgraded.visitor("owner").get(page).text


def test_a_filtered_share_shows_only_its_own_comments(upgraded):
    outsider, tasks = upgraded.visitor("outsider"), upgraded.notes["tasks"]
    shared, narrowed = (outsider.get(tasks[name]["page"]) for name in ("searched", "from a share"))
    assert ("Ünïcödé" in shared.text, "抽奖" in shared.text) == (True, False)
    assert ("Ünïcödé" in narrowed.text, "抽奖" in narrowed.text) == (True, False)
    assert "抽奖活动" not in outsider.get(f"{tasks['from a share']['page']}?q=-unicode").text


@pytest.mark.parametrize("kind", ["tasks", "batches"])
def test_a_share_shows_the_pseudonyms_of_its_file_and_no_names(upgraded, kind):
    friend, page = upgraded.visitor("friend"), upgraded.notes[kind]["pseudonyms"]["page"]
    work, text = work_of(page), friend.get(page).text
    names = set(work.excerpts.values_list("snapshot__comments__author", flat=True))
    assert rows_in(friend.get(f"{page}file/").content)[0]["author"] in text
    assert [name for name in names if name in text] == []


@pytest.mark.parametrize(("kind", "videos"), [("tasks", 1), ("batches", 2)])
def test_a_refresh_still_tells_what_changed(upgraded, kind, videos):
    work = work_of(upgraded.notes[kind]["refreshed"]["page"])
    counts = Selection.of(work, work.conditions).changed_after(None).count_kinds()
    assert tuple(counts) == tuple(videos * count for count in CHANGES)


def test_watches_keep_their_settings(upgraded):
    listed = upgraded.visitor("owner").get("/watches/").text
    watches = {name: work_of(old["page"]).watch for name, old in upgraded.notes["watches"].items()}
    assert {name: (w.every, w.paused_by, w.mail_query) for name, w in watches.items()} == {
        "unseen": ("day", "", '"*new*"'),
        "half checked": ("day", "", ""),
        "paused": ("week", "owner", ""),
    }
    assert [each for each in watches.values() if each.get_absolute_url() not in listed] == []


def test_a_weekly_watch_keeps_the_day_of_its_next_check(upgraded):
    watch = work_of(upgraded.notes["watches"]["paused"]["page"]).watch
    assert (
        watch.next_check_at.astimezone(watch.checked_locally.tzinfo) - watch.checked_locally
    ).days == 7


def test_what_was_stored_has_its_summaries(upgraded):
    work = work_of(upgraded.notes["tasks"]["refreshed"]["page"])
    overview = upgraded.visitor("owner").get(f"{work.get_absolute_url()}summary/").text
    assert f"{work.snapshot.row_count} comments" in overview
    assert 'id="repeats"' in overview


def test_watches_keep_the_units_that_they_have_spent(upgraded):
    old = upgraded.notes["watch_units"]
    watches = {page: work_of(page).watch for page in old}
    assert {page: [each.units, each.last_units] for page, each in watches.items()} == old
    assert any(in_all > latest > 0 for in_all, latest in old.values())


def test_a_watch_keeps_its_unseen_changes(upgraded):
    page = upgraded.notes["watches"]["unseen"]["page"]
    watch = work_of(page).watch
    assert Watch.objects.count_unseen()[watch.pk] == 2 * CHANGES.new
    new = comments_from_api(upgraded, page, "&changes=new")
    assert sorted(row["text"] for row in new) == sorted(
        ["a new reply", "some news", "more news"] * 2
    )
