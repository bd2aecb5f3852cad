from operator import itemgetter

import pytest

from downloads.api.inputs import CommentFilters
from downloads.comments.forms import FilterForm
from downloads.demo.standin import ChangingVideo
from downloads.models import DownloadTask, Snapshot, Status
from downloads.models.conditions import Filters
from downloads.search import blocks
from social import services
from social.models import Audience
from tests.downloads.comments.pages import all_shown, arrive, comment, stored_task
from tests.downloads.refreshing.steps import thread_id
from tests.helpers import add_video, exported, rows_of, work_off

from .conftest import Script

by_id = itemgetter("comment_id")


@pytest.fixture(params=["task", "batch"])
def work(request, api, script, monkeypatch):
    monkeypatch.setattr(blocks, "ROWS_PER_BLOCK", 10)
    ids = ["testVideo01", "otherVideo1"][: 1 + (request.param == "batch")]
    script.submit(*(add_video(api, 40, id=each).id for each in ids), format="jsonl")
    work_off()
    return DownloadTask.objects.downloads().get()


def comments_of(work):
    return f"/downloads/{work.key}/comments"


@pytest.mark.parametrize(
    ("sort", "field", "descends"),
    [("time", "published_at", True), ("oldest", "published_at", False), ("likes", "likes", True)],
)
def test_the_pages_hold_the_rows_of_the_file(script, work, sort, field, descends):
    pages = list(script.pages(comments_of(work), sort=sort, limit=7))
    rows = [row for page in pages for row in page["items"]]
    assert sorted(rows, key=by_id) == sorted(rows_of(work), key=by_id)
    assert rows == sorted(rows, key=itemgetter(field), reverse=descends)
    assert {len(page["items"]) for page in pages[:-1]} == {7}
    assert {(page["count"], page["is_partial"]) for page in pages} == {(work.row_count, False)}


@pytest.mark.parametrize(
    "filters",
    [
        {"q": "the -first OR 👏"},
        {"q": '"same here"', "author": "e"},
        {"least_likes": 2, "top_level_only": "true", "without_uploader": "false"},
        {"start": "2025-05-30T00:00", "until": "2025-06-01T00:00", "one_per_author": "true"},
        {"questions": "true", "unanswered": "true", "video": "testVideo01"},
    ],
    ids=str,
)
def test_filters_find_what_they_find_on_the_page(script, work, owner, signed_in, filters):
    found = list(map(by_id, script.items(comments_of(work), **filters)))
    assert found == all_shown(signed_in(owner), work, **filters)
    assert 0 < len(found) < work.row_count


def test_it_has_every_filter_of_the_page():
    refused = {"search", "exact_spelling"}
    assert FilterForm.base_fields.keys() - CommentFilters.model_fields.keys() == refused


@pytest.mark.parametrize(
    ("params", "refusal"),
    [
        ({"q": "cat OR"}, (422, "stray_or")),
        ({"serach": "cat"}, (422, "invalid_input")),
        ({"start": "yesterday"}, (422, "invalid_input")),
        ({"limit": 1001}, (422, "invalid_input")),
        ({"cursor": "x"}, (422, "invalid_input")),
        ({"changed_after": "2026-01-01T00:00Z"}, (422, "invalid_input")),
        ({"video": "otherVideo1"}, (422, "invalid_input")),
        ({"changes": "new"}, (422, "not_a_refresh")),
        ({"sort": "relevance"}, (409, "not_ranked")),
    ],
    ids=str,
)
def test_what_it_cannot_do_is_refused_and_not_ignored(script, owner, params, refusal):
    assert script.refusal("get", comments_of(stored_task(owner, comment("a"))), **params) == refusal


def test_while_comments_arrive_the_pages_are_of_one_moment_and_say_so(script, owner):
    task = stored_task(owner, comment("a"), comment("b"))
    DownloadTask.objects.update(status=Status.WAITING)
    Snapshot.objects.update(finished_at=None)
    first = script.get(comments_of(task), limit=1)
    arrive(task, comment("c", at="2020-01-01T00:00:00"))
    second = script.get(first["next"])
    assert [by_id(page["items"][0]) for page in (first, second)] == ["b", "a"]
    assert (second["next"], second["count"], second["is_partial"]) == (None, 2, True)


@pytest.mark.parametrize(("options", "is_partial"), [({}, False), ({"comments_off": True}, True)])
def test_no_comments_is_told_from_none_fetched(api, script, owner, options, is_partial):
    page = script.get(comments_of(exported(owner, add_video(api, 0, **options))))
    assert page == {"items": [], "next": None, "count": 0, "is_partial": is_partial, "warnings": []}


def test_a_refreshs_changes_end_with_the_removed(api, script):
    api.add(video := ChangingVideo("testVideo01", 9, replies=lambda index: 0))
    url = script.submit(video.id)["url"]
    work_off()
    expected = {video.post().id: "new" for _ in range(3)}
    for index in range(4):
        expected[gone := thread_id(video, index)] = "removed"
        video.remove(gone)
    new = script.expect(202, "post", f"{url}/refresh")
    work_off()
    rows = script.items(new["comments_url"], changes="any", limit=2)
    assert sorted((by_id(row), row["change"]) for row in rows) == sorted(expected.items())


def test_a_share_opens_its_own_comments_under_its_own_names(api, owner, outsider):
    filters = Filters(query="the")
    task = exported(owner, add_video(api, 40), filters=filters, pseudonyms_of=owner.pk)
    services.share(task, Audience.EVERYONE)
    script = Script(outsider)
    rows = script.items(comments_of(task), sort="oldest", least_likes=0, limit=5)
    assert sorted(rows, key=by_id) == sorted(rows_of(task), key=by_id)
    address = comments_of(task).replace("comments", "export")
    assert script.expect(202, "post", address, {"pseudonyms": False})["options"]["pseudonyms"]


def test_it_warns_as_the_page_does(api, script, owner):
    task = exported(owner, add_video(api), replies=False)
    page = script.get(comments_of(task), unanswered="true", until="2999-01-01T00:00")
    assert [each["code"] for each in page["warnings"]] == ["fetched_too_early", "answers_unknown"]
