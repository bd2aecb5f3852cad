"""Refreshes, watches and mails with real workers."""

from datetime import timedelta

from django.db.models import F

from downloads.demo.standin import ChangingVideo
from downloads.models import Status, Subscription, Watch
from project.jobs.schedules import create_schedules
from tests.downloads.refreshing.steps import (
    add_channel,
    ask_again,
    changes_in,
    thread_id,
    unseen,
    watching,
)
from tests.faults import evidence
from tests.faults.steps import PATIENCE, SHORT_LEASE, finished, start_worker, wait_for_pages
from tests.helpers import exported, reloaded, wait_until
from tests.mail_server import give_confirmed_address


def test_a_refresh_resumes_after_a_kill_with_each_change_once(processes, api, owner):
    api.add(
        video := ChangingVideo("testVideo01", 4000, replies=lambda index: 7 * (index % 100 == 50))
    )
    exported(owner, video)
    new = [video.reply(thread_id(video, index)).id for index in range(0, 4000, 100)]
    video.remove(gone := thread_id(video, 1))
    api.requests.clear()
    api.latency = 0.05
    task = ask_again(owner, video, changes=True, quick=True)
    worker = start_worker(processes, **SHORT_LEASE)
    wait_for_pages(task, 8)

    worker.destroy()
    assert reloaded(task).status == Status.DOING
    start_worker(processes, **SHORT_LEASE)

    task = finished(task)
    assert (changes_in(task), task.row_count) == (dict.fromkeys(new, "new") | {gone: "removed"}, 41)
    assert task.snapshot.carried_count == 40 * 2
    assert evidence.pages_fetched_again(api) <= 5
    assert not any("parentId" in each.params for each in api.requests)


def test_the_schedule_checks_a_watch_and_a_job_mails_its_digest(processes, api, owner, smtp):
    videos = add_channel(api)
    watch = watching(owner)
    give_confirmed_address(owner)
    Subscription.objects.create(user=owner, digests=True, language="en")
    videos[1].post()
    Watch.objects.update(checked_at=F("checked_at") - timedelta(days=1))
    create_schedules()

    start_worker(processes, EMAIL_URL=smtp.url, SITE_URL="https://comments.example.org")

    [mail] = wait_until(lambda: smtp.mails, PATIENCE)
    assert f"https://comments.example.org{watch.get_absolute_url()}" in mail.get_content()
    assert mail["From"] == "Threadsheet <threadsheet@comments.example.org>"
    assert unseen(watch) == (1, 0, 0)
