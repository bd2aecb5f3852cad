"""The Overview, Compare and the report."""

import re
from dataclasses import replace

import lxml.html
import pytest
from django.urls import reverse

from downloads import limits
from downloads.models import SavedSearch
from downloads.models.conditions import Filters
from downloads.views import summaries as views
from project import derived_data
from social import services
from tests.downloads.comments.pages import (
    comment,
    export_these,
    links,
    live_in,
    stored_task,
    visit,
)
from tests.downloads.queue.batches import links_to, make_videos, submit_batch
from tests.helpers import ids_of, sheets_of, true_ids, work_off

from .steps import PASTED, element, lines_of, matches_at, number, open_tab, text_of, with_texts

CARDS = ("repeats", "lookalikes", "moments", "words", "emoji", "hashtags", "links", "authors")


@pytest.mark.parametrize(
    "filters", [{}, {"q": "battery OR giveaway OR e", "one_per_author": "on"}, {"repeats": "only"}]
)
def test_every_line_leads_to_as_many_comments_as_it_counts(client, review, filters):
    page = open_tab(client, review, **filters)
    cards = [each for each in (*CARDS, "unusual") if element(page, each) is not None]
    assert len(cards) >= 7
    for card in cards:
        for value, (count, address) in list(lines_of(page, card).items())[:3]:
            assert matches_at(client, address) == count, (card, value)


def test_a_lines_own_overview_and_file_keep_to_it(client, review):
    count, address = lines_of(open_tab(client, review), "words")["battery"]
    page = visit(client, address)
    assert "<mark>battery</mark>" in page
    assert len(ids_of(export_these(client, page))) == count
    inner = visit(client, links(page, 'id="to-overview"')[0])
    assert number(text_of(inner, "tally")) == count
    fewer, address = next(iter(lines_of(inner, "moments").values()))
    assert matches_at(client, address) == fewer < count
    assert "900 threads" in visit(client, links(page, 'id="without-line"')[0])


@pytest.mark.parametrize(
    "line", ["x", "time:1/2", 'search:"', "moment:", "comment:a", "site:a\n" * 2 + "a:b"]
)
def test_a_line_that_no_summary_has_is_refused(client, owner, line):
    assert "No summary has such a line." in open_tab(client, with_texts(owner, "a"), line=line)


def test_all_lines_of_a_summary_come_in_pages_and_as_a_sheet(client, owner, monkeypatch):
    monkeypatch.setattr(views, "LINES_PER_PAGE", 2)
    task = with_texts(owner, "a.com b.com c.com", "c.com")
    first = visit(client, links(open_tab(client, task), "summary/links/")[0])
    second = visit(client, links(first, 'rel="next"')[0])
    assert [*lines_of(first, "links"), *lines_of(second, "links")] == ["c.com", "a.com", "b.com"]
    saved = sheets_of(client.get(links(second, 'id="save-sheet"')[0]).getvalue())
    assert saved["Summary"] == [["value", "comments"], ["c.com", 2], ["a.com", 1], ["b.com", 1]]
    assert client.get(f"{task.get_absolute_url()}summary/nothing/").status_code == 404


@pytest.mark.parametrize(
    "tab", ["summary/", "summary/repeats/", "compare/", "report/", "report/?save"]
)
def test_text_stays_text_and_strangers_see_nothing(client, owner, outsider, signed_in, tab):
    nasty = f"<i>{PASTED}? 0:01 {{{{ 2 }}}}"
    task = stored_task(owner, *(comment(id, nasty, author='"><i>', likes=1) for id in "ab"))
    SavedSearch.objects.create(user=owner, name="<i>", query="<i>")
    content = client.get(task.get_absolute_url() + tab).getvalue().decode()
    assert ("&lt;i&gt;" in content, "<i>" in content) == (True, False)
    assert signed_in(outsider).get(task.get_absolute_url() + tab).status_code == 404


def test_a_share_is_counted_without_what_it_does_not_open(client, owner, friend, signed_in):
    texts = [f"cats {PASTED}", *["cats purr"] * 4, *["cats sleep"] * 20, *["SECRET purr"] * 9]
    shared = export_these(client, visit(client, with_texts(owner, *texts), q="cats"))
    services.share(shared, "EVERYONE")
    page = open_tab(signed_in(friend), shared, q="-sleep")
    assert "secret" not in page.lower()
    assert "0 of the other 20" in text_of(page, "unusual")


@pytest.fixture
def two_channels(api, owner):
    ours, theirs = make_videos(2, threads=5)
    theirs = replace(theirs, channel_id="UCother", channel_title="Another channel")
    batch = submit_batch(owner, links_to(api, [ours, theirs]))
    work_off()
    return batch, ours, theirs


@pytest.mark.parametrize(
    "tab", ["summary/", "summary/words/", "compare/?by=months", "report/?save"]
)
def test_nothing_is_pooled_across_channels(client, two_channels, tab):
    page = open_tab(client, two_channels[0], tab)
    assert "nothing is pooled" in text_of(page, "not-pooled")
    assert not re.search('class="(bars|comparison)', page)
    assert element(visit(client, links(page, "channel=UCother")[0]), "not-pooled") is None


def test_each_channel_and_the_videos_side_by_side_are_offered_instead(client, two_channels):
    batch, ours, theirs = two_channels
    page = open_tab(client, batch)
    own = visit(client, links(page, "channel=UCother")[0])
    assert number(text_of(own, "tally")) == theirs.comment_count
    comments = visit(client, links(own, 'id="to-comments"')[0])
    assert ids_of(export_these(client, comments)) == true_ids(theirs)
    table = cells_of(visit(client, links(page, 'id="side-by-side"')[0]))
    assert sorted(int(row[1]) for row in table[1:]) == sorted(
        e.comment_count for e in (ours, theirs)
    )


def test_a_superuser_allows_pooling_unless_the_environment_decides(
    client, two_channels, staff, signed_in, settings
):
    batch, ours, theirs = two_channels
    address = reverse("admin:derived-data")
    client.post(address, {"allowed": "on"})
    assert not derived_data.is_allowed()
    assert "checked" in signed_in(staff).post(address, {"allowed": "on"}, follow=True).text
    assert (
        number(text_of(open_tab(client, batch), "tally"))
        == ours.comment_count + theirs.comment_count
    )
    settings.DERIVED_DATA = False
    assert "nothing is pooled" in open_tab(client, batch)
    settings.DERIVED_DATA = None
    signed_in(staff).post(address)
    assert "nothing is pooled" in open_tab(client, batch)


def cells_of(page):
    rows = element(page, "comparison").xpath(".//tr")
    return [[" ".join(cell.text_content().split()) for cell in row] for row in rows]


def send(client, page, **fields):
    return client.post(element(page, "searches").get("action"), fields, follow=True).text


def test_saved_searches_are_columns_that_lead_to_their_comments(client, owner, friend):
    live_in(owner, "Asia/Shanghai")
    times = {
        "battery": "01-31T15:59",
        "電池 heat": "01-31T16:00",
        "price": "02-10T00:00",
        "x": "04-01T00:00",
    }
    task = stored_task(owner, *(comment(e, e, at=f"2024-{at}") for e, at in times.items()))
    SavedSearch.objects.create(user=friend, name="Theirs", query="x")
    page = send(client, open_tab(client, task, "compare/"), name="=Battery", query="price")
    page = send(client, page, name="=Battery", query="battery OR 电池")
    page = send(client, page, name="Heat", query="heat")
    assert cells_of(page) == [
        ["Month", "Comments", "=Battery", "Heat"],
        ["2024-01", "1", "1 100.0%", "0 0.0%"],
        ["2024-02", "2", "1 50.0%", "1 50.0%"],
        ["2024-03", "0", "0", "0"],
        ["2024-04", "1", "0 0.0%", "0 0.0%"],
    ]
    for link in element(page, "comparison").xpath(".//a[@href]"):
        assert matches_at(client, link.get("href")) == int(link.text)
    sheet = sheets_of(client.get(links(page, 'id="save-sheet"')[0]).getvalue())["Summary"]
    assert sheet[0][2:] == ["=Battery: n", "=Battery: %", "Heat: n", "Heat: %"]
    assert sheet[2] == ["2024-02", 2, 1, 50, 1, 50]
    assert cells_of(send(client, page, remove="=Battery"))[0] == ["Month", "Comments", "Heat"]


def test_a_search_that_cannot_be_saved_says_why_and_keeps_what_was_typed(
    client, owner, monkeypatch
):
    monkeypatch.setattr(limits, "SAVED_SEARCHES", 1)
    page = send(
        client, open_tab(client, with_texts(owner, "a"), "compare/"), name="A", query='"open'
    )
    assert "is not closed" in page
    assert element(page, "id_query").get("value") == '"open'
    assert "required" in text_of(send(client, page, name=" ", query="a"), "searches")
    assert "You can save 1" in send(
        client, send(client, page, name="A", query="a"), name="B", query="b"
    )
    assert SavedSearch.of(owner.pk) == {"A": "a"}


@pytest.fixture
def two_weeks(owner):
    before = [comment(f"b{n}", f"the screen {n}", at="2024-03-03T23:59:59") for n in range(20)]
    now = [comment(f"n{n}", f"overheating {n}", at="2024-03-04T00:00:00") for n in range(26)]
    pasted = [comment(id, f"{PASTED}? 0:10", at="2024-03-10T08:00:00") for id in "pqr"]
    asked = comment("ask", "Why so hot?", at="2024-03-09T10:00:00", likes=3)
    older = comment("older", "Is this old?", at="2024-02-25T23:59:59")
    return stored_task(owner, *before, *now, *pasted, asked, older)


def test_the_report_is_on_the_latest_week_against_the_one_before(client, two_weeks):
    page = open_tab(client, two_weeks, "report/")
    assert "2024-03-04 00:00 – 2024-03-10 23:59" in text_of(page, "report")
    assert text_of(page, "periods") == "30 comments +50% 20 in the period before"
    assert [matches_at(client, e.get("href")) for e in element(page, "periods").iter("a")] == [
        30,
        20,
    ]
    assert text_of(page, "questions") == "Open questions Why so hot? @ann · 3 likes"
    for part, value, count in [("rising", "overheating", 26), ("moments", "0:10", 3)]:
        assert lines_of(page, part)[value][0] == count
        assert matches_at(client, lines_of(page, part)[value][1]) == count
    assert [count for count, _ in lines_of(page, "repeats").values()] == [3]


@pytest.mark.parametrize(
    ("conditions", "params"),
    [
        ({"since": comment("").published_at}, {}),
        ({"newest": 1}, {}),
        ({"fixed_filters": (Filters(until=comment("").published_at),)}, {"until": "2024-03-16"}),
        ({}, {"line": "time:2024-03-04T00:00+00:00/2024-03-11T00:00+00:00"}),
    ],
)
def test_periods_that_were_not_wholly_looked_at_are_not_compared(client, owner, conditions, params):
    page = open_tab(client, with_texts(owner, "a", **conditions), "report/", **params)
    assert text_of(page, "periods").endswith("so they are not compared.")


def test_an_authors_line_keeps_to_that_author_and_to_the_pages_filters(client, owner):
    renamed = [comment(name, author=name, channel="UCone") for name in ("@old ann", "@new")]
    task = stored_task(owner, *renamed, comment("a", channel=""), comment("b", author="@Ann"))
    found = lines_of(open_tab(client, task, author="ann"), "authors").values()
    assert [(count, matches_at(client, address)) for count, address in found] == [(1, 1)] * 3


def test_the_saved_report_needs_no_other_file_and_says_what_it_is(client, two_weeks):
    two_weeks.snapshot.gap = "below_count"
    two_weeks.snapshot.save()
    response = client.get(f"{two_weeks.get_absolute_url()}report/?save=html&q=-screen")
    assert "partial report 2024-03-10.html" in response["Content-Disposition"]
    content = response.getvalue().decode()
    document = lxml.html.fromstring(content)
    assert not document.xpath("//script | //link | //form | //*[@src]")
    assert not re.search(r"url\(|@import", content)
    assert all(each.startswith("http://testserver/tasks/") for each in document.xpath("//@href"))
    for words in ("not fetched", "text matches -screen", "not YouTube's", "Delete or refresh by"):
        assert words in text_of(content, "report")
