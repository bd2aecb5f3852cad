from datetime import UTC, datetime
from html import unescape
from urllib.parse import unquote

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from downloads import limits, queue
from downloads.models import DownloadTask, Snapshot, Status
from tests.downloads.comments.pages import walk
from tests.downloads.console.pages import staff_who_may
from tests.helpers import (
    about_of,
    add_video,
    all_batches,
    exported,
    reloaded,
    rows_of,
    run_one_slice,
    sheets_of,
    submit,
    video_tasks,
    work_off,
)


@pytest.fixture
def browser(owner, signed_in):
    return signed_in(owner)


def text_of(response):
    return " ".join(unescape(response.text).split())


def test_submitting_answers_with_the_tasks_ahead_and_calls_no_api(api, browser, friend):
    submit(friend, add_video(api, id="otherVideo1"))
    page = browser.post("/", {"links": "看这个 https://youtu.be/testVideo01，好看"}, follow=True)
    task = DownloadTask.objects.last()
    assert page.redirect_chain == [(f"/tasks/{task.pk}/", 302)]
    assert "1 task is ahead of this one." in page.text
    assert (task.task_conditions, api.count()) == ({"order": "time", "format": "xlsx"}, 0)


def test_the_forms_options_become_conditions_in_the_persons_zone(browser):
    browser.post("/time-zone/", {"time_zone": "Asia/Shanghai"})
    options = {
        "format": "csv",
        "order": "likes",
        "newest": 7,
        "since": "2024-03-10",
        "no_replies": "on",
    }
    browser.post("/", {"links": "youtu.be/testVideo01", **options})
    assert DownloadTask.objects.get().task_conditions == {
        "format": "csv",
        "order": "likes",
        "newest": 7,
        "since": "2024-03-09T16:00:00+00:00",
        "replies": False,
        "time_zone": "Asia/Shanghai",
    }


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"links": ""}, "No YouTube link found"),
        ({"links": "https://example.org/watch?v=testVideo01"}, "not a YouTube link"),
        ({"links": "youtube.com/clip/UgkxSomething"}, "clip"),
        ({"order": "relevance", "newest": 5}, "cannot be limited"),
        ({"newest": 0}, "greater than or equal to 1"),
        ({"since": "2999-01-01"}, "in the future"),
        ({"format": "pdf"}, "valid choice"),
        ({"links": "", "file": SimpleUploadedFile("list.csv", b"")}, "file is empty"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_names_its_cause_and_keeps_what_was_typed(browser, fields, message):
    fields = {"links": "youtu.be/testVideo01"} | fields
    page = browser.post("/", fields)
    assert message in text_of(page)
    assert f"{fields['links']}</textarea>" in page.text
    assert not DownloadTask.objects.exists()


@pytest.mark.parametrize("checks_csrf", [False, True])
def test_a_paste_past_the_limit_names_the_limit(browser, checks_csrf):
    browser.get("/")
    browser.handler.enforce_csrf_checks = checks_csrf
    page = browser.post("/", {"links": "youtu.be/testVideo01 " + "x" * limits.UPLOAD_BYTES})
    assert (page.status_code, "pasted text is larger than 10 MB" in page.text) == (413, True)
    assert not DownloadTask.objects.exists()


def test_an_unknown_host_still_gets_the_general_page(browser):
    page = browser.get("/", headers={"host": "unknown.example"})
    assert (page.status_code, "SITE_URL" in page.text) == (400, True)


@pytest.mark.parametrize("more", ["", "3. youtu.be/otherVideo1"], ids=["task", "batch"])
def test_a_mistyped_link_in_a_list_is_told(browser, more):
    typo = "https://www.youtub.com/watch?v=kJ7x_Qp2LmA"
    page = browser.post("/", {"links": f"1. youtu.be/testVideo01\n2. {typo}\n{more}"}, follow=True)
    assert f"Left out {typo}: This is not a YouTube link" in text_of(page)


def test_the_box_and_an_upload_make_one_batch_and_refusals_are_told(api, browser):
    add_video(api, id="listedVid01", title="Listed"), add_video(api, comments_off=True)
    upload = SimpleUploadedFile(
        "list.csv", b"name;link\na;youtu.be/listedVid01\nb;youtu.be/testVideo01"
    )
    typed = "youtu.be/testVideo01\nyoutube.com/results?search_query="
    page = browser.post("/", {"links": typed, "file": upload}, follow=True)
    assert "Left out youtube.com/results" in page.text
    work_off()
    url = all_batches().get().get_absolute_url()
    for words in ["2 / 2", "Listed", "Comments are turned off", "Download the partial file"]:
        assert words in browser.get(url).text
    about = sheets_of(browser.get(f"{url}file/").getvalue())["About"]
    assert [row[1][:19] for row in about if row[0] == "Link left out"] == ["youtube.com/results"]
    assert url in browser.get("/batches/").text


@pytest.mark.parametrize("format", ["xlsx", "csv"])
def test_uploading_an_export_queues_its_video_and_not_what_commenters_linked(
    api, owner, browser, format
):
    task = exported(
        owner, add_video(api, texts=["see https://youtu.be/spamVideo01"]), format=format
    )
    browser.post("/", {"file": SimpleUploadedFile(f"export.{format}", task.file.read())})
    assert [each.video for each in DownloadTask.objects.all()] == [task.video] * 2
    assert not all_batches().exists()


@pytest.mark.slow
def test_a_paste_of_several_megabytes_is_read(browser):
    browser.post("/", {"links": "很长的标题\n" * 200_000 + "youtu.be/testVideo01"})
    assert DownloadTask.objects.count() == 1


def test_a_file_warns_when_its_fetch_began_before_the_end_of_its_period(api, owner, browser):
    task = exported(owner, add_video(api))
    browser.post(f"/tasks/{task.pk}/export/", {"format": "xlsx", "until": "2999-01-01T00:00"})
    assert "began before the end" in about_of(run_one_slice())["Warning"]


@pytest.mark.parametrize("kind", ["tasks", "batches"])
def test_only_the_owner_and_staff_get_anything(api, browser, outsider, signed_in, client, kind):
    add_video(api)
    browser.post("/", {"links": "youtu.be/testVideo01 youtu.be/otherVideo1"})
    work_off()
    url = f"/{kind}/{(all_batches if kind == 'batches' else video_tasks)().first().pk}/"
    viewer = signed_in(staff_who_may("view_"))
    for page in (url, f"{url}file/"):
        codes = [
            each.get(page).status_code for each in (browser, viewer, signed_in(outsider), client)
        ]
        assert codes == [200, 200, 404, 302]
    for action in ("cancel", "retry"):
        assert signed_in(outsider).post(f"{url}{action}/").status_code == 404
        assert browser.get(f"{url}{action}/").status_code == 405
    for other in (viewer, signed_in(outsider)):
        assert {send(f"{url}export/").status_code for send in (other.get, other.post)} == {404}
    assert viewer.post(f"{url}retry/").status_code == 404


def test_a_title_stays_text_in_the_page_and_makes_a_good_file_name(api, owner, browser):
    task = exported(owner, add_video(api, title='<b>抽奖</b>: "a/b"\r\n\u202e' + "长" * 90))
    assert "<b>抽奖" not in browser.get(task.get_absolute_url()).text
    header = browser.get(f"/tasks/{task.pk}/file/")["Content-Disposition"]
    name = unquote(header.removeprefix("attachment; filename*=utf-8''"))
    assert name == f"b 抽奖 b a b {'长' * 44} [testVideo01].jsonl"


def test_cancel_then_a_partial_file_that_says_so_everywhere(api, owner, browser, settings):
    settings.QUEUE_SLICE_SECONDS = 0
    task = submit(owner, add_video(api, 300), format="xlsx")
    run_one_slice()
    assert browser.get(f"/tasks/{task.pk}/file/").status_code == 404
    assert 'id="export"' in browser.post(f"/tasks/{task.pk}/cancel/", follow=True).text
    assert "It will be marked partial" in browser.get(f"/tasks/{task.pk}/export/").text
    url = browser.post(f"/tasks/{task.pk}/export/").url
    so_far = run_one_slice()
    assert "Download the partial file" in browser.get(url).text
    assert "partial.xlsx" in browser.get(f"{url}file/")["Content-Disposition"]
    assert about_of(so_far)["Status"] == "partial"
    browser.post(f"/tasks/{task.pk}/retry/")
    assert reloaded(task).status == Status.WAITING


def test_a_colliding_retry_leads_to_the_other_task(api, owner, browser):
    video = add_video(api)
    queue.cancel(first := submit(owner, video))
    second = submit(owner, video)
    assert browser.post(f"/tasks/{first.pk}/retry/").url == second.get_absolute_url()


def test_the_chosen_zone_is_named_and_used_in_files(api, owner, browser):
    moment = datetime(2024, 3, 9, 16, 30, tzinfo=UTC)
    task = exported(owner, add_video(api, 1, newest=moment))
    browser.post("/time-zone/", {"time_zone": "Asia/Shanghai"})
    assert "Time zone: Asia/Shanghai" in browser.get(task.get_absolute_url()).text
    browser.post(f"/tasks/{task.pk}/export/", {"format": "jsonl"})
    assert rows_of(run_one_slice())[0]["published_at"] == "2024-03-10T00:30:00+08:00"
    browser.post(f"/tasks/{task.pk}/export/", {"format": "xlsx"})
    assert about_of(run_one_slice())["Time zone"] == "Asia/Shanghai"


def test_a_file_past_its_date_is_refused_even_before_housekeeping(api, owner, browser):
    task = exported(owner, add_video(api))
    Snapshot.objects.update(started_at=datetime(2020, 1, 1, tzinfo=UTC))
    assert browser.get(f"/tasks/{task.pk}/file/").status_code == 404


def test_everyone_is_told_of_a_pause_and_only_staff_see_the_fix(
    api, owner, browser, staff, signed_in
):
    api.key = "another key"
    task = exported(owner, add_video(api))
    for url in ("/", task.get_absolute_url()):
        assert "refuses this site's API key" in text_of(browser.get(url))
        assert "YOUTUBE_API_KEY" not in browser.get(url).text
        assert "YOUTUBE_API_KEY" in signed_in(staff).get(url).text
        assert "key-for-tests" not in signed_in(staff).get(url).text


def test_a_long_fetch_shows_its_days(api, owner, browser, settings):
    settings.QUEUE_SLICE_SECONDS, settings.DAILY_QUOTA = 0, 100
    task = submit(owner, add_video(api, 52_000, replies=lambda _: 0))
    run_one_slice()
    assert "about 9 days of quota" in text_of(browser.get(task.get_absolute_url()))


def test_my_downloads_are_mine_alone_paged_and_cost_no_query_a_row(api, owner, friend, browser):
    def queries():
        with CaptureQueriesContext(connection) as made:
            browser.get("/tasks/")
        return len(made)

    submit(friend, add_video(api, id="theirVideo1"))
    submit(owner, add_video(api, id="firstVideo1"))
    with_one = queries()
    for number in range(25):
        submit(owner, add_video(api, id=f"video{number:06}"))
    assert queries() == with_one
    _first, last_page = walk(browser, browser.get("/tasks/").text)
    assert ("firstVideo1" in last_page, "theirVideo1" in last_page) == (True, False)


def test_a_form_error_says_that_the_upload_was_not_kept(browser):
    upload = SimpleUploadedFile("my&list.txt", b"youtu.be/testVideo01")
    page = browser.post("/", {"file": upload, "newest": 0}).text
    assert "your list <bdi>my&amp;list.txt</bdi> was not kept" in page
    assert "was not kept" not in browser.post("/", {"newest": 0}).text


@pytest.mark.parametrize(
    ("fields", "is_open"),
    [
        ({}, False),
        ({"format": "xlsx", "layout": "reading", "order": "time", "pseudonyms": "false"}, False),
        ({"format": "csv"}, True),
        ({"pseudonyms": "on"}, True),
        ({"newest": 0}, True),
    ],
    ids=str,
)
def test_a_refused_form_unfolds_its_options_only_if_one_is_chosen(browser, fields, is_open):
    assert ('id="options" open' in browser.post("/", {"links": "none", **fields}).text) == is_open
