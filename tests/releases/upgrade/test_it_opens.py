"""After `migrate`, everything is as the release left it. No test here changes its data."""

import hashlib
import re
from datetime import UTC, datetime

import pytest
from django.contrib.auth.models import User
from django_q.models import Schedule

from downloads.comments.selection import Selection
from downloads.models import BatchEntry, Comment, Video
from downloads.youtube.scope import Scope
from social import queries
from tests.releases.upgrade.installation import MODELS
from tests.releases.upgrade.visitor import Visitor
from tests.releases.upgrade.youtube import VIDEOS

STATUSES = {
    ("tasks", "workbook"): "SUCCESS",
    ("tasks", "csv"): "SUCCESS",
    ("tasks", "filtered"): "SUCCESS",
    ("tasks", "by one author"): "SUCCESS",
    ("tasks", "without accents"): "SUCCESS",
    ("tasks", "reused"): "SUCCESS",
    ("tasks", "narrow"): "SUCCESS",
    ("tasks", "half hidden"): "SUCCESS",
    ("tasks", "without replies"): "SUCCESS",
    ("tasks", "partial"): "SUCCESS",
    ("tasks", "so far"): "SUCCESS",
    ("tasks", "in a batch"): "SUCCESS",
    ("tasks", "outgrown"): "SUCCESS",
    ("tasks", "before a batch"): "SUCCESS",
    ("tasks", "after a batch"): "SUCCESS",
    ("tasks", "beside a batch"): "WAITING",
    ("tasks", "awaited in a batch"): "WAITING",
    ("tasks", "expired"): "EXPIRED",
    ("tasks", "failed"): "FAILED",
    ("tasks", "cancelled"): "CANCEL",
    ("tasks", "waiting"): "WAITING",
    ("tasks", "out of quota"): "WAITING",
    ("tasks", "killed"): "DOING",
    ("batches", "finished"): "SUCCESS",
    ("batches", "so far"): "SUCCESS",
    ("batches", "cut down"): "SUCCESS",
    ("batches", "being cut down"): "WAITING",
    ("batches", "to cancel"): "WAITING",
    ("batches", "waiting"): "WAITING",
    ("batches", "overlapping"): "WAITING",
    ("batches", "half-expanded"): "WAITING",
    ("batches", "unread"): "WAITING",
    ("batches", "out of quota"): "WAITING",
}
WITH_FILES = [work for work, status in STATUSES.items() if status == "SUCCESS"]


def people(*names):
    return [User.objects.get(username=name) for name in names]


@pytest.mark.parametrize(("kind", "name"), STATUSES)
def test_a_download_keeps_its_number_owner_status_and_pages(upgraded, kind, name):
    old = upgraded.notes[kind][name]
    work = MODELS[kind].objects.get(pk=old["pk"])
    assert (work.user.username, work.status) == (old["user"], STATUSES[kind, name])
    owner, staff = upgraded.visitor(old["user"]), upgraded.visitor("staff")
    assert owner.get(old["page"]).status == 200
    batch = work.batches.first() if kind == "tasks" else None
    listing = batch.get_absolute_url() if batch else f"/{kind}/"
    later = f"{listing}?before={work.pk + 1}"
    assert f'href="{old["page"]}"' in owner.get(later).text
    assert staff.get(f"/admin/downloads/{work._meta.model_name}/{work.pk}/change/").status == 200


@pytest.mark.parametrize(("kind", "name"), WITH_FILES)
def test_a_file_keeps_its_bytes_name_and_date_of_expiry(upgraded, kind, name):
    old = upgraded.notes[kind][name]
    download = upgraded.visitor(old["user"]).get(f"{old['page']}file/")
    assert download.status == 200
    assert hashlib.sha256(download.content).hexdigest() == old["sha256"]
    work, disposition = (
        MODELS[kind].objects.get(pk=old["pk"]),
        download.headers["Content-Disposition"],
    )
    if work.is_filtered or work.conditions.scope not in (Scope(), Scope(relevance=True)):
        stem, _, ending = old["disposition"].rpartition(".")  # It gains words, to tell it apart.
        assert re.fullmatch(f"{re.escape(stem)}.+[.]{ending}", disposition)
    else:
        assert disposition == old["disposition"]
    assert work.is_partial == (name in ("partial", "so far", "outgrown", "cut down"))
    assert work.row_count == old["rows"] > 0
    assert work.expires_at == datetime.fromisoformat(old["expires_at"])


@pytest.mark.parametrize(("kind", "name"), WITH_FILES)
def test_a_file_knows_its_selection(upgraded, kind, name):
    work = MODELS[kind].objects.get(pk=upgraded.notes[kind][name]["pk"])
    assert work.excerpts.exists()
    assert Selection.of(work, work.conditions).count() == work.row_count


@pytest.mark.parametrize(
    ("kind", "name", "source"), [("tasks", "outgrown", "killed"), ("batches", "so far", "waiting")]
)
def test_a_so_far_file_links_to_the_download_that_goes_on(upgraded, kind, name, source):
    page = upgraded.visitor("owner").get(upgraded.notes[kind][name]["page"]).text
    assert f'id="source" href="{upgraded.notes[kind][source]["page"]}"' in page


def test_a_task_that_served_several_requests_stays_with_the_first(upgraded):
    tasks, batches = upgraded.notes["tasks"], upgraded.notes["batches"]
    single = [tasks[f"{place} a batch"]["pk"] for place in ("before", "after", "beside")]
    assert not BatchEntry.objects.filter(task__in=single).exists()
    whole, cut_down = MODELS["batches"].objects.get(pk=batches["cut down"]["pk"]).tasks_in_order()
    assert (whole.reason, cut_down.reason) == ("", "not_fetched")
    assert upgraded.visitor("outsider").get(f"{whole.get_absolute_url()}file/").status == 200


def test_a_task_that_a_command_waits_for_leaves_its_batch(upgraded):
    task = upgraded.notes["tasks"]["awaited in a batch"]
    entry = BatchEntry.objects.get(task__video__youtube_id=task["video"])
    assert entry.task_id != task["pk"]


def test_a_short_copy_that_was_called_complete_is_now_partial(upgraded):
    if not (short_copies := upgraded.notes["short_copies"]):
        pytest.skip("This release made none.")
    for name, old in short_copies.items():
        download = upgraded.visitor(old["user"]).get(f"{old['page']}file/")
        assert "partial" not in old["disposition"], name
        assert "partial" in download.headers["Content-Disposition"], name


def test_stored_comments_can_be_read_searched_and_summed_up(upgraded):
    owner, page = upgraded.visitor("owner"), upgraded.notes["tasks"]["workbook"]["page"]
    video = VIDEOS["oldWhole001"]
    ids = [thread.comment.id for thread in video.truth()]

    def shown(query):
        text = owner.get(page + query).text
        return [place for place in range(10) if ids[place] in text]

    assert shown("") == list(range(10))
    assert shown("?search=%C3%BCN%C3%8F") == [3, 8]  # üNÏ
    assert shown("?q=UNICODE+OR+%22two+lines%22+-plain") == [2, 3, 7, 8]
    assert video.title in owner.get(page).text
    most_liked = max((thread.comment for thread in video.truth()), key=lambda each: each.likes)
    assert most_liked.id in owner.get(f"{page}summary/").text


def test_a_stored_batch_is_searched_as_one(upgraded):
    batch = MODELS["batches"].objects.get(pk=upgraded.notes["batches"]["finished"]["pk"])
    count = Comment.objects.filter(snapshot__excerpts__batch=batch, text="Ünïcödé").count()
    page = upgraded.visitor("owner").get(f"{batch.get_absolute_url()}?q=unicode").text
    assert (f"{count} comments match" in page, count > 2) == (True, True)


def test_a_batch_still_lists_the_link_that_it_left_out(upgraded):
    page = upgraded.notes["batches"]["finished"]["page"]
    assert "youtube.com/c/LeftOut" in upgraded.visitor("owner").get(page).text


def test_sessions_and_passwords_still_sign_in(upgraded):
    stranger = Visitor(upgraded.port)
    assert stranger.get("/tasks/").status == 302
    assert upgraded.visitor("owner").get("/tasks/").status == 200
    password = upgraded.notes["password"]
    assert stranger.post("/accounts/login/", username="owner", password=password) == "/"


def test_the_chosen_time_zone_stays(upgraded):
    assert "Asia/Shanghai" in upgraded.visitor("owner").get("/").text
    assert "Asia/Shanghai" not in upgraded.visitor("friend").get("/").text


def test_follows_and_likes_stay_with_their_counts(upgraded):
    owner, friend, outsider = people("owner", "friend", "outsider")
    assert queries.are_friends(owner, friend)
    assert queries.is_following(outsider, owner)
    assert not queries.is_following(owner, outsider)
    counts = [queries.person_counts(each) for each in (owner, friend, outsider)]
    totals = [(each.followers, each.following, each.likes) for each in counts]
    assert totals == [(2, 1, 1), (1, 1, 2), (0, 1, 0)]
    fetched, unfetched = (Video.objects.get(youtube_id=id) for id in ("oldWhole001", "oldLiked001"))
    assert (queries.like_count(fetched), queries.like_count(unfetched)) == (2, 1)
    assert queries.has_liked(friend, fetched)
    assert not queries.has_liked(outsider, fetched)
    assert "oldLiked001" in upgraded.visitor("owner").get("/library/").text


@pytest.mark.parametrize(
    ("who", "shared"), [("friend", {"workbook", "narrow"}), ("outsider", {"narrow"})]
)
def test_shares_open_for_their_audience_and_nothing_else_does(upgraded, who, shared):
    visitor, tasks = upgraded.visitor(who), upgraded.notes["tasks"]
    others = {name: task for name, task in tasks.items() if task["user"] != who}
    for part in ("", "file/"):
        answers = {name: visitor.get(task["page"] + part) for name, task in others.items()}
        assert {name for name, answer in answers.items() if answer.status != 404} == shared
        assert {answers[name].status for name in shared} == {200}
    listed = queries.shared_tasks(*people(who))
    assert {task.pk for task in listed} == {tasks[name]["pk"] for name in shared}


def test_schedules_stay_as_staff_changed_them(upgraded):
    old = upgraded.notes["schedules"]
    schedules = Schedule.objects.filter(name__in=[name for name, *_ in old]).order_by("name")
    assert [[each.name, each.minutes, each.repeats] for each in schedules] == old
    assert schedules.get(name="cleanup_files").minutes == 1234


def test_the_queue_is_still_paused_by_quota_and_knows_what_was_spent(upgraded):
    said = upgraded.manage("queue", "status")
    if datetime.now(UTC) >= datetime.fromisoformat(upgraded.notes["quota_returns"]):
        pytest.skip("The quota was reset since the release ran out of it.")
    assert re.search(r"paused.*quota", said)
    key_checks = len(upgraded.api.requests)  # `serve` makes one as it starts.
    assert f" {upgraded.notes['units'] + key_checks} of 10,000" in said
