"""After `migrate`, everything is as the release left it. No test here changes its data."""

import hashlib
import re
from datetime import UTC, datetime

import pytest
from django.contrib.auth.models import User
from django_q.models import Schedule

from downloads.comments.selection import Selection
from downloads.models import Comment, DownloadTask, Video
from downloads.youtube.scope import Scope
from social import queries
from tests.releases.upgrade.checks import only_format_1, work_of
from tests.releases.upgrade.visitor import Visitor
from tests.releases.upgrade.youtube import VIDEOS

# Those that are not listed have succeeded.
STATUSES = {
    "EXPIRED": {"expired", "expired, by one author"},
    "FAILED": {"failed"},
    "CANCEL": {"cancelled"},
    "DOING": {"killed"},
    "WAITING": {
        *("waiting", "out of quota", "beside a batch", "to cancel", "overlapping"),
        *("half-expanded", "unread", "awaited in a batch", "being cut down"),
        *("retried", "from a script", "half refreshed", "not yet refreshed"),
    },
}


def status_of(name):
    return next((status for status, names in STATUSES.items() if name in names), "SUCCESS")


def downloads_in(notes, status=None):
    found = [
        (kind, name, old) for kind in ("tasks", "batches") for name, old in notes[kind].items()
    ]
    return [each for each in found if status in (None, status_of(each[1]))]


def people(*names):
    return [User.objects.get(username=name) for name in names]


def test_a_download_keeps_its_number_owner_status_and_pages(upgraded, subtests):
    for kind, name, old in downloads_in(upgraded.notes):
        with subtests.test(name, kind=kind):
            work, owner = work_of(old["page"]), upgraded.visitor(old["user"])
            assert (work.user.username, work.status) == (old["user"], status_of(name))
            assert owner.get(old["page"]).status == 200
            listing = work.batch.get_absolute_url() if work.batch else f"{old['page']}history/"
            after = f"{work.task_create_time.timestamp() * 1e6:.0f}.{work.pk + 1}"
            assert f'href="{old["page"]}"' in owner.get(f"{listing}?before={after}").text
            in_admin = f"/admin/downloads/{work._meta.model_name}/{work.pk}/change/"
            assert upgraded.visitor("staff").get(in_admin).status == 200


def test_a_file_keeps_its_bytes_name_and_date_of_expiry(upgraded, subtests):
    for kind, name, old in downloads_in(upgraded.notes, "SUCCESS"):
        with subtests.test(name, kind=kind):
            work = work_of(old["page"])
            download = upgraded.visitor(old["user"]).get(f"{old['page']}file/")
            assert download.status == 200
            assert hashlib.sha256(download.content).hexdigest() == old["sha256"]
            assert re.fullmatch(
                name_of(work, upgraded, old), download.headers["Content-Disposition"]
            )
            assert work.is_partial == (name in ("partial", "so far", "outgrown", "cut down"))
            assert work.row_count == old["rows"] > 0
            assert work.expires_at == datetime.fromisoformat(old["expires_at"])


def name_of(work, installation, old):
    """A pattern. A narrowed file of format 1 gains words, to tell it apart.

    "2 links" becomes the first title, and the code of a rewritten search changes with it.
    """
    is_narrowed = work.conditions.all_filters or work.conditions.scope not in (
        Scope(),
        Scope(relevance=True),
    )
    stem, _, ending = old["disposition"].rpartition(".")
    more = ".+" if is_narrowed and installation.notes["format"] == 1 else ""
    stem = re.escape(stem).replace(re.escape("2 links"), r"old\w+ and 1 more")
    if work.conditions.filters.query.startswith('"'):
        stem = re.sub("[0-9a-f]{6}$", "[0-9a-f]{6}", stem)
    return f"{stem}{more}[.]{ending}"


def test_a_file_knows_its_selection(upgraded, subtests):
    for kind, name, old in downloads_in(upgraded.notes, "SUCCESS"):
        with subtests.test(name, kind=kind):
            work = work_of(old["page"])
            assert work.excerpts.exists()
            count = Selection.of(work, work.conditions).count()
            # In format 1, a search for "i" did not find "ï".
            finds_more = (name, upgraded.notes["format"]) == ("without accents", 1)
            assert count > work.row_count if finds_more else count == work.row_count


@pytest.mark.parametrize(
    ("kind", "name", "source"), [("tasks", "outgrown", "killed"), ("batches", "so far", "waiting")]
)
def test_a_so_far_file_links_to_the_download_that_goes_on(upgraded, kind, name, source):
    page = upgraded.visitor("owner").get(upgraded.notes[kind][name]["page"]).text
    assert f'id="source" href="{upgraded.notes[kind][source]["page"]}"' in page


@only_format_1
def test_a_task_that_served_several_requests_stays_with_the_first(upgraded):
    tasks, batches = upgraded.notes["tasks"], upgraded.notes["batches"]
    single = [tasks[f"{place} a batch"]["pk"] for place in ("before", "after", "beside")]
    assert DownloadTask.objects.filter(pk__in=single, batch=None).count() == 3
    whole, cut_down = work_of(batches["cut down"]["page"]).tasks_in_order()
    assert (whole.reason, cut_down.reason) == ("", "not_fetched")
    assert upgraded.visitor("outsider").get(f"{whole.get_absolute_url()}file/").status == 200


@only_format_1
def test_a_task_that_a_command_waits_for_leaves_its_batch(upgraded):
    task = upgraded.notes["tasks"]["awaited in a batch"]
    in_batch = DownloadTask.objects.exclude(batch=None).get(video__youtube_id=task["video"])
    assert in_batch.pk != task["pk"]


@only_format_1
def test_a_short_copy_that_was_called_complete_is_now_partial(upgraded):
    for name, old in upgraded.notes["short_copies"].items():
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
    assert shown("?q=%C3%BCN%C3%8F") == [3, 8]  # üNÏ
    assert shown("?q=UNICODE+OR+%22two+lines%22+-plain") == [2, 3, 7, 8]
    assert video.title in owner.get(page).text
    most_liked = max((thread.comment for thread in video.truth()), key=lambda each: each.likes)
    assert most_liked.id in owner.get(f"{page}summary/").text


def test_a_stored_batch_is_searched_as_one(upgraded):
    batch = work_of(upgraded.notes["batches"]["finished"]["page"])
    count = Comment.objects.filter(snapshot__excerpts__task=batch, text="Ünïcödé").count()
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
    ("who", "audiences"), [("friend", {"FRIENDS", "EVERYONE"}), ("outsider", {"EVERYONE"})]
)
def test_shares_open_for_their_audience_and_nothing_else_does(upgraded, who, audiences):
    visitor = upgraded.visitor(who)
    shared = {page for page, audience in upgraded.notes["shares"].items() if audience in audiences}
    others = [old["page"] for *_, old in downloads_in(upgraded.notes) if old["user"] != who]
    for part in ("", "file/"):
        answers = {page: visitor.get(page + part) for page in others}
        assert {page for page, answer in answers.items() if answer.status != 404} == shared
        assert {answers[page].status for page in shared} == {200}
    listed = {task.get_absolute_url() for task in queries.shared_tasks(*people(who))}
    assert listed == shared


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
