import html
import re

import pytest

from downloads.models import DownloadTask, Snapshot, Status

from .pages import arrive, comment, live_in, press_export, shown, stored_task, visit


@pytest.fixture
def task(owner, short_pages):
    """It is still fetching."""
    task = stored_task(owner, *(comment(f"c{number}") for number in range(6)))
    Snapshot.objects.update(finished_at=None)
    DownloadTask.objects.update(status=Status.DOING)
    return task


def poll(client, page, extra=""):
    address = html.unescape(re.search(r'id="comments-watcher" hidden hx-get="([^"]+)', page)[1])
    fingerprint = "".join(re.findall(r'name="shown" value="(\w+)"', page))
    return client.get(f"{address}&shown={fingerprint}{extra}")


def test_without_news_nothing_is_sent(client, task):
    assert poll(client, visit(client, task)).status_code == 204


def test_the_first_comments_bring_the_whole_section(client, task):
    Snapshot.objects.update(row_count=0)
    page = visit(client, task)
    arrive(task, comment("new", at="2025-01-01"))
    assert shown(poll(client, page).text)[0] == "new"


def test_the_count_and_the_export_move_on_together(client, task):
    page = visit(client, task)
    arrive(task, comment("new"))
    news = poll(client, page).text
    assert "7 threads" in news
    assert "will hold 7 comments" in press_export(client, news)


@pytest.mark.parametrize(("at", "is_behind"), [("2025-01-01", True), ("2020-01-01", False)])
def test_opened_replies_hold_the_list(client, task, at, is_behind):
    page = visit(client, task)
    arrive(task, comment("new", at=at))
    news = poll(client, page, "&reading=").text
    assert (shown(news), "Show the latest" in news) == ([], is_behind)


def test_a_later_page_keeps_its_place(client, task):
    page = visit(client, task, after="c2")
    arrive(task, comment("new", at="2025-01-01"))
    news = poll(client, page).text
    assert (shown(news), "7 threads" in news) == (["c1", "c0"], True)


def test_refreshing_ends_with_the_fetch(client, task):
    page = visit(client, task)
    DownloadTask.objects.update(status=Status.CANCEL)
    news = poll(client, page).text
    assert "comments-watcher" not in news
    assert "Some comments were not fetched" in news


def test_a_refresh_stays_in_the_pages_zone(client, owner, task):
    page = visit(client, task)
    live_in(owner, "Asia/Tokyo")
    arrive(task, comment("new"))
    news = poll(client, page).text
    assert "zone=UTC" in press_export(client, news)


def test_a_page_without_a_period_is_in_the_persons_zone(client, owner, task):
    live_in(owner, "Asia/Tokyo")
    assert "Time zone: Asia/Tokyo" in visit(client, task, q="text", zone="UTC")
