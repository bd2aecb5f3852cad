from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from downloads.comments import chart, summary
from tests.servers import free_port

from .pages import arrive, comment, links, live_in, selection_of, shown, stored_task, visit


def summary_page(client, task):
    return visit(client, reverse("download-summary", args=[task.key]))


def bars(task, zone):
    chart = summary.of(selection_of(task), ZoneInfo(zone)).chart
    return {bar.label: bar.count for bar in chart.bars if bar.count}


def test_days_begin_at_the_persons_midnight(owner):
    times = ["2024-03-09T15:59:59", "2024-03-09T16:00:00", "2024-04-01T00:00:00"]
    task = stored_task(owner, *(comment(at, at=at) for at in times))
    assert bars(task, "UTC") == {"2024-03-09": 2, "2024-04-01": 1}
    assert bars(task, "Asia/Shanghai") == {"2024-03-09": 1, "2024-03-10": 1, "2024-04-01": 1}


@pytest.mark.parametrize("zone", ["America/New_York", "America/Havana", "Asia/Kathmandu"])
@pytest.mark.parametrize("first", ["2024-03-10T04:59:30Z", "2024-11-03T05:50:00Z"])
def test_bars_cover_any_span_across_clock_changes(zone, first):
    first = datetime.fromisoformat(first)
    for last in (first + timedelta(seconds=3**power - 1) for power in range(19)):
        edges = chart.edges(first, last, chart.step_for(last - first), ZoneInfo(zone))
        assert edges[0] <= first
        assert edges[-2] <= last < edges[-1]
        assert len(edges) <= 2 * chart.MOST_BARS


def test_each_bar_links_to_the_comments_that_it_counts(client, owner):
    live_in(owner, "America/New_York")
    first = datetime(2024, 11, 3, 4, tzinfo=UTC)
    times = [first + timedelta(hours=hours) for hours in (0, 1, 2, 2.99, 3, 20)]
    task = stored_task(owner, *(comment(f"c{n}", at=str(at)) for n, at in enumerate(times)))
    listed = [len(shown(visit(client, to))) for to in links(summary_page(client, task), "start=")]
    assert listed == list(bars(task, "America/New_York").values()) == [1, 3, 1, 1]


def test_the_top_lists_include_replies_and_lead_to_an_authors_comments(client, owner):
    thread = [comment("a", likes=2), comment("b", author="@bo", likes=9)]
    task = stored_task(owner, thread, comment("c", author="@bo"), comment("d", channel="UCtwin"))
    page = summary_page(client, task)
    assert shown(page) == ["b", "a"]
    authors = links(page.partition('id="most-active"')[2], "author=")
    assert [shown(visit(client, address)) for address in authors] == [["c", "b"], ["a"], ["d"]]


def test_it_keeps_to_the_scope(owner):
    task = stored_task(owner, comment("old", likes=9), comment("new", likes=1))
    assert len(summary.of(selection_of(task), UTC).most_liked) == 2
    assert [each.likes for each in summary.of(selection_of(task, newest=1), UTC).most_liked] == [1]
    assert summary.of(selection_of(task, since=task.snapshot.started_at), UTC).chart is None


def test_it_is_cached_until_more_arrive(client, owner):
    task = stored_task(owner, comment("a"))

    def counts_comments():
        with CaptureQueriesContext(connection) as queries:
            summary_page(client, task)
        return any("downloads_block" in q["sql"] for q in queries)

    assert [counts_comments(), counts_comments()] == [True, False]
    arrive(task, comment("b"))
    assert counts_comments()


def test_the_cache_gives_back_nothing_of_a_deleted_comment(owner):
    task = stored_task(owner, comment("a", likes=2), comment("b", author="@bo", likes=1))
    summary.of(selection_of(task), UTC)
    task.snapshot.comments.filter(comment_id="a").delete()
    cached = summary.of(selection_of(task), UTC)
    assert cached.chart.peak.count == 2
    assert [each.comment_id for each in cached.most_liked] == ["b"]
    assert cached.most_active == [summary.Author("@bo", "UC@bo", 1)]


def test_it_works_with_the_cache_down(owner, settings):
    task = stored_task(owner, comment("a"))
    dead = f"redis://127.0.0.1:{free_port()}"
    settings.CACHES = {"default": {"BACKEND": "django_redis.cache.RedisCache", "LOCATION": dead}}
    assert bars(task, "UTC") == {"2024-03-09 12:00": 1}
