"""Links between a download's pages keep what the person had set."""

from datetime import UTC, datetime
from urllib.parse import urlsplit

import lxml.html
import pytest

from downloads.comments import listing
from downloads.models import Comment
from downloads.models.conditions import Filters

from .pages import comment, export_these, links, live_in, shown, stored_task, visit, walk


def link(page, path):
    return lxml.html.fromstring(page).xpath(f"{path}/@href")[0]


def follow(client, address):
    return visit(client, address.partition("#")[0])


def way_back(page):
    return link(page, "//a[contains(., 'Back to the comments')]")


def author_of(page, id):
    return link(page, f"//*[@data-comment='{id}']//a[@class='author']")


def entry(id):
    return f"entry-{Comment.objects.get(comment_id=id).pk}"


@pytest.fixture
def task(owner, short_pages):
    """Ann wrote the even ones. Every fourth is about dogs."""

    def thread(n):
        text, author = "cats" if n % 4 else "dogs", "@bob" if n % 2 else "@ann"
        replies = [comment(f"c{n}.{r}", "yes", author="@cy") for r in range(6)]
        return [comment(f"c{n}", text, author=author, likes=100 - n), *replies]

    return stored_task(owner, *map(thread, range(14)))


@pytest.mark.parametrize("query", ["cats", ""])
def test_the_way_back_from_replies_is_to_the_same_page(client, task, monkeypatch, query):
    monkeypatch.setattr(listing, "REPLIES_PER_PAGE", 2)
    second = list(walk(client, visit(client, task, q=query, sort="likes")))[1]
    thread_pages = list(walk(client, visit(client, links(second, "/threads/")[1])))
    assert len(thread_pages) > 1
    for page in thread_pages:
        assert shown(follow(client, way_back(page))) == shown(second)
        assert urlsplit(way_back(page)).fragment == entry(shown(page)[0])


def test_the_way_back_from_the_summary_is_too(client, task):
    second = list(walk(client, visit(client, task, q="cats", sort="likes")))[1]
    summary = visit(client, links(second, "/summary/")[0])
    assert shown(visit(client, links(summary, 'id="to-comments"')[0])) == shown(second)


def test_an_author_narrows_the_search_and_the_comment_stays_in_view(client, task):
    _, second, third = walk(client, visit(client, task, q="cats", sort="likes"))
    assert urlsplit(author_of(second, "c6")).fragment == entry("c6")
    assert shown(follow(client, author_of(second, "c6"))) == ["c2", "c6", "c10"]
    late = follow(client, author_of(third, "c11"))
    assert [shown(each) for each in walk(client, late, "prev")] == [
        ["c11", "c13"],
        ["c3", "c5", "c7", "c9"],
        ["c1", "c3", "c5", "c7"],
    ]


def test_an_author_on_a_threads_page_keeps_a_files_own_search(client, task):
    made = export_these(client, visit(client, task, q="cats", sort="likes"))
    thread = visit(client, links(visit(client, made), "/threads/")[1])
    assert shown(follow(client, author_of(thread, "c2"))) == ["c2", "c6", "c10"]


@pytest.fixture
def entrants():
    times = ["02T08:00:00", "02T12:00:00", "09T19:59:20", "09T19:59:50", "09T21:00:00"]
    return [comment(f"e{n}", at=f"2024-03-{time}") for n, time in enumerate(times)]


def by_bar(client, page):
    chart = lxml.html.fromstring(visit(client, links(page, "/summary/")[0]))
    rows = chart.xpath("//table[@class='chart-table']//a/@href")
    return [shown(follow(client, each)) for each in rows]


def test_a_bar_narrows_a_period_and_never_widens_it(client, owner, entrants):
    early = comment("early", at="2024-03-02T09:00:00")
    task = stored_task(owner, *entrants, early)
    page = visit(client, task, start="2024-03-02T08:30", until="2024-03-09T20:00")
    assert by_bar(client, page) == [["early"], ["e1"], ["e3", "e2"]]


def test_a_deadline_of_seconds_stays_until_it_is_retyped(client, owner, entrants):
    deadline = Filters(until=datetime(2024, 3, 9, 19, 59, 30, tzinfo=UTC))
    page = visit(client, stored_task(owner, *entrants, filters=deadline))
    assert by_bar(client, page)[-1] == ["e2"]
    assert export_these(client, page).conditions.filters == deadline


@pytest.mark.parametrize("label", ["Change the zone", "Time zone: "])
@pytest.mark.parametrize("named", [{"zone": "Europe/Berlin"}, {}], ids=["named", "typed"])
def test_another_zone_shows_the_same_period(client, owner, entrants, label, named):
    live_in(owner, "Europe/Berlin")
    period = {"start": "2024-03-02T12:30", "until": "2024-03-09T21:00"}
    page = visit(client, stored_task(owner, *entrants), **period, **named)
    address = link(page, f"//a[contains(., '{label}')]")
    moved = client.post(address, {"time_zone": "Asia/Shanghai"}, follow=True).text
    assert shown(moved) == shown(page) == ["e3", "e2", "e1"]
    assert 'value="2024-03-10T04:00"' in moved
    assert "Times are in Asia/Shanghai." in moved


def test_a_deadline_in_an_hour_that_the_new_zone_has_twice_stays_too(client, owner):
    times = {"early": "2024-11-03T05:00:00", "late": "2024-11-03T06:00:00"}
    task = stored_task(owner, *(comment(id, at=at) for id, at in times.items()))
    address = link(visit(client, task, until="2024-11-03T05:30"), "//a[.='Change the zone']")
    moved = client.post(address, {"time_zone": "America/New_York"}, follow=True).text
    assert shown(moved) == ["early"]


def test_an_edited_comment_shows_when(client, owner):
    live_in(owner, "Asia/Shanghai")
    edited = comment("edited")._replace(updated_at=datetime(2024, 3, 11, 1, 5, tzinfo=UTC))
    page = lxml.html.fromstring(visit(client, stored_task(owner, edited, comment("plain"))))
    bylines = {each.get("data-comment"): each.text_content() for each in page.find_class("comment")}
    assert "edited 2024-03-11 09:05" in bylines["edited"]
    assert "edited" not in bylines["plain"]
