"""A share opens its selection and no more, by any route."""

from dataclasses import replace

import pytest
from django.urls import resolve

from downloads import queue
from downloads.models import Comment, DownloadTask
from downloads.models.conditions import Filters
from social import services
from tests.downloads.comments.pages import (
    all_shown,
    charted,
    comment,
    export_these,
    links,
    shown,
    stored_task,
    visit,
)
from tests.helpers import ids_of, reloaded, work_off

SHARED = ["a", "a1", "b1"]


@pytest.fixture
def shared(api, owner):
    hidden = {"text": "SECRET", "author": "@SECRET", "likes": 9}
    whole = stored_task(
        owner,
        [comment("a", "prize"), comment("a1", "prize too"), comment("a2", **hidden)],
        [comment("b", **hidden), comment("b1", "prize")],
        format="jsonl",
    )
    task = queue.submit_file(
        owner, whole, replace(whole.conditions, filters=Filters(query="prize"))
    )
    work_off()
    services.share(task, "EVERYONE")
    return reloaded(task)


@pytest.fixture
def viewer(outsider, signed_in):
    return signed_in(outsider)


@pytest.mark.parametrize(
    ("params", "expected"),
    [
        ({}, SHARED),
        ({"sort": "likes"}, SHARED),
        ({"q": ""}, SHARED),
        ({"up_to": 10**12, "sort": "time"}, SHARED),
        ({"q": "too"}, ["a1"]),
        ({"least_likes": 1}, []),
    ],
    ids=str,
)
def test_its_page_chart_and_files_can_only_narrow_it(shared, viewer, params, expected):
    page = visit(viewer, shared, **params)
    assert (sorted(shown(page)), charted(viewer, page)) == (expected, len(expected))
    assert "SECRET" not in page + visit(viewer, f"/tasks/{shared.pk}/summary/", **params)
    assert "SECRET" not in visit(viewer, f"/tasks/{shared.pk}/comments/", **params)
    assert sorted(ids_of(export_these(viewer, page))) == expected
    assert not links(page, 'id="source"')


def test_its_threads_have_only_the_shared_replies(shared, viewer):
    ids = dict(Comment.objects.values_list("comment_id", "pk"))
    assert shown(visit(viewer, f"/tasks/{shared.pk}/threads/{ids['a']}/")) == ["a", "a1"]
    assert viewer.get(f"/tasks/{shared.pk}/threads/{ids['b']}/").status_code == 404


def test_a_copy_of_it_opens_no_more_than_it_does(shared, viewer):
    address = viewer.post(f"/tasks/{shared.pk}/export/", {"format": "jsonl", "sort": "time"}).url
    work_off()
    copy = DownloadTask.objects.get(pk=resolve(address).kwargs["key"].number)
    assert copy != shared
    assert sorted(ids_of(copy)) == sorted(all_shown(viewer, copy, sort="time")) == SHARED
    assert "text matches prize" in visit(viewer, copy)


@pytest.mark.parametrize(
    ("spoiled", "expected"), [({"format": "gone"}, SHARED), ({"order": 1}, [])]
)
def test_conditions_that_have_become_invalid_open_no_more(shared, viewer, spoiled, expected):
    DownloadTask.objects.filter(pk=shared.pk).update(
        task_conditions=shared.task_conditions | spoiled
    )
    assert sorted(all_shown(viewer, shared, sort="time")) == expected


def test_its_owner_can_still_lift_the_filters(shared, owner, signed_in):
    assert len(all_shown(signed_in(owner), shared, sort="time")) == 5


def test_staff_cannot(shared, staff, signed_in):
    assert sorted(all_shown(signed_in(staff), shared, sort="time")) == SHARED
