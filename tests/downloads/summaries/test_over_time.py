from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from downloads.summaries import over_time
from tests.downloads.comments.pages import comment, links, live_in, shown, stored_task, visit

from .steps import counts, open_tab


def bars(task, zone):
    return {label: n for label, n in counts(task, "time", zone=zone).items() if n}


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
        edges = over_time.edges(first, last, over_time.step_for(last - first), ZoneInfo(zone))
        assert edges[0] <= first
        assert edges[-2] <= last < edges[-1]
        assert len(edges) <= 2 * over_time.MOST_BARS


def test_each_bar_links_to_the_comments_that_it_counts(client, owner):
    live_in(owner, "America/New_York")
    first = datetime(2024, 11, 3, 4, tzinfo=UTC)
    times = [first + timedelta(hours=hours) for hours in (0, 1, 2, 2.99, 3, 20)]
    task = stored_task(owner, *(comment(f"c{n}", at=str(at)) for n, at in enumerate(times)))
    listed = [
        len(shown(visit(client, to)))
        for to in dict.fromkeys(links(open_tab(client, task), "line=time"))
    ]
    assert listed == list(bars(task, "America/New_York").values()) == [1, 3, 1, 1]


def test_the_top_lists_include_replies_and_lead_to_an_authors_comments(client, owner):
    thread = [comment("a", likes=2), comment("b", author="@bo", likes=9)]
    task = stored_task(owner, thread, comment("c", author="@bo"), comment("d", channel="UCtwin"))
    page = open_tab(client, task)
    assert shown(page) == ["b", "a"]
    authors = links(page.partition('id="authors"')[2], "line=author")
    assert [shown(visit(client, address)) for address in authors] == [["c", "b"], ["a"], ["d"]]


def test_it_keeps_to_the_scope(owner):
    comments = comment("old", "old", likes=9), comment("new", "new", likes=1)
    assert list(counts(stored_task(owner, *comments), "liked")) == ["old", "new"]
    assert list(counts(stored_task(owner, *comments, newest=1), "liked")) == ["new"]
    assert counts(stored_task(owner, *comments, since=datetime.now(UTC)), "time") == {}
