"""Filters judge a removed comment as it stood in the earlier copy."""

import re

import pytest

from downloads import queue
from downloads.demo.standin import ChangingVideo
from downloads.links import Kind, Link
from downloads.models.conditions import Conditions, Filters
from social import services
from social.models import Audience
from tests.downloads.api.conftest import Script
from tests.downloads.comments.pages import export_these, visit
from tests.helpers import about_of, reloaded, submit_links, work_off

from .steps import changes_in, file_of, thread_id

WARNING = 'id="removals-warning"'


@pytest.fixture(params=[1, 2], ids=["task", "batch"])
def videos(api, request):
    videos = [
        ChangingVideo(f"video{n:06}", 6, texts=["cats", "dogs"], replies=lambda _: 0)
        for n in range(request.param)
    ]
    for each in videos:
        api.add(each)
    return videos


@pytest.fixture
def first(owner, videos):
    links = [Link(Kind.VIDEO, each.id) for each in videos]
    work = submit_links(owner, links, Conditions(filters=Filters(query="cats")))
    work_off()
    return reloaded(work)


@pytest.fixture
def second(first, videos):
    """One comment about cats has gone, and two about dogs."""
    for index in (0, 1, 3):
        videos[-1].remove(thread_id(videos[-1], index))
    work = queue.refresh(first).download
    work_off()
    return reloaded(work)


def removed(client, work, **params):
    page = visit(client, work, changes="any", **params)
    return re.search(r'id="only-removed".*?<strong>(\w+)<', page)[1], WARNING in page


def test_those_that_passed_are_counted_listed_and_exported(second, videos, owner, signed_in):
    client, gone = signed_in(owner), thread_id(videos[-1], 0)
    assert second.row_count == 3 * len(videos) - 1  # Its own file has no changes.
    counts = [removed(client, second, q=word) for word in ("cats", "dogs", "birds")]
    assert counts == [("1", False), ("2", False), ("0", False)]
    page = visit(client, second, q="cats", changes="removed")
    assert re.findall(r'data-removed="([^"]+)"', page) == [gone]
    assert changes_in(export_these(client, page)) == {gone: "removed"}


def test_without_the_earlier_copy_they_are_unknown(first, second, owner, signed_in):
    client = signed_in(owner)
    queue.delete(first)
    assert removed(client, second, q="cats") == ("unknown", True)
    assert removed(client, second) == ("3", False)
    changes = Conditions(filters=Filters(query="cats", changes="any"))
    made = queue.submit_file(owner, second, changes)
    work_off()
    assert about_of(made)["Removed"] == "unknown"
    assert "Not all removals are known" in about_of(made)["Warning"]


def test_nobody_else_can_search_the_earlier_copy(second, staff, signed_in):
    client, whole = signed_in(staff), file_of(second)
    assert removed(client, second) == ("1", False)
    assert {removed(client, whole, q=word) for word in ("cats", "birds")} == {("unknown", True)}


def test_a_script_cannot_search_the_earlier_copy_of_a_share(second, owner, friend):
    services.share(whole := file_of(second), Audience.EVERYONE)

    def answer(user, word):
        address = f"/downloads/{whole.key}/comments"
        found = Script(user).get(address, changes="removed", q=word)
        return found["count"], len(found["warnings"])

    assert [answer(owner, word) for word in ("dogs", "birds")] == [(2, 0), (0, 0)]
    assert [answer(friend, word) for word in ("dogs", "birds")] == [(0, 1), (0, 1)]
