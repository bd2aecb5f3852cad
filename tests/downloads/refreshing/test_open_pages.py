"""A watch's page that stays open while a check replaces its copies."""

import pytest

from downloads import queue
from downloads.demo.standin import ChangingVideo
from downloads.housekeeping.expiry import expire_tasks
from downloads.links import Kind, Link
from downloads.models.conditions import Conditions
from tests.downloads.comments.pages import (
    confirm_export,
    export_from,
    export_these,
    links,
    press_export,
    shown,
    visit,
)
from tests.downloads.refreshing.steps import checked, thread_id, watching
from tests.helpers import all_batches, ids_of, reloaded, run_one_slice, work_off

LINK = Link(Kind.VIDEO, "testVideo01")
with_and_without_pseudonyms = pytest.mark.parametrize("pseudonyms", [False, True])


@pytest.fixture
def video(api):
    api.add(video := ChangingVideo(LINK.value, 130, replies=lambda index: 60 * (index == 1)))
    return video


def overtake(watch, video):
    video.post("a zebra")
    checked(watch)
    expire_tasks()


def test_export_these_says_that_a_check_has_changed_the_rows(owner, video, signed_in):
    watch, client = watching(owner, LINK), signed_in(owner)
    overtake(watch, video)
    offer = press_export(client, visit(client, watch, q="zebra"))
    overtake(watch, video)

    answer = confirm_export(client, offer, follow=True).text

    assert ("no file was made" in answer, all_batches().count()) == (True, 1)
    assert len(shown(answer)) == 2
    assert ids_of(export_these(client, answer)) == shown(answer)


def test_a_check_that_found_nothing_leaves_its_export_alone(owner, video, signed_in):
    watch, client = watching(owner, LINK), signed_in(owner)
    overtake(watch, video)
    page = visit(client, watch, q="zebra")
    offer = press_export(client, page)
    checked(watch)
    assert ids_of(export_from(client, offer)) == shown(page)


def test_an_export_during_the_first_check_has_the_rows_of_its_page(
    owner, video, signed_in, settings
):
    settings.QUEUE_SLICE_SECONDS = 0
    watch, client = queue.add_watch(owner, [LINK]).watch, signed_in(owner)
    while not (task := run_one_slice()).rows_fetched:
        pass
    offer, stored = press_export(client, visit(client, watch)), reloaded(task.snapshot).row_count
    work_off()
    assert export_from(client, offer).row_count == stored < video.comment_count


@with_and_without_pseudonyms
def test_its_links_lead_where_they_led(owner, video, signed_in, pseudonyms):
    watch = watching(owner, LINK, like=Conditions(pseudonyms_of=owner.pk if pseudonyms else None))
    video.reply(thread_id(video, 1), "a horse"), video.edit(thread_id(video, 1), "a mule")
    checked(watch)
    page = visit(client := signed_in(owner), watch, sort="time")
    [more] = links(page, 'id="more-')
    addresses = [
        more,
        *links(page, 'rel="next"'),
        *links(visit(client, more), 'rel="next"'),
        *links(visit(client, watch, q="a horse"), 'id="thread-of-'),
        *links(visit(client, watch, q="a mule"), "/threads/"),
    ]
    before = [shown(visit(client, each)) for each in addresses]

    overtake(watch, video)

    assert [shown(visit(client, each)) for each in addresses] == before
    assert len(addresses) == 5
    assert (thread_id(video, 1) in "".join(addresses)) != pseudonyms


@pytest.mark.parametrize("headers", [{}, {"HX-Request": "true"}], ids=["page", "fragment"])
def test_a_thread_that_was_removed_meanwhile_says_so(owner, video, signed_in, headers):
    watch, client = watching(owner, LINK), signed_in(owner)
    [more] = links(visit(client, watch), 'id="more-')
    video.remove(thread_id(video, 1))
    overtake(watch, video)
    assert "no longer has this thread" in client.get(more, headers=headers, follow=True).text
