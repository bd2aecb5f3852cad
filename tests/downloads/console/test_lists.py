"""Filters, search, and the rows that a refresh brings."""

import html
import re

import pytest
from django.contrib import admin
from django.db import connection
from django.db.models import DateTimeField
from django.test.utils import CaptureQueriesContext

from downloads import queue
from downloads.links import Kind, Link
from downloads.models import Video
from downloads.models.conditions import Conditions
from tests.downloads.console.pages import BATCHES, LOG, REFRESH, TASKS, listed
from tests.helpers import submit_links, submit_video

PLAYLIST = "PLx0sYbCqOb8TBPRdmBHs5Iftvv9TPboYG"


@pytest.fixture
def single(owner):
    return submit_video(owner, "dQw4w9WgXcQ", Conditions())


@pytest.fixture
def batch(friend, single):
    links = [Link(Kind.HANDLE, "Some频道"), Link(Kind.PLAYLIST, PLAYLIST)]
    batch = submit_links(friend, links, Conditions())
    with queue.locked() as state:
        video = Video.objects.create(youtube_id="jNQXAC9IVRw", title=f"Top {single.pk} of 987654")
        queue.add_videos(batch, [video.youtube_id], state.now)
    return batch


def test_filters_by_person_and_batch(console, single, batch):
    its_task = [batch.tasks.get().pk]
    assert listed(console, person="owner") == listed(console, person=" OWNER ") == [single.pk]
    assert listed(console, batch=batch.pk) == its_task
    assert listed(console, person="friend", kind="task") == its_task
    assert listed(console, person="friend") == [batch.pk]
    assert listed(console, person="nobody") == listed(console, batch=batch.pk + 1) == []
    assert listed(console, person="", batch="") == [batch.pk, single.pk]
    assert listed(console, BATCHES, person="friend") == [batch.pk]
    assert listed(console, BATCHES, person="owner") == []


def test_a_number_finds_its_row_and_otherwise_is_a_word(console, single, batch):
    assert listed(console, q=single.pk) == listed(console, q=f"#{single.pk}") == [single.pk]
    assert listed(console, q=f"https://example.org/tasks/{single.pk}/?sort=likes") == [single.pk]
    assert listed(console, q=f"/batches/{single.pk}/") == []
    assert listed(console, q="987654") == [batch.tasks.get().pk]
    assert batch.tasks.get().pk in listed(console, q=f'"{single.pk}"')
    assert listed(console, BATCHES, q=batch.pk) == [batch.pk]


@pytest.mark.parametrize(
    "link",
    [
        "https://youtu.be/jNQXAC9IVRw?si=abc",
        "youtube.com/shorts/jNQXAC9IVRw",
        "https://www.youtube.com/@some频道/videos",
        f"https://www.youtube.com/playlist?list={PLAYLIST}",
    ],
)
def test_a_pasted_link_finds_tasks_and_batches(console, owner, batch, link):
    submit_links(owner, [Link(Kind.HANDLE, "Some频道2")], Conditions())
    assert listed(console, q=link) == [batch.tasks.get().pk, batch.pk]
    assert listed(console, BATCHES, q=link) == [batch.pk]


HUGE = "9" * 30
ODD_QUERIES = f"""
    DATE__year=9999  DATE__year=1  DATE__year=0  DATE__year=-1  DATE__year={HUGE}  DATE__year=
    DATE__year=9999&DATE__month=12  DATE__year=9999&DATE__month=12&DATE__day=31
    DATE__year=9999&DATE__month=12&DATE__day=30  DATE__year=1&DATE__month=1&DATE__day=1
    DATE__year=2024&DATE__month={HUGE}  DATE__year=2024&DATE__day=0  DATE__month={HUGE}
    DATE__day=x  DATE__gte=9999-12-31T23:59-12:00  DATE__lt=0001-01-01T00:00%2B14:00
    DATE__year__gte=99999  DATE__date=9999-12-31  id={HUGE}  id__in={HUGE},1  id__range=1
    id__range=1,2,3  id__regex=(  batch={HUGE}  batch=x  person=%00  p={HUGE}  p=-1  o={HUGE}
    q={HUGE}  q=%00  q={"a+" * 1500}  q={"a+" * 500}  _keep={HUGE},x  _only={HUGE},x
    kind=x  spent_on=x
""".split()


@pytest.mark.slow
@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "Pacific/Pago_Pago"])
@pytest.mark.parametrize(
    ("url", "date"),
    [
        (TASKS, "task_create_time"),
        (BATCHES, "task_create_time"),
        (LOG, "action_time"),
        ("/admin/axes/accessattempt/", "attempt_time"),
    ],
)
def test_no_address_breaks_a_list(console, batch, zone, url, date):
    console.post("/time-zone/", {"time_zone": zone})
    console.post(f"{TASKS}pause/")
    console.raise_request_exception = False
    pages = {q: console.get(f"{url}?{q.replace('DATE', date)}", follow=True) for q in ODD_QUERIES}
    assert [query[:60] for query, page in pages.items() if page.status_code != 200] == []
    assert "is not valid, so it was left out" in pages["DATE__year=0"].text


def test_no_selection_breaks_an_action(console, single):
    fields = {"action": "cancel", "_selected_action": [HUGE, "x", single.pk]}
    assert "Cancelled: 1 row." in console.post(TASKS, fields, follow=True).text


def test_a_refresh_keeps_a_ticked_row_that_has_left_the_filter(console, single, batch):
    queue.cancel(single)
    waiting = {"status__exact": "WAITING", "headers": REFRESH}
    assert listed(console, **waiting) == [batch.pk]
    assert listed(console, **waiting, _keep=single.pk) == [batch.pk, single.pk]


def test_a_refresh_does_not_search_again(console, single, batch):
    page = console.get(TASKS, {"q": "own"})
    address = html.unescape(re.search(r'hx-get="([^"]+)"', page.text)[1])
    queue.cancel(single)
    with CaptureQueriesContext(connection) as made:
        refreshed = console.get(TASKS + address, headers=REFRESH).text
    assert re.findall(r'data-status="(\w+)"', refreshed) == ["CANCEL"]
    assert '/change/?_changelist_filters=q%3Down"' in refreshed
    assert "LIKE" not in str(made.captured_queries)


def test_a_refresh_leaves_messages_for_the_next_page(console):
    console.post(f"{TASKS}pause/")
    console.get(TASKS, headers=REFRESH)
    assert "Paused the queue." in console.get(TASKS).text


def test_a_page_that_has_emptied_shows_the_last_one(console, owner):
    links = [Link(Kind.VIDEO, f"video{number:06}") for number in range(50)]
    first = submit_video(owner, "dQw4w9WgXcQ", Conditions())
    submit_links(owner, links, Conditions())
    assert listed(console, kind="task", p=3, headers=REFRESH) == [first.pk]


def test_every_list_of_the_admin_survives_a_date_or_number_out_of_range(console):
    for model in admin.site._registry:
        path = f"/admin/{model._meta.app_label}/{model._meta.model_name}/"
        times = [each.name for each in model._meta.fields if isinstance(each, DateTimeField)]
        for query in [
            f"pk__in={HUGE},1",
            *(f"{name}__lt=9999-12-31T23:59-12:00" for name in times),
        ]:
            assert console.get(f"{path}?{query}", follow=True).status_code == 200, (path, query)
