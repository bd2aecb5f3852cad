import html
import re

import pytest

from downloads.models import DownloadTask, Snapshot, Status
from tests.helpers import reloaded

from .pages import arrive, comment, shown, stored_task, visit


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
    response = poll(client, page)
    assert response["HX-Retarget"] == "#comments"
    assert shown(response.text)[0] == "new"


@pytest.mark.parametrize(("at", "first"), [("2025-01-01", ["new"]), ("2020-01-01", [])])
def test_the_list_is_sent_only_if_it_changed_and_the_forms_never(client, task, at, first):
    page = visit(client, task)
    arrive(task, comment("new", at=at))
    news = poll(client, page).text
    assert shown(news)[:1] == first
    assert "7 threads" in news
    assert "<form" not in news


def test_the_count_the_open_chart_and_the_export_move_on_together(client, task):
    page = visit(client, task)
    arrive(task, comment("new"))
    news, last = poll(client, page, "&charted=").text, reloaded(task).snapshot.last_comment
    assert "7 threads" in news
    assert ": 7</title></rect>" in news
    assert f'name="up_to" value="{last}" id="up-to" hx-swap-oob' in news


def test_opened_replies_hold_the_list(client, task):
    page = visit(client, task)
    arrive(task, comment("new", at="2025-01-01"))
    news = poll(client, page, "&reading=").text
    assert (shown(news), "Show the latest" in news) == ([], True)


def test_a_later_page_does_not_refresh(client, task):
    assert "comments-watcher" not in visit(client, task, after="c2")


def test_refreshing_ends_with_the_fetch(client, task):
    page = visit(client, task)
    DownloadTask.objects.update(status=Status.CANCEL)
    news = poll(client, page).text
    assert "comments-watcher" not in news
    assert "Some comments were not fetched" in news
