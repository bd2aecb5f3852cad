"""A retry takes nothing away before it has something better, and is offered where it can help."""

from datetime import timedelta

import pytest
from django.core.files.storage import default_storage

from downloads import queue
from downloads.housekeeping.cleanup import cleanup_files
from downloads.housekeeping.expiry import expire_tasks
from downloads.models.conditions import Conditions
from social import services
from social.models import Audience, Share
from tests.downloads.api.conftest import Script
from tests.downloads.queue.batches import PLAYLIST, all_ids, links_to, make_videos, submit_batch
from tests.helpers import (
    add_video,
    content_of,
    exported,
    ids_of,
    reloaded,
    submit_links,
    work_off,
)
from tests.standin import Fault


@pytest.fixture(params=[1, 2], ids=["video", "batch"])
def videos(request):
    return [*make_videos(1, threads=150), make_videos(2)[1]][: request.param]


@pytest.fixture
def shared(api, owner, videos):
    """A partial file that everyone may open."""
    api.inject(Fault.EMPTY_LIST, "commentThreads", times=None, when=lambda request: request.token)
    work = submit_batch(owner, links_to(api, videos))
    work_off()
    api.clear_faults()
    assert reloaded(work).is_partial
    services.share(work, Audience.EVERYONE)
    return reloaded(work)


@pytest.fixture
def download(signed_in, outsider, shared):
    client = signed_in(outsider)

    def name_and_content():
        assert client.get(shared.get_absolute_url()).status_code == 200
        response = client.get(f"{shared.get_absolute_url()}file/")
        assert response.status_code == 200
        return response["Content-Disposition"], response.getvalue()

    return name_and_content


@pytest.mark.parametrize("by", ["owner", "staff", "script"])
def test_the_file_and_the_share_stay_until_the_new_file_and_the_share_after(
    owner, staff, signed_in, videos, shared, download, by
):
    before, address, kind = download(), shared.get_absolute_url(), "downloadtask"
    assert 'id="retry"' in signed_in(owner).get(address).text
    if by == "owner":
        signed_in(owner).post(f"{address}retry/")
    elif by == "staff":
        chosen = {"action": "retry", "_selected_action": shared.pk}
        signed_in(staff).post(f"/admin/downloads/{kind}/", chosen)
    else:
        answer = Script(owner).expect(202, "post", f"/downloads/{shared.key}/retry")
        assert (answer["is_partial"], answer["row_count"]) == (True, shared.row_count)
    expire_tasks(), cleanup_files()
    assert (reloaded(shared).status, download()) == ("WAITING", before)
    page = signed_in(owner).get(address).text
    assert all(f'id="{each}"' in page for each in ("download", "share", "earlier-file"))
    assert 'id="retry"' not in page

    work_off()
    name, content = download()
    assert ("partial" in name, content) == (False, content_of(shared))
    assert ids_of(shared) == all_ids(videos)
    assert not default_storage.exists(shared.file.name)


def test_they_stay_if_the_retry_is_cancelled_and_it_can_go_on(videos, shared, download):
    before = download()
    queue.retry(shared)
    queue.cancel(shared)
    assert (reloaded(shared).status, download()) == ("CANCEL", before)
    queue.retry(reloaded(shared))
    assert download() == before
    work_off()
    assert (ids_of(shared), Share.objects.count()) == (all_ids(videos), 1)


def test_they_stay_if_the_retry_fails(shared, download, monkeypatch, travel):
    before = download()
    monkeypatch.setattr("downloads.slices.publish.write", lambda *_: 1 / 0)
    queue.retry(reloaded(shared))
    for _ in range(6):
        work_off()
        travel(minutes=5)
    assert (reloaded(shared).status, download()) == ("FAILED", before)


def test_a_retry_that_gets_less_takes_no_row_away(api, shared):
    written = ids_of(shared)
    api.inject(Fault.EMPTY_LIST, "commentThreads", times=None)
    queue.retry(reloaded(shared))
    expire_tasks()  # It must spare the earlier comments.
    work_off()
    expire_tasks()
    after = reloaded(shared)
    assert (after.status, after.is_partial, ids_of(after)) == ("SUCCESS", True, written)
    another = queue.submit_file(after.user, after, after.conditions)
    work_off()
    assert (ids_of(another), after.expires_at) == (written, shared.expires_at)


def test_the_earlier_file_keeps_its_own_date(shared, travel):
    travel(days=20)
    queue.retry(shared)
    queue.cancel(shared)
    assert reloaded(shared).expires_at == shared.expires_at
    travel(days=10)
    expire_tasks()
    assert (default_storage.exists(shared.file.name), Share.objects.count()) == (False, 0)
    queue.retry(reloaded(shared))
    assert reloaded(shared).expires_at > shared.expires_at + timedelta(days=29)


@pytest.mark.parametrize("videos", [1], indirect=True)
def test_a_videos_new_file_has_a_new_date(shared, travel):
    travel(days=20)
    queue.retry(reloaded(shared))
    work_off()
    assert reloaded(shared).expires_at > shared.expires_at + timedelta(days=19)


def test_the_form_does_not_change_the_options_of_a_file_that_is_being_retried(
    api, owner, videos, shared
):
    queue.retry(reloaded(shared))
    assert submit_batch(owner, links_to(api, videos), format="csv") != shared


@pytest.mark.parametrize("fact", ["comments_off", "private"])
def test_no_retry_is_offered_for_a_fact_about_the_video(api, owner, signed_in, fact):
    task = exported(owner, add_video(api, **{fact: True}))
    assert task.status == "FAILED"
    assert 'id="retry"' not in signed_in(owner).get(task.get_absolute_url()).text


def test_none_is_offered_for_a_list_that_does_not_exist(api, owner):
    batch = submit_batch(owner, [*links_to(api, make_videos(1)), PLAYLIST])
    work_off()
    assert (reloaded(batch).is_partial, queue.may_retry(reloaded(batch))) == (True, False)


def test_none_is_offered_for_a_ranking_that_youtube_cuts(api, owner, videos):
    work = submit_links(owner, links_to(api, videos), Conditions(order="relevance"))
    work_off()
    for each in (work, *getattr(work, "tasks_in_order", list)()):
        type(each).objects.filter(pk=each.pk).update(reason="relevance_cut")
    assert not queue.may_retry(reloaded(work))
