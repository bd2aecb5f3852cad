"""What was typed into a download's filters goes when it expires, and its page says so."""

import pytest
from django.db import connection

from downloads import queue
from downloads.housekeeping.expiry import expire_tasks
from downloads.links import Kind, Link
from downloads.models import DownloadTask, Status
from downloads.models.conditions import Conditions, Filters
from downloads.refusals import Refused
from tests.disk import files_holding
from tests.helpers import (
    add_video,
    exported,
    ids_of,
    reloaded,
    submit_links,
    true_ids,
    work_off,
)

NAME = "mariagonzalez77"


def filtered_batch(api, owner):
    links = [Link(Kind.VIDEO, add_video(api, 3, f"testVideo0{n}").id) for n in (1, 2)]
    batch = submit_links(owner, links, Conditions(format="jsonl", filters=Filters(author=NAME)))
    work_off()
    return batch


def stored(work):
    return str(type(work).objects.values().get(pk=work.pk))


@pytest.mark.parametrize("field", ["author", "query"])
def test_own_and_fixed_filters_lose_their_text_and_keep_the_rest(api, owner, travel, field):
    typed = Filters(**{field: NAME}, least_likes=2)
    task = exported(owner, add_video(api), filters=typed, fixed_filters=(typed,), newest=5)
    expire_tasks()
    assert reloaded(task).conditions.all_filters == (typed, typed)

    travel(days=30)
    expire_tasks()

    assert NAME not in stored(task)
    conditions = reloaded(task).conditions
    assert (conditions.newest, [each.least_likes for each in conditions.all_filters]) == (5, [2, 2])


def test_so_do_a_batch_its_videos_an_error_and_conditions_that_are_invalid(api, owner, travel):
    batch = filtered_batch(api, owner)
    invalid = {"format": "uninstalled", "filters": {"author": NAME}, "fixed_filters": [None]}
    batch.tasks.filter(video__youtube_id="testVideo01").update(task_conditions=invalid)
    failed = exported(owner, add_video(api))
    DownloadTask.objects.filter(pk=failed.pk).update(last_error=f"ValueError: {NAME}")

    travel(days=30)
    expire_tasks()

    assert [work for work in (batch, *batch.tasks.all(), failed) if NAME in stored(work)] == []


@pytest.mark.slow
def test_the_text_leaves_the_disk_also_when_the_comments_stay(api, owner, transactional_db):
    whole = exported(owner, video := add_video(api))
    name = "a name that no other test has"
    task = exported(owner, video, filters=Filters(author=name))
    assert bool(files_holding(name)) == (connection.vendor == "sqlite")

    queue.expire(task, by_staff=True)
    expire_tasks()

    assert (files_holding(name), name in stored(task)) == ([], False)
    assert ids_of(whole) == true_ids(video)


def test_its_page_says_so_and_nothing_makes_a_wider_file(api, owner, signed_in):
    task = exported(owner, add_video(api), filters=Filters(author=NAME))
    batch = filtered_batch(api, owner)
    queue.expire(task)
    queue.expire(batch)
    expire_tasks()

    for work in map(reloaded, (task, batch)):
        page = signed_in(owner).get(work.get_absolute_url()).text
        assert ("erased when it expired" in page, 'id="retry"' in page) == (True, False)
        for action in (queue.retry, lambda work: queue.refresh(work)):
            with pytest.raises(Refused) as refusal:
                action(work)
            assert refusal.value.code == "filter_erased"

    # A video that is retried takes its batch's conditions.
    DownloadTask.objects.filter(batch=batch).update(status=Status.FAILED)
    with pytest.raises(Refused, match="erased"):
        queue.retry(batch.tasks.first())


def test_a_filter_without_text_is_still_retried(api, owner, travel):
    task = exported(owner, video := add_video(api), filters=Filters(top_level_only=True))
    travel(days=30)
    expire_tasks()

    queue.retry(task)
    work_off()

    assert ids_of(reloaded(task)) == [thread.comment.id for thread in video.truth()]
