from datetime import UTC, datetime, timedelta

import pytest

from downloads.models import Snapshot
from downloads.models.conditions import Filters

from .pages import UPLOADER, comment, links, live_in, selection_of, shown, stored_task, visit

TEXTS = {
    "draw": "我要参加抽奖活动",
    "upper": "HELLO Straße",
    "wide": "ｈｅｌｌｏ！",
    "accent": "café",
    "combining": "cafe\u0301",
    "plain": "cafe",
    "clover": "🍀",
    "gift": "🎁",
    "percent": "100% a_b",
    "letters": "1000 axb",
    "slash": "c:\\new 'x'",
    "spaced": "end ",
    "tight": "end",
}
SEARCHES = {
    "抽奖": {"draw"},
    "抽獎": {"draw"},
    "hello": {"upper", "wide"},
    "ＨＥＬＬＯ": {"upper", "wide"},
    "STRASSE": {"upper"},
    "CAFÉ": {"accent", "combining", "plain"},
    "cafe": {"accent", "combining", "plain"},
    '"straße hello"': set(),
    '"-a"': set(),
    "🍀": {"clover"},
    "%": {"percent"},
    "a_b": {"percent"},
    "\\": {"slash"},
    "\\n": {"slash"},
    "'x'": {"slash"},
    "end ": {"spaced", "tight"},
}


def test_search_is_by_substring_whatever_the_case_or_width(client, owner):
    task = stored_task(owner, *(comment(id, text) for id, text in TEXTS.items()))
    assert {term: set(shown(visit(client, task, q=term))) for term in SEARCHES} == SEARCHES


def test_a_phrase_keeps_its_trailing_space(owner):
    task = stored_task(owner, comment("spaced", "end "), comment("tight", "end"))
    [found] = selection_of(task, filters=Filters(query='"end "')).pager().after(None, 2)
    assert found.comment_id == "spaced"


def test_an_author_is_found_by_part_of_a_name_a_whole_one_or_a_channel(client, owner):
    names = {"a": "@Ann", "b": "ann ", "c": "@anna", "d": "@Joänne"}
    task = stored_task(
        owner, *(comment(id, author=n, channel=f"UC{id}") for id, n in names.items())
    )
    wanted = {
        "ann": list("dcba"),
        "@ANNA": ["c"],
        "joan": ["d"],
        '"ann"': ["b", "a"],
        "“@ANN”": ["b", "a"],
        "UCc": ["c"],
        '"UCc"': ["c"],
        "UCC": [],
        '""': [],
    }
    assert {author: shown(visit(client, task, author=author)) for author in wanted} == wanted


def test_one_comment_an_author_is_the_earliest_that_matches(client, owner):
    task = stored_task(
        owner,
        comment("no-match", "hello", "2024-03-01"),
        comment("later", "enter", "2024-03-03"),
        comment("first", "enter", "2024-03-02"),
        comment("namesake", "enter", "2024-03-04", channel="UCother"),
        comment("bob", "enter", "2024-03-05", "bob", channel=""),
        comment("bob-again", "enter", "2024-03-06", "bob ", channel=""),
        comment("Bob", "enter", "2024-03-07", "Bob", channel=""),
    )
    page = visit(client, task, q="enter", one_per_author="on", sort="oldest")
    assert shown(page) == ["first", "namesake", "bob", "Bob"]
    assert "4 comments match" in page


def test_likes_level_and_uploader(client, owner):
    thread = [comment("top", likes=4), comment("reply", likes=5, channel=UPLOADER)]
    task = stored_task(owner, thread)
    assert shown(visit(client, task, least_likes=5)) == ["reply"]
    assert shown(visit(client, task, top_level_only="on")) == ["top"]
    assert shown(visit(client, task, without_uploader="on")) == ["top"]


def test_a_matching_reply_has_its_parent_as_context(client, owner):
    task = stored_task(owner, [comment("top", "a question"), comment("reply", "an answer")])
    page = visit(client, task, q="answer")
    assert shown(page) == ["reply"]
    assert 'data-context="top"' in page
    assert "1 comment matches" in page


@pytest.mark.parametrize(
    ("zone", "start", "until", "first", "last"),
    [
        ("Asia/Shanghai", "03-10T00:30", "03-10T20:00", "03-09T16:30:00", "03-10T12:00:59"),
        # The clocks skip from 02:00 to 03:00.
        ("America/New_York", "03-10T02:30", "03-10T03:10", "03-10T07:00:00", "03-10T07:10:59"),
        ("America/New_York", "03-10T01:00", "03-10T02:30", "03-10T06:00:00", "03-10T06:59:59"),
        # They show 01:30 twice.
        ("America/New_York", "11-03T01:30", "11-03T01:30", "11-03T05:30:00", "11-03T06:30:59"),
    ],
)
def test_a_period_has_both_its_minutes(client, owner, zone, start, until, first, last):
    live_in(owner, zone)
    first, last = (datetime.fromisoformat(f"2024-{each}") for each in (first, last))
    second = timedelta(seconds=1)
    times = {"early": first - second, "first": first, "last": last, "late": last + second}
    task = stored_task(owner, *(comment(id, at=str(time)) for id, time in times.items()))
    page = visit(client, task, start=f"2024-{start}", until=f"2024-{until}")
    assert shown(page) == ["last", "first"]
    assert f"Times are in {zone}." in page


def test_it_warns_when_the_fetch_began_before_the_until(client, owner):
    task = stored_task(owner, comment("a"))
    began = datetime.now(UTC).replace(second=30) - timedelta(hours=1)
    Snapshot.objects.update(started_at=began)
    assert "until-warning" in visit(client, task, until=f"{began:%Y-%m-%d %H:%M}")
    earlier = began - timedelta(minutes=1)
    assert "until-warning" not in visit(client, task, until=f"{earlier:%Y-%m-%d %H:%M}")


def test_a_task_opens_with_its_own_filters_which_can_be_cleared(client, owner):
    live_in(owner, "Asia/Shanghai")
    filters = Filters(query="yes", until=datetime(2024, 3, 9, 16, 30, 59, tzinfo=UTC))
    task = stored_task(owner, comment("a", "yes"), comment("b", "no"), filters=filters)
    page = visit(client, task)
    assert shown(page) == ["a"]
    assert 'name="q" value="yes"' in page
    assert 'name="until" value="2024-03-10T00:30"' in page
    [clear] = links(page, 'id="clear-filters"')
    assert shown(visit(client, clear)) == ["b", "a"]


def test_a_bad_filter_is_marked_and_lists_nothing(client, owner):
    live_in(owner, "Asia/Shanghai")
    task = stored_task(owner, comment("a"))
    for params in [
        {"start": "0001-01-01T00:00"},
        {"until": "9999-12-31T23:59"},
        {"until": "2024-02-30T00:00"},
        {"start": "2024-03-02T00:00", "until": "2024-03-01T00:00"},
        {"least_likes": "-1"},
        {"least_likes": "9" * 5000},
        {"q": "a\0"},
        {"author": "a" * 201},
    ]:
        page = visit(client, task, **params)
        assert (shown(page), "errorlist" in page, 'id="export"' in page) == ([], True, False)


def test_a_bad_sort_or_place_gives_the_first_page(client, owner):
    task = stored_task(owner, comment("a"))
    for query in ["sort=x", "sort=relevance", "after=x", "after=%00", "before=%ff%F0%9F%8D%80"]:
        assert shown(visit(client, f"{task.get_absolute_url()}?{query}")) == ["a"]
