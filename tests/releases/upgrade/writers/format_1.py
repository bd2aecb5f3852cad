"""Uses an installation of storage format 1, and notes in a JSON file what it leaves behind.

This script runs on that release's code, so its imports stay as they are when modules move.
"""

import hashlib
import json
import sys
from contextlib import suppress
from pathlib import Path

import django

django.setup()

# ruff: noqa: E402
from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import call_command
from django.test import Client, override_settings
from django.urls import resolve
from django.utils import timezone
from django_q.models import OrmQ, Schedule
from django_q.scheduler import scheduler
from downloads.queue.claim import claim
from downloads.queue.run import run_slice

from downloads.models import Batch, DownloadTask, QueueControl, QuotaUse, Video
from downloads.queue import actions
from social import queries

PASSWORD = "an old password"
PLAYLIST = "youtube.com/playlist?list="

browsers = {}
tasks = {}
batches = {}
short_copies = {}


def main(notes_file):
    settings.YOUTUBE_RETRY_WAITS = (0, 0, 0, 0)
    call_command("migrate", verbosity=0)
    add_people()
    finish_tasks()
    finish_short_copies()
    stop_tasks()
    begin_batches()
    follow_like_and_share()
    change_schedules()
    run_out_of_quota()
    Path(notes_file).write_text(json.dumps(notes(), default=str))


def add_people():
    User.objects.create_superuser("staff")
    User.objects.create_user("owner", password=PASSWORD)
    User.objects.create_user("friend")
    User.objects.create_user("outsider")
    for user in User.objects.all():
        browsers[user.username] = Client(SERVER_NAME="localhost")
        browsers[user.username].force_login(user, "django.contrib.auth.backends.ModelBackend")
    post("/time-zone/", time_zone="Asia/Shanghai")


def finish_tasks():
    whole = tasks["workbook"] = finish(submit("oldWhole001", format="xlsx"))
    page = whole.get_absolute_url()
    tasks["csv"] = finish(ask(f"{page}another-file/", format="csv", order="likes"))
    filters = {"search": "抽奖", "top_level_only": "on", "until": "2025-05-30T20:00"}
    tasks["filtered"] = finish(ask(f"{page}export/", format="jsonl", sort="oldest", **filters))
    names = set(tasks["workbook"].snapshot.comments.values_list("author", flat=True))
    part_of_another = min(name for name in names if f"{name}1" in names)
    tasks["by one author"] = finish(ask(f"{page}export/", format="csv", author=part_of_another))
    tasks["without accents"] = finish(ask(f"{page}export/", format="csv", search="i"))
    tasks["reused"] = finish(submit("oldWhole001", who="friend"))
    narrow = {"newest": 4, "since": "2025-01-01", "no_replies": "on"}
    tasks["narrow"] = finish(submit("oldNarrow01", **narrow))
    tasks["half hidden"] = finish(submit("oldHidden01"))
    tasks["without replies"] = finish(submit("oldNoReply1", no_replies="on"))
    tasks["partial"] = finish(submit("oldLooping1"))
    tasks["expired"] = finish(submit("oldExpired1"))
    actions.expire(tasks["expired"])
    get(f"{page}summary/")  # It stays in the cache.


def finish_short_copies():
    """This release calls them complete."""
    short_copies["no threads"] = finish(submit("oldNoPages1"))
    short_copies["few replies"] = finish(submit("oldNoReply1"))
    short_copies["batch"] = finish(submit("youtu.be/oldNoReply1 youtu.be/oldChannel1", "friend"))


def stop_tasks():
    tasks["failed"] = finish(submit("oldFailing1"))
    tasks["cancelled"] = advance(submit("oldCancel01"), steps=2)
    post(f"{tasks['cancelled'].get_absolute_url()}cancel/")
    tasks["waiting"] = submit("oldWaiting1", who="friend")
    tasks["killed"] = advance(submit("oldKilled01"), steps=1)
    tasks["outgrown"] = finish(ask(f"{tasks['killed'].get_absolute_url()}another-file/"))
    advance(tasks["killed"], steps=1)


def begin_batches():
    batches["finished"] = finish(submit("@oldChannel\nyoutube.com/c/LeftOut"))
    tasks["in a batch"] = batches["finished"].tasks_in_order()[0]
    batches["waiting"] = advance(submit("youtu.be/oldBatched1 youtu.be/oldBatched2"), steps=1)
    finish(batches["waiting"].tasks_in_order()[0])
    # In this format the two batches have one task for their common video.
    batches["overlapping"] = submit("youtu.be/oldBatched2 youtu.be/oldBatched3")
    batches["so far"] = finish(ask(f"{batches['waiting'].get_absolute_url()}another-file/"))
    # A single download is taken into a batch, and another takes over the batch's task.
    tasks["before a batch"] = submit("oldShared01", "outsider")
    batches["cut down"] = submit("youtu.be/oldShared01 youtu.be/oldShared02", "outsider")
    tasks["after a batch"] = submit("oldShared02", "outsider", newest=2)
    finish(batches["cut down"])
    batches["being cut down"] = submit("youtu.be/oldShared05 youtu.be/oldShared06", "outsider")
    finish(submit("oldShared06", "outsider", newest=2))
    tasks["beside a batch"] = submit("oldShared03", "outsider")
    batches["to cancel"] = submit("youtu.be/oldShared03 youtu.be/oldShared04", "outsider")
    batches["half-expanded"] = advance(
        submit(f"{PLAYLIST}PLoldLongList00000", newest_videos=2), steps=1
    )
    batches["unread"] = submit(f"{PLAYLIST}PLoldShortList0000")


def follow_like_and_share():
    for who, whom in [("owner", "friend"), ("friend", "owner"), ("outsider", "owner")]:
        post(f"/people/{account(whom).pk}/follow/", who)
    for who, video in [
        ("owner", "oldWhole001"),
        ("friend", "oldWhole001"),
        ("friend", "oldLiked001"),
    ]:
        post(f"/videos/{video}/like/", who)
    post("/videos/oldWhole001/like/", "outsider")
    post("/videos/oldWhole001/unlike/", "outsider")
    post(f"{tasks['workbook'].get_absolute_url()}share/", audience="FRIENDS")
    post(f"{tasks['narrow'].get_absolute_url()}share/", audience="EVERYONE")
    # These stay in the cache.
    queries.person_counts(account("owner"))
    queries.like_count(Video.objects.get(youtube_id="oldWhole001"))


def change_schedules():
    scheduler()  # Each is due, so it queues a job.
    Schedule.objects.filter(name="cleanup_files").update(minutes=1234)
    Schedule.objects.filter(name="recount_people").update(repeats=0)


def run_out_of_quota():
    # A worker claims a task and is killed. A pause would not let it claim.
    settings.QUEUE_CONCURRENCY = 2
    settings.QUEUE_LEASE_SECONDS = 600
    claim(only=own(tasks["killed"]))
    export("task.jsonl", "youtu.be/oldQuota001")
    tasks["out of quota"], tasks["so far"] = DownloadTask.objects.filter(
        video__youtube_id="oldQuota001"
    ).order_by("pk")
    export("batch.jsonl", "youtu.be/oldCommand1", "youtu.be/oldCommand2")
    batches["out of quota"] = Batch.objects.get(awaited=True)
    # A command takes over a batch's task.
    submit("youtu.be/oldShared07 youtu.be/oldShared08", "friend")
    export("taken.jsonl", "youtu.be/oldShared07", who="friend")
    tasks["awaited in a batch"] = DownloadTask.objects.get(
        video__youtube_id="oldShared07", awaited=True
    )
    own(tasks["killed"])[0].update(lease_until=timezone.now())  # The upgrade outlasts its lease.


def notes():
    spent_today = QuotaUse.objects.filter(day=QuotaUse.objects.latest("day").day)
    return {
        "code": sorted(
            module.__file__
            for name, module in sys.modules.items()
            if name.partition(".")[0] in ("downloads", "project", "social")
        ),
        "password": PASSWORD,
        "sessions": {who: each.cookies["sessionid"].value for who, each in browsers.items()},
        "tasks": {name: describe(task) for name, task in tasks.items()},
        "batches": {name: describe(batch) for name, batch in batches.items()},
        "short_copies": {name: describe(work) for name, work in short_copies.items()},
        "jobs": {job.task_id(): job.func() for job in OrmQ.objects.all()},
        "schedules": list(
            Schedule.objects.order_by("name").values_list("name", "minutes", "repeats")
        ),
        "quota_returns": QueueControl.current().fetch_pause_until,
        "units": sum(spent_today.values_list("units", flat=True)),
    }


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
    return {"task": DownloadTask, "batch": Batch}[page.url_name].objects.get(**page.kwargs)


def submit(links, who="owner", format="jsonl", **fields):
    return ask("/", who, links=links, format=format, **fields)


def export(file, *links, who="owner"):
    with suppress(SystemExit):  # Its file is partial.
        call_command("export", "--user", who, "-o", file, *links)


def own(work):
    candidates = [type(work).objects.filter(pk=work.pk)]
    if isinstance(work, Batch):
        candidates.append(DownloadTask.objects.filter(entries__batch=work))
    return candidates


def finish(work):
    while claimed := claim(only=own(work)):
        run_slice(claimed)
    return work


@override_settings(QUEUE_SLICE_SECONDS=0)
def advance(work, steps):
    """A slice with no time takes one step, such as one page."""
    for _ in range(steps):
        run_slice(claim(only=own(work)))
    return work


if __name__ == "__main__":
    main(sys.argv[1])
