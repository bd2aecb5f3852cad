"""Which rows the list of downloads has, what they are called, and what they have spent."""

import html
import re

import pytest
from django.contrib.auth.models import Permission
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from downloads import queue
from downloads.demo.standin import ChangingVideo
from downloads.links import Kind, Link
from downloads.models import DownloadTask, ListTitle, Status, Video
from downloads.models.conditions import Conditions
from tests.downloads.console.pages import BATCHES, TASKS, act, listed, row, staff_who_may
from tests.downloads.refreshing.steps import CHANNEL, add_channel, checked, watching
from tests.helpers import add_video, exported, reloaded, submit_links, submit_video, work_off

WATCHES = "/admin/downloads/watch/"


@pytest.fixture
def single(owner):
    return submit_video(owner, "singleVideo", Conditions())


@pytest.fixture
def batch(owner):
    return submit_links(owner, [Link(Kind.VIDEO, f"batchVideo{n}") for n in (1, 2)], Conditions())


def test_it_has_what_people_asked_for_and_the_rest_on_request(console, owner, single, batch):
    check = queue.add_watch(owner, [CHANNEL]).watch.task
    tasks = {each.pk for each in batch.tasks.all()}
    assert listed(console) == listed(console, q="owner") == [batch.pk, single.pk]
    assert f'href="{TASKS}?batch={batch.pk}">0 of 2 tasks<' in console.get(TASKS).text
    assert set(listed(console, batch=batch.pk)) == tasks
    assert set(listed(console, kind="task", q="owner")) == {single.pk, *tasks}
    assert set(listed(console, kind="all")) == {check.pk, batch.pk, single.pk, *tasks}
    assert listed(console, q=check.get_absolute_url()) == [check.pk]
    assert listed(console, q=max(tasks)) == [max(tasks)]


def test_a_batch_is_shown_and_found_by_its_names(console, single, batch):
    title = ListTitle.objects.create(text="Piano lessons", read_at=timezone.now())
    DownloadTask.objects.filter(pk=batch.pk).update(title=title)
    Video.objects.filter(youtube_id="batchVideo1").update(title="Scales")
    assert f"Piano lessons batch {batch.pk}" in row(console, batch)
    assert listed(console, q="piano") == [batch.pk]
    assert listed(console, q="scales") == [batch.tasks_in_order()[0].pk]
    DownloadTask.objects.filter(pk=batch.pk).update(label="Thesis")
    assert listed(console, q="thesis") == [batch.pk]


def test_the_address_of_batches_takes_their_public_numbers(console, single, batch):
    DownloadTask.objects.filter(pk=batch.pk).update(former_number=single.pk)
    assert listed(console, BATCHES) == listed(console, BATCHES, q=single.pk) == [batch.pk]
    assert len(listed(console, batch=single.pk)) == 2
    console.post(BATCHES, {"action": "cancel", "_selected_action": batch.pk})
    assert reloaded(batch).status == Status.WAITING
    console.post(BATCHES, {"action": "cancel", "_selected_action": single.pk})
    assert (reloaded(single).status, reloaded(batch).status) == (Status.WAITING, Status.CANCEL)
    button = html.unescape(
        re.search(r'value="0" formaction="([^"]+)"', console.get(BATCHES).text)[1]
    )
    assert "Retried: 1 row." in act(console, "retry", [batch], button, index=0).text


def test_the_home_shows_the_queue_only_to_staff_who_may_see_it(console, signed_in):
    assert "Pause the queue" in console.get("/admin/").text
    assert 'id="console"' not in signed_in(staff_who_may("view_watch")).get("/admin/").text


def test_permissions_are_named_as_the_admin_names_things(site):
    names = dict(Permission.objects.values_list("codename", "name"))
    assert names["view_downloadtask"] == "Can view download"
    assert names["change_failure"] == "Can change failed job"
    assert names["view_logentry"] == "Can view staff action"


def units_in(page, column):
    return [int(each) for each in re.findall(rf'<td class="field-{column}">(\d+)<', page.text)]


@pytest.mark.usefixtures("morning")
@pytest.mark.parametrize("permission", ["view_downloadtask", "change_downloadtask"])
def test_a_persons_figure_leads_to_what_it_went_on(api, owner, signed_in, travel, permission):
    exported(owner, add_video(api, id="yesterday01"))
    travel(days=1)
    before = api.count()
    dear = exported(owner, add_video(api, 450))
    add_channel(api, 1)
    batch = submit_links(owner, [CHANNEL], Conditions())
    work_off()
    api.add(video := ChangingVideo("watchedOne1", 3))
    watch = watching(owner, Link(Kind.VIDEO, video.id))
    staff = signed_in(staff_who_may(permission))
    address = html.unescape(re.search(r'class="spender" href="([^"]+)"', staff.get(TASKS).text)[1])
    today = units_in(staff.get(address), "today")
    assert (sum(today), today) == (api.count() - before, sorted(today, reverse=True))
    assert listed(staff, address)[0] == dear.pk
    assert set(listed(staff, address)) == {dear.pk, batch.pk, watch.task_id}


@pytest.mark.usefixtures("morning")
def test_today_begins_again_and_the_total_goes_on(api, owner, staff, signed_in, travel):
    add_channel(api, 1)
    watch, first_day = watching(owner), api.count()
    travel(days=1)
    console = signed_in(staff)
    assert units_in(console.get(WATCHES), "units_today") == [0]
    watch = checked(watch)
    page = console.get(WATCHES, {"o": "-6"})
    assert units_in(page, "units_today") == [api.count() - first_day] == [watch.last_units]
    assert units_in(page, "units") == [api.count()]


def test_billing_a_download_is_one_more_statement(owner, batch):
    def statements(*task):
        with queue.locked() as state, CaptureQueriesContext(connection) as made:
            queue.record_units(owner.pk, 3, state.now, *task)
        return len(made)

    assert statements() + 1 == statements(batch.tasks.first())
    assert reloaded(batch).units == 3
