import json
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest
from django.db import connection

from downloads import limits, queue
from downloads.api.inputs import NewDownload
from downloads.models import DownloadTask
from downloads.models.conditions import Conditions
from downloads.views.forms import SubmitForm
from project.models import Preferences
from social import services
from social.models import Audience
from tests.helpers import add_video, all_batches, run_one_slice, sheets_of, true_ids, work_off

from .conftest import Script

VIDEO = "testVideo01"


def file_of(script, download):
    return b"".join(script.send("get", script.get(download["url"])["file_url"]))


def test_from_a_link_to_the_file(api, script):
    video = add_video(api, 120, title="拉面")
    made = script.submit(video.id)
    assert (made["status"], made["file_url"], made["left_out"]) == ("WAITING", None, [])
    assert script.get(made["url"]) == made
    assert script.refusal("get", f"{made['url']}/file") == (404, "no_file")
    work_off()
    done = script.get(made["url"])
    assert (done["status"], done["is_partial"]) == ("SUCCESS", False)
    assert (done["row_count"], done["file_name"]) == (video.comment_count, f"拉面 [{VIDEO}].xlsx")
    assert [row[0] for row in sheets_of(file_of(script, made))["Comments"][1:]] == true_ids(video)


def test_a_batch_says_what_it_left_out_and_what_it_lacks(api, script):
    add_video(api), add_video(api, id="closedVideo", private=True)
    made = script.submit(VIDEO, "closedVideo", "https://vimeo.com/1", "nonsense", format="jsonl")
    assert [each["text"] for each in made["left_out"]] == ["https://vimeo.com/1", "nonsense"]
    work_off()
    done = script.get(made["url"])
    assert (done["id"][:6], done["is_partial"]) == ("batch-", True)
    assert done["reason"]["code"] == "videos_missing"
    videos = script.get(done["videos_url"])["items"]
    assert [(each["is_whole"], each["reason"]) for each in videos] == [
        (True, None),
        (False, "video_not_found"),
    ]


def test_it_takes_every_option_of_the_form(api, script, owner):
    assert SubmitForm.base_fields.keys() <= NewDownload.model_fields.keys()
    options = {
        "layout": "reading",
        "order": "likes",
        "pseudonyms": True,
        "newest": 5,
        "no_replies": True,
        "newest_videos": 3,
        "language": "zh-hans",
        "time_zone": "Asia/Shanghai",
    }
    made = script.submit("@handle", since="2025-03-09", fresh=True, **options)
    assert made["options"].items() >= options.items()
    since = datetime(2025, 3, 8, 16, tzinfo=UTC)
    batch = all_batches().get()
    assert (batch.refresh, batch.video_scope.newest_videos) == (True, 3)
    assert batch.conditions == Conditions(
        "likes", "xlsx", "Asia/Shanghai", 5, since, False,
        layout="reading", language="zh-hans", pseudonyms_of=owner.pk,
    )  # fmt: skip


def test_a_zone_may_be_in_any_letter_case(script):
    assert script.submit(VIDEO, time_zone="asia/tokyo")["options"]["time_zone"] == "Asia/Tokyo"


def test_the_zone_and_the_language_are_the_accounts_whoever_is_signed_in(script, owner, friend):
    Preferences.objects.create(user=owner, language="zh-hans")
    Preferences.objects.create(user=friend, time_zone="Europe/Berlin", language="en")
    script.client.force_login(friend, backend="django.contrib.auth.backends.ModelBackend")
    options = script.submit(VIDEO, layout="reading")["options"]
    assert (options["language"], options["time_zone"]) == ("zh-hans", "UTC")
    assert DownloadTask.objects.get().user == owner
    assert "没有" in script.expect(404, "get", "/downloads/task-0")["message"]


@pytest.mark.parametrize(
    ("body", "status", "code", "words"),
    [
        ({"links": []}, 422, "no_links", "link"),
        ({"links": ["https://vimeo.com/1"]}, 422, "not_youtube", "YouTube"),
        ({"links": ["x"] * 5001}, 422, "too_many_links", "5,000"),
        ({"links": VIDEO}, 422, "invalid_input", "links: "),
        ({"links": [VIDEO + "\ud800"]}, 422, "invalid_input", "links.0: "),
        ({"links": [VIDEO], "pseudonym": True}, 422, "invalid_input", "pseudonym: "),
        ({"links": [VIDEO], "format": "pdf"}, 422, "invalid_input", "format: "),
        ({"links": [VIDEO], "newest": 0}, 422, "invalid_input", "newest: "),
        ({"links": [VIDEO], "since": "2999-01-01"}, 422, "invalid_input", "future"),
        ({"links": [VIDEO], "time_zone": "Mars"}, 422, "invalid_input", "time_zone: "),
        ({"links": [VIDEO], "order": "relevance", "newest": 5}, 422, "invalid_input", "order: "),
        ("{links", 400, "bad_json", "JSON"),
        ({"links": ["x" * limits.UPLOAD_BYTES]}, 413, "too_large", "10 MB"),
    ],
    ids=lambda value: ascii(value)[:50],
)
def test_bad_input_gets_a_code_and_queues_nothing(script, body, status, code, words):
    error = script.expect(status, "post", "/downloads", body)
    assert error["code"] == code
    assert words in error["message"]
    assert DownloadTask.objects.count() == 0


def test_the_queues_limits_and_pauses_apply(script, monkeypatch):
    monkeypatch.setattr(limits, "UNFINISHED_TASKS_PER_PERSON", 1)
    made = script.submit(VIDEO)
    other = {"links": ["otherVideo1"]}
    assert script.refusal("post", "/downloads", other) == (409, "too_many_tasks")
    queue.pause()
    assert script.get(made["url"])["reason"]["code"] == "paused_staff"


def test_cancel_retry_refresh_and_delete(api, script):
    add_video(api)
    url = script.submit(VIDEO)["url"]
    assert script.refusal("post", f"{url}/refresh") == (409, "still_fetching")
    assert script.expect(200, "post", f"{url}/cancel")["status"] == "CANCEL"
    assert script.refusal("post", f"{url}/cancel") == (409, "already_finished")
    assert script.expect(202, "post", f"{url}/retry")["status"] == "WAITING"
    work_off()
    assert script.refusal("post", f"{url}/retry") == (409, "not_retryable")
    new = script.expect(202, "post", f"{url}/refresh")
    script.expect(204, "delete", url)
    assert script.refusal("get", url) == (404, "not_found")
    assert [each["url"] for each in script.items("/downloads")] == [new["url"]]


def test_the_list_is_paged_and_can_be_searched(script, outsider):
    Script(outsider).submit(VIDEO)
    made = [script.submit(f"youtu.be/video{n:06}", *["@list"] * (n % 2))["id"] for n in range(30)]
    assert [each["id"] for each in script.items("/downloads")] == made[::-1]
    assert [each["id"] for each in script.items("/downloads", q="video000007")] == [made[7]]
    assert script.refusal("get", "/downloads", q='"open') == (422, "open_quote")


def test_past_its_date_it_is_expired_before_housekeeping_has_run(api, script, settings):
    url = script.submit(add_video(api).id)["url"]
    work_off()
    settings.RETENTION_DAYS = 0
    assert (script.get(url)["status"], script.get(url)["file_url"]) == ("EXPIRED", None)
    assert script.refusal("get", f"{url}/comments") == (409, "no_stored_comments")


READING = [
    ("get", ""),
    ("get", "/file"),
    ("get", "/comments"),
    ("get", "/videos"),
    ("post", "/export"),
]
CONTROLLING = [("post", "/cancel"), ("post", "/retry")]
OWNING = [("post", "/refresh"), ("delete", "")]


@pytest.mark.parametrize("links", [[VIDEO], [VIDEO, "otherVideo1"]], ids=["task", "batch"])
def test_access_is_as_on_the_pages(api, script, outsider, staff, links):
    add_video(api), add_video(api, id="otherVideo1")
    url = script.submit(*links)["url"]
    work_off()

    def open_to(user):
        other = Script(user)
        return [
            (method, tail)
            for method, tail in READING + CONTROLLING + OWNING
            if other.send(method, url + tail, {}).status_code != 404
        ]

    assert open_to(outsider) == []
    assert open_to(staff) == READING + CONTROLLING
    services.share(DownloadTask.objects.earliest("pk"), Audience.EVERYONE)
    assert open_to(outsider) == READING


@pytest.mark.parametrize("links", [[VIDEO], [VIDEO, "otherVideo1"]], ids=["task", "batch"])
@pytest.mark.parametrize("fresh", [False, True])
def test_a_repeat_makes_no_second_download(api, script, travel, links, fresh):
    add_video(api), add_video(api, id="otherVideo1")
    ids = [script.submit(*links, fresh=fresh)["id"] for _ in range(2)]
    work_off()
    travel(minutes=9)
    assert ids == [script.submit(*links, fresh=fresh)["id"]] * 2
    travel(minutes=2)
    assert script.submit(*links, fresh=fresh)["id"] not in ids


def test_with_a_key_a_repeat_is_one_for_a_day(api, script, outsider, travel):
    def submit(key, by=script):
        made = by.submit(VIDEO, headers={"Idempotency-Key": key})["id"]
        work_off()
        return made

    add_video(api)
    first = submit("a")
    assert first not in (submit("b"), submit("a", Script(outsider)))
    travel(hours=23)
    assert submit("a") == first
    other = {"links": [VIDEO], "format": "csv"}
    refusal = script.refusal("post", "/downloads", other, headers={"Idempotency-Key": "a"})
    assert refusal == (422, "key_reused")
    travel(hours=2)
    assert submit("a") != first


@pytest.mark.parametrize("action", ["refresh", "export"])
def test_whatever_makes_a_download_can_be_repeated(api, script, action):
    url = script.submit(add_video(api).id)["url"]
    work_off()
    first = script.expect(202, "post", f"{url}/{action}")["id"]
    work_off()
    assert script.expect(202, "post", f"{url}/{action}", {})["id"] == first


def test_it_is_a_repeat_for_as_long_as_it_waits_and_not_after_a_cancel(script, travel):
    first = script.submit(VIDEO)
    travel(hours=20)
    assert script.submit(VIDEO)["id"] == first["id"]
    script.expect(200, "post", f"{first['url']}/cancel")
    assert script.submit(VIDEO)["status"] == "WAITING"


@pytest.mark.parametrize("links", [[VIDEO], [VIDEO, "otherVideo1"]], ids=["task", "batch"])
def test_a_second_request_leaves_the_first_alone_and_shares_its_fetch(api, script, links):
    videos = [add_video(api, 30, id=each) for each in links]
    options = [{"format": "csv"}, {"format": "jsonl"}, {"format": "zip", "newest": 3}]
    made = [script.submit(*links, **each) for each in options]
    work_off()
    done = [script.get(each["url"]) for each in made]
    assert [each["options"]["format"] for each in done] == ["csv", "jsonl", "zip"]
    assert done[0]["row_count"] == sum(each.comment_count for each in videos)
    assert api.count() <= sum(each.fewest_units() for each in videos)
    assert script.submit(*links, **options[0])["id"] == made[0]["id"]


@pytest.mark.parametrize(
    ("tail", "body", "params"),
    [
        ("", {"links": [VIDEO]}, {"pseudonyms": "true"}),
        ("/task-1/refresh", {"pseudonyms": True}, {}),
    ],
)
def test_an_option_in_the_wrong_place_is_refused(script, tail, body, params):
    assert script.refusal("post", f"/downloads{tail}", body, **params) == (422, "invalid_input")


def test_a_failure_of_the_server_is_json_too_and_is_logged(script, monkeypatch, caplog):
    monkeypatch.setattr(queue, "submit", None)
    assert script.refusal("post", "/downloads", {"links": [VIDEO]}) == (500, "server_error")
    assert "TypeError" in caplog.text
    assert script.token not in caplog.text


def test_repeats_at_the_same_moment_make_one_download(api, owner):
    def submit(script):
        try:
            return script.submit("@handle", fresh=True)["id"]
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(submit, [Script(owner) for _ in range(4)]))) == 1


def test_export_makes_a_file_of_what_the_same_filters_list(api, script):
    url = script.submit(add_video(api, 60).id)["url"]
    work_off()
    units, filters = api.count(), {"q": "the", "sort": "likes"}
    made = script.expect(202, "post", f"{url}/export", {"format": "jsonl"}, **filters)
    work_off()
    rows = list(map(json.loads, file_of(script, made).splitlines()))
    assert rows == script.items(f"{url}/comments", **filters) != []
    assert api.count() == units


def test_other_addresses_and_methods_answer_in_json(script):
    assert script.refusal("get", "/nothing") == (404, "not_found")
    assert script.refusal("put", "/downloads") == (405, "wrong_method")


def test_progress_is_told_until_it_ends(script, api, settings):
    video, settings.QUEUE_SLICE_SECONDS = add_video(api, 1000, replies=lambda index: 0), 0
    url = script.submit(video.id)["url"]
    while not (progress := script.get(url)["progress"])["comments"]:
        run_one_slice()
    assert (progress["comments"] < 1000, progress["expected"]) == (True, 1000)
    work_off()
    assert script.get(url)["progress"] is None


def test_quick_goes_with_fresh(script, api):
    body = {"links": [add_video(api).id], "quick": True}
    assert script.refusal("post", "/downloads", body) == (422, "invalid_input")
    script.expect(202, "post", "/downloads", body | {"fresh": True})
    assert DownloadTask.objects.get().quick
