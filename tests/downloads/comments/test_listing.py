import re
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from downloads.models import DownloadTask, Snapshot, Status
from social.models import Audience, Share
from tests.helpers import add_video, exported, ids_of, submit

from .pages import all_shown, comment, links, shown, stored_task, visit, walk

HTMX = {"HX-Request": "true"}


def thread(id, replies):
    return [comment(id), *(comment(f"{id}.{number}") for number in range(replies))]


def side_addresses(task):
    first = task.snapshot.comments.earliest("pk")
    return [
        reverse("download-comments", args=[task.key]),
        reverse("download-summary", args=[task.key]),
        reverse("download-replies", args=[task.key, first.pk]),
    ]


@pytest.mark.slow
@pytest.mark.parametrize("filters", [{}, {"q": "text"}])
@pytest.mark.parametrize("sort", ["time", "oldest", "likes"])
def test_paging_both_ways_through_ties(client, owner, short_pages, sort, filters):
    comments = [comment(f"c{n:02}", at=f"2024-03-0{1 + n % 3}", likes=n % 2) for n in range(18)]
    task = stored_task(owner, *comments)
    comments.sort(key=lambda each: (sort == "likes" and each.likes, each.published_at, each.id))
    wanted = [each.id for each in (comments if sort == "oldest" else comments[::-1])]

    pages = list(walk(client, visit(client, task, sort=sort, **filters)))
    assert [id for page in pages for id in shown(page)] == wanted
    assert list(map(shown, walk(client, pages[-1], "prev"))) == list(map(shown, pages[::-1]))
    assert all(("18 comments match" if filters else "18 threads") in page for page in pages)


def test_a_ranked_task_keeps_the_ranking(api, client, owner, short_pages):
    task = exported(owner, add_video(api, replies=lambda index: 0), order="relevance")
    assert all_shown(client, task) == ids_of(task)


def test_a_few_replies_are_shown_and_the_rest_can_be_reached(client, owner):
    task = stored_task(owner, thread("b", 3), thread("a", 110))
    page = visit(client, task)
    assert shown(page) == ["a", "a.0", "a.1", "a.2", "b", "b.0", "b.1", "b.2"]
    assert all_shown(client, task)[8:] == [f"a.{number}" for number in range(3, 110)]

    [more] = links(page, 'id="more-')
    fragment = client.get(more, headers=HTMX).text
    assert shown(fragment) == [f"a.{number}" for number in range(3, 53)]
    assert links(fragment, 'id="more-') == [more.replace("a.2", "a.52")]


def test_threads_outside_the_task_cannot_be_opened(client, owner):
    other = stored_task(owner, thread("x", 1)).snapshot.comments.get(comment_id="x")
    task = stored_task(owner, thread("old", 1), thread("new", 1), newest=1)
    for pk in [other.pk, task.snapshot.comments.get(comment_id="old").pk, 10**30]:
        assert client.get(reverse("download-replies", args=[task.key, pk])).status_code == 404


def test_text_stays_text(client, owner):
    task = stored_task(owner, comment("a", "<b>1</b>\n{{ 2 }}", author='"><i>', likes=1))
    for page in visit(client, task), visit(client, reverse("download-summary", args=[task.key])):
        assert 'dir="auto">&lt;b&gt;1&lt;/b&gt;\n{{ 2 }}</' in page
        assert "<i>" not in page
    assert "<i>" not in visit(client, task, q='"><i>')


@pytest.mark.parametrize("sort", ["time", "oldest", "likes"])
def test_more_comments_take_no_more_queries_and_none_counts_or_skips(client, owner, sort):
    def comment_queries(threads):
        task = stored_task(owner, *(thread(f"t{n}", 5) for n in range(threads)))
        with CaptureQueriesContext(connection) as queries:
            visit(client, task, sort=sort)
        return [each["sql"] for each in queries if "downloads_comment" in each["sql"]]

    few, many = comment_queries(1), comment_queries(60)
    assert len(few) == len(many) == 3
    *listed, by_key = many
    assert all("LIMIT" in sql and "COUNT(" not in sql and "OFFSET" not in sql for sql in listed)
    assert re.search(r"WHERE \S+id\W IN \([\d, ]+\)$", by_key)


def test_only_those_who_may_open_a_task_may_browse_and_export(api, owner, outsider, signed_in):
    task, client = exported(owner, add_video(api)), signed_in(outsider)

    def statuses():
        pages = [task.get_absolute_url(), *side_addresses(task)]
        export = client.post(reverse("download-export", args=[task.key]), {"format": "csv"})
        return [client.get(address).status_code for address in pages] + [export.status_code]

    assert statuses() == [404] * 5
    Share.objects.create(task=task, audience=Audience.EVERYONE)
    assert statuses() == [200] * 4 + [302]
    assert DownloadTask.objects.get(user=outsider).stored_only


def test_nothing_is_shown_past_the_expiry_date(client, owner):
    task = stored_task(owner, thread("a", 1))
    visit(client, reverse("download-summary", args=[task.key]))
    Snapshot.objects.update(started_at=task.snapshot.started_at - timedelta(days=30))
    for address in [task.get_absolute_url(), *side_addresses(task)]:
        page = client.get(address, follow=True).text
        assert (shown(page), "These comments have expired" in page) == ([], True)


def test_empty_states(api, client, owner):
    assert "No comments were found" in visit(client, exported(owner, add_video(api, 0)))
    task = submit(owner, add_video(api, id="testVideo02"))
    assert "They will appear here" in visit(client, task)
    DownloadTask.objects.update(status=Status.CANCEL)
    assert "stopped before any comments arrived" in visit(client, task)
    DownloadTask.objects.update(status=Status.EXPIRED, snapshot=None, task_conditions=None)
    assert "These comments have expired" in visit(client, task)


def test_each_comment_links_to_itself_on_youtube(client, owner):
    task = stored_task(owner, [comment("Ugx-1"), comment("Ugx-1.9a&b")])
    assert links(visit(client, task), 'class="original"') == [
        "https://www.youtube.com/watch?v=testVideo01&lc=Ugx-1",
        "https://www.youtube.com/watch?v=testVideo01&lc=Ugx-1.9a%26b",
    ]
