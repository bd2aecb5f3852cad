"""What the writers do with a site, and the notes that they keep of it.

It runs on the code of every release, so it imports only what they all have.
"""

import hashlib
import json
import sys
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

from django.contrib.auth.models import User
from django.core.management import call_command
from django.test import override_settings
from django.urls import resolve
from django_q.models import OrmQ, Schedule

from downloads.models import Batch, DownloadTask, QueueControl, QuotaUse

# The writer gives it the release's `claim(work)` and `run_slice(claimed)`.
worker = SimpleNamespace()

browsers = {}
downloads = defaultdict(dict)  # By the heading and the name that they get in the notes.
tasks, batches = downloads["tasks"], downloads["batches"]
notes = {}


def account(name):
    return User.objects.get(username=name)


def get(path, who="owner"):
    response = browsers[who].get(path)
    assert response.status_code == 200, (path, response)
    return response


def post(path, who="owner", **fields):
    response = browsers[who].post(path, fields)
    assert response.status_code == 302, (path, response)
    return response


def ask(path, who="owner", **fields):
    """Post a form, and return the task or batch that it leads to."""
    page = resolve(post(path, who, **fields).url)
    return {"task": DownloadTask, "batch": Batch}[page.url_name].objects.get(pk=page.kwargs["pk"])


def press(button, work, who="owner", **fields):
    return ask(f"{work.get_absolute_url()}{button}/", who, **fields)


def submit(links, who="owner", format="jsonl", **fields):
    return ask("/", who, links=links, format=format, **fields)


def export(file, *links, who="owner"):
    with suppress(SystemExit):  # Its file is partial.
        call_command("export", "--user", who, "-o", file, *links)


def finish(work):
    while claimed := worker.claim(work):
        worker.run_slice(claimed)
    return work


@override_settings(QUEUE_SLICE_SECONDS=0)
def advance(work, steps):
    """A slice with no time takes one step, such as one page."""
    for _ in range(steps):
        worker.run_slice(worker.claim(work))
    return work


def save_notes(file):
    spent_today = QuotaUse.objects.filter(day=QuotaUse.objects.latest("day").day)
    notes.update(
        code=sorted(
            module.__file__
            for name, module in sys.modules.items()
            if name.partition(".")[0] in ("downloads", "project", "social")
        ),
        sessions={who: each.cookies["sessionid"].value for who, each in browsers.items()},
        jobs={job.task_id(): job.func() for job in OrmQ.objects.all()},
        schedules=list(Schedule.objects.order_by("name").values_list("name", "minutes", "repeats")),
        quota_returns=QueueControl.current().fetch_pause_until,
        units=sum(spent_today.values_list("units", flat=True)),
    )
    for heading, works in downloads.items():
        notes[heading] = {name: describe(work) for name, work in works.items()}
    Path(file).write_text(json.dumps(notes, default=str))


def describe(work):
    work = type(work).objects.get(pk=work.pk)
    facts = {"pk": work.pk, "page": work.get_absolute_url(), "user": work.user.username}
    facts |= {"status": work.status, "rows": work.row_count, "expires_at": work.expires_at}
    if isinstance(work, DownloadTask):
        facts["video"] = work.video.youtube_id
        facts["stored_threads"] = work.snapshot.thread_count if work.snapshot else 0
    if work.has_file:
        download = get(f"{facts['page']}file/", facts["user"])
        facts["disposition"] = download["Content-Disposition"]
        facts["sha256"] = hashlib.sha256(download.getvalue()).hexdigest()
    return facts
