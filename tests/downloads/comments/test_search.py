"""The query language and the filters, through a page."""

import html
import random
import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from downloads.comments.selection import ORDERINGS, Selection
from downloads.models import Comment, DownloadTask
from downloads.models.conditions import Conditions, Filters
from downloads.models.excerpt import so_far
from downloads.search import blocks
from tests.helpers import about_of, add_video, exported, ids_of, run_one_slice

from .pages import UPLOADER, comment, export_these, shown, stored_task, visit

TEXTS = {
    "straight": "it's a red fox",
    "curly": "It’s a fox, RED",
    "dog": "red dog ✌️",
    "hand": "✌ -10/10 or worse",
    "chinese": "参\u200b加了\n抽奖",
    "empty": "",
}
QUERIES = {
    "it's": {"straight", "curly"},
    "it’s": {"straight", "curly"},
    "✌️": {"dog", "hand"},
    "fox red": {"straight", "curly"},
    '"red fox"': {"straight"},
    "“red fox”": {"straight"},
    'fox -"red fox"': {"curly"},
    "red -fox": {"dog"},
    "-red": {"hand", "chinese", "empty"},
    'red dog OR "fox,"': {"dog", "curly"},
    "dog OR worse OR 参加": {"dog", "hand", "chinese"},
    "dog OR -red": {"dog", "hand", "chinese", "empty"},
    "or": {"hand"},
    '"OR"': {"hand"},
    '"-10"': {"hand"},
    "-": {"hand"},
    "抽奖　参加": {"chinese"},
    "抽奖 －参加": set(),
    '"了 抽"': {"chinese"},
    "foxit": set(),
}


def test_queries(client, owner):
    task = stored_task(owner, *(comment(id, text) for id, text in TEXTS.items()))
    assert {q: set(shown(visit(client, task, q=q))) for q in QUERIES} == QUERIES


@pytest.mark.parametrize(
    ("query", "hint"),
    [
        ('"red fox', "quotation mark is not closed"),
        ("OR fox", "lacks a word"),
        ("fox NOT", "lacks a word"),
        ("(a AND) b", "lacks a word"),
        ("a OR OR b", "lacks a word"),
        ("，", "nothing in it"),
        ('fox ""', "nothing in it"),
        ("\u200b", "nothing in it"),
        ("x" * 201, "200 characters and 20 words"),
        ("*" * 601, "200 characters and 20 words"),
        ("x " * 21, "200 characters and 20 words"),
    ],
)
def test_a_query_that_cannot_be_read_gets_a_hint(client, owner, query, hint):
    page = visit(client, stored_task(owner, comment("a", "red fox")), q=query)
    assert (shown(page), hint in page) == ([], True)


def test_matches_are_highlighted_as_text(client, owner):
    task = stored_task(owner, comment("a", "<b>Bold</b> & don’t mark"))
    page = visit(client, task, q='<b> don\'t -absent "& d*"')
    text = "<mark>&lt;b&gt;</mark>Bold&lt;/b&gt; <mark>&amp; don’t</mark> mark"
    assert f'dir="auto">{text}</p>' in page


@pytest.mark.parametrize("name", ["search", "exact_spelling"])
def test_a_deleted_parameter_is_refused_by_name(client, owner, name):
    task = stored_task(owner, comment("a", "red fox"))
    page = visit(client, task, **{name: "fox"})
    assert (shown(page), f"The parameter “{name}” no longer exists" in page) == ([], True)
    client.post(f"{task.get_absolute_url()}export/", {name: "fox", "format": "csv"})
    assert list(DownloadTask.objects.all()) == [task]


def test_an_author_is_found_in_either_script(client, owner):
    names = ["@張偉", "@张伟", "@张伟明", "@李明"]
    task = stored_task(owner, *(comment(str(n), author=each) for n, each in enumerate(names)))
    assert set(shown(visit(client, task, author="張偉"))) == {"0", "1", "2"}
    assert set(shown(visit(client, task, author='"张伟"'))) == {"0", "1"}


def test_with_pseudonyms_a_search_reads_what_the_page_shows(client, owner):
    task = stored_task(
        owner,
        comment("own", "電池 eth", author="@張小明"),
        comment("mention", "@張小明 something"),
        comment("hexadecimal", "@alice77 thanks"),
        pseudonyms_of=owner.pk,
    )
    [pseudonym] = set(re.findall(r"(anon-\w+) something", visit(client, task)))
    counts = {
        "电池": 1,
        '"eth"': 1,
        "a\u05b0lice77": 0,
        "张小明": 0,
        "張小明": 0,
        f'"{pseudonym} some*"': 1,
    }
    assert {q: len(shown(visit(client, task, q=q))) for q in counts} == counts


def test_unanswered_threads_and_questions(client, owner):
    task = stored_task(
        owner,
        comment("open", "how?"),
        [comment("by-others", "why?"), comment("asks-too", "yes, why?")],
        [comment("answered", "when?"), comment("answer", "soon", channel=UPLOADER)],
        comment("own", "any wishes?", channel=UPLOADER),
        comment("remark", "nice"),
    )

    def found(**filters):
        return set(shown(visit(client, task, **filters)))

    assert found(unanswered="on") == {"open", "by-others", "remark"}
    assert found(questions="on") == {"open", "by-others", "asks-too", "answered", "own"}
    page = visit(client, task, questions="on", unanswered="on", sort="oldest")
    assert shown(page) == ids_of(export_these(client, page)) == ["open", "by-others"]
    assert "answers-warning" not in page


def test_without_replies_it_warns_that_answers_may_be_hidden(api, client, owner):
    task = exported(owner, add_video(api), replies=False)
    assert "answers-warning" in visit(client, task, unanswered="on")
    client.post(f"{task.get_absolute_url()}export/", {"unanswered": "on", "format": "xlsx"})
    assert "may have answered" in about_of(run_one_slice())["Warning"]


def test_a_name_without_a_channel_links_to_that_name_alone(client, owner):
    names = ["ann", "anna"]
    task = stored_task(owner, *(comment(each, author=each, channel="") for each in names))
    [address] = re.findall(r'href="([^"#]+)#entry-\d+"><bdi>ann<', visit(client, task))
    assert shown(visit(client, html.unescape(address))) == ["ann"]


START = datetime(2024, 3, 9, tzinfo=UTC)
WORDS = ["a", "ab", "b", "猫", "猫狗", "c?"]


def random_threads(dice, name):
    def made_up(id):
        text, at = " ".join(dice.sample(WORDS, dice.randrange(4))), dice.randrange(6)
        author = dice.choice(["@ann", "@anna", "@bo"])
        channel = dice.choice([None, None, UPLOADER])
        return comment(id, text, f"2024-03-09T00:0{at}", author, channel, dice.randrange(3))

    return [[made_up(f"{name}{t}.{r}") for r in range(dice.randint(1, 3))] for t in range(12)]


def random_conditions(dice):
    def perhaps(*values):
        return dice.choice(values) if dice.random() < 0.25 else None

    minute = START + timedelta(minutes=dice.randrange(6))
    filters = {
        "query": perhaps("a", '"a"', "ab 貓", "b OR 狗", "-a", '-(猫 "b")', "猫 -狗"),
        "author": perhaps("ann", "b"),
        **{name: perhaps(minute) for name in ("start", "until")},
        "least_likes": perhaps(1, 2),
        **{name: perhaps(True) for name in ("top_level_only", "without_uploader", "questions")},
        **{name: perhaps(True) for name in ("unanswered", "one_per_author")},
    }
    return Conditions(
        order=dice.choice(["time", "oldest", "likes"]),
        newest=perhaps(1, 5),
        since=perhaps(minute),
        replies=not perhaps(True),
        filters=Filters(**{name: value for name, value in filters.items() if value}),
    )


def by_the_book(rows, conditions):
    """What the docs say, a comment at a time."""
    wanted, by_time = conditions.filters, sorted(rows, key=lambda c: (c.published_at, c.pk))
    threads = set()
    for snapshot in {c.snapshot_id for c in rows}:
        own = [c for c in by_time[::-1] if c.snapshot_id == snapshot and not c.parent_id]
        since = conditions.since or START
        threads |= {c.comment_id for c in own[: conditions.newest] if c.published_at >= since}
    answered = {c.parent_id or c.comment_id for c in rows if c.by_uploader}
    found = [
        c
        for c in by_time
        if (c.comment_id in threads or (conditions.replies and c.parent_id in threads))
        and wanted.text_query.matches(c.text)
        and wanted.author in c.author
        and (wanted.start or START) <= c.published_at <= (wanted.until or c.published_at)
        and c.likes >= (wanted.least_likes or 0)
        and not (c.parent_id and (wanted.top_level_only or wanted.unanswered or not wanted))
        and not (wanted.without_uploader and c.by_uploader)
        and not (wanted.questions and "?" not in c.text)
        and not (wanted.unanswered and c.comment_id in answered)
    ]
    if wanted.one_per_author:
        found = {c.author_channel_id: c for c in found[::-1]}.values()
    ordering = ORDERINGS[conditions.order]
    names = [name.lstrip("-") for name in ordering]
    descends = ordering[0].startswith("-")
    return sorted(found, key=lambda c: [getattr(c, name) for name in names], reverse=descends)


@pytest.mark.parametrize("videos", [1, 3])
def test_any_filters_page_through_what_the_docs_say(owner, monkeypatch, videos):
    monkeypatch.setattr(blocks, "ROWS_PER_BLOCK", 5)
    dice = random.Random(videos)
    tasks = [stored_task(owner, *random_threads(dice, n), video_id=n) for n in "xyz"[:videos]]
    rows, sizes = list(Comment.objects.all()), set()
    for _ in range(60):
        conditions = random_conditions(dice)
        excerpts = so_far(tasks, conditions.scope)
        pager, found, key = Selection(excerpts, conditions).pager(), [], None
        while page := pager.after(key, 4):
            found += page
            key = pager.key_of(page[-1])
        assert found == by_the_book(rows, conditions), conditions
        assert pager.reversed().after(key, 4) == found[-2::-1][:4] or not found
        everything = Selection(excerpts, replace(conditions, filters=Filters()))
        assert everything.count() == len(everything.matches)
        sizes.add(len(found))
    assert len(sizes) > 5
