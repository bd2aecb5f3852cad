"""What is slow is counted by a worker, is kept, and goes with its comments."""

import pytest
import zstandard
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django_q.models import OrmQ

from downloads import jobs, queue
from downloads.housekeeping.expiry import expire_tasks
from downloads.models import DownloadTask, Status, Tally
from downloads.summaries import keeping
from project.server import shutdown
from tests.disk import files_holding, needs_sqlite
from tests.downloads.comments.pages import arrive, comment
from tests.helpers import run_jobs

from .steps import element, lines_of, open_tab, text_of, with_texts

JOB = "downloads.summaries.keeping.count_tallies"


@pytest.fixture
def task(owner, monkeypatch):
    monkeypatch.setattr(keeping, "ROWS_TO_KEEP", 1)
    return with_texts(owner, "battery life", "battery")


@pytest.fixture
def slow(monkeypatch):
    monkeypatch.setattr(keeping, "ROWS_FOR_A_WORKER", 1)


def is_waiting(page):
    return element(page, "waiting") is not None


def test_it_is_kept_until_more_arrive(client, task):
    def reads_comments():
        with CaptureQueriesContext(connection) as queries:
            open_tab(client, task)
        return any("downloads_block" in each["sql"] for each in queries)

    assert [reads_comments(), reads_comments()] == [True, False]
    arrive(task, comment("new", "battery"))
    assert lines_of(open_tab(client, task), "words")["battery"][0] == 3
    assert lines_of(open_tab(client, task, q="life"), "words")["battery"][0] == 1


def test_a_worker_counts_once_however_often_it_is_asked(client, task, slow, script):
    assert is_waiting(open_tab(client, task))
    assert is_waiting(open_tab(client, task, "summary/words/"))
    address = f"/downloads/task-{task.pk}/summaries/words"
    assert script.expect(202, "get", address, q="life") == {"percent": 0}
    assert Tally.objects.count() == 2
    run_jobs(JOB)
    assert lines_of(open_tab(client, task), "words")["battery"][0] == 2
    assert script.get(address, q="life")["items"][0]["comments"] == 1


def test_a_file_that_is_not_counted_yet_leads_to_the_page_that_waits(client, task, slow):
    page = open_tab(client, task, "report/", save="html", up_to=1)
    assert "save=" not in element(page, "summary-watcher").get("hx-get")
    run_jobs(JOB)
    assert text_of(open_tab(client, task, "report/", up_to=1), "periods").startswith("2 comments")


def test_the_page_shows_the_progress(client, task, slow, monkeypatch):
    open_tab(client, task)
    seen, add = [], keeping._Progress.add

    def slowly(progress, rows):
        progress._told_at -= 1
        add(progress, rows)
        seen.append(
            int(element(open_tab(client, task), "waiting").find("progress").get("value", 0))
        )

    monkeypatch.setattr(keeping._Progress, "add", slowly)
    run_jobs(JOB)
    assert (seen == sorted(seen), seen[0] < 30, seen[-1]) == (True, True, 99)


def test_a_lost_job_and_a_stopped_worker_only_delay_it(client, task, slow, monkeypatch):
    open_tab(client, task)
    for _ in range(keeping.MOST_ATTEMPTS + 1):
        with monkeypatch.context() as patch:
            patch.setattr(shutdown, "requested", iter([False, True, True]).__next__)
            keeping.count_tallies()
    OrmQ.objects.all().delete()
    assert is_waiting(open_tab(client, task))
    jobs.poll()
    run_jobs(JOB)
    assert not is_waiting(open_tab(client, task))


def test_a_count_that_keeps_failing_says_so_and_is_tried_again_later(client, task, slow, travel):
    open_tab(client, task)
    Tally.objects.update(request={})
    run_jobs(JOB)
    assert "has failed" in text_of(open_tab(client, task), "refusal")
    travel(hours=2)
    open_tab(client, task)
    run_jobs(JOB)
    assert text_of(open_tab(client, task), "tally") == "2 comments"


def test_a_slow_count_of_a_download_that_grows_is_shown_for_a_while(client, task, slow, travel):
    DownloadTask.objects.update(status=Status.WAITING)
    task.snapshot.finished_at = None
    task.snapshot.save()
    open_tab(client, task)
    run_jobs(JOB)
    arrive(task, comment("new"))
    page = open_tab(client, task)
    assert (text_of(page, "tally"), "More are on their way" in page) == ("2 comments", True)
    travel(minutes=3)
    assert is_waiting(open_tab(client, task))


def test_a_person_keeps_only_their_latest(client, task, monkeypatch):
    monkeypatch.setattr(keeping, "TALLIES_PER_PERSON", 2)
    for query in "abt":
        open_tab(client, task, q=query)
    kept = [each.request["conditions"]["filters"]["query"] for each in Tally.objects.order_by("pk")]
    assert kept == ["b", "t"]


@pytest.mark.parametrize("how", ["its date", "staff", "its owner"])
def test_it_goes_with_its_comments(client, task, travel, how):
    open_tab(client, task)
    expire_tasks()
    assert b"battery" in zstandard.decompress(bytes(Tally.objects.get().tables))
    ends = {"its date": lambda _: travel(days=30), "staff": queue.expire, "its owner": queue.delete}
    ends[how](task)
    expire_tasks()
    assert not Tally.objects.exists()


@needs_sqlite
def test_no_byte_of_it_stays_in_the_database(client, task, travel):
    open_tab(client, task, q="-zebracrossing")
    assert files_holding("zebracrossing")
    travel(days=30)
    expire_tasks()
    assert not files_holding("zebracrossing")
