"""What every release can store: people, tasks, batches, follows, likes, shares and jobs."""

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import call_command
from django.test import Client
from django.utils import timezone
from django_q.models import Schedule
from django_q.scheduler import scheduler
from steps import (
    account,
    advance,
    batches,
    browsers,
    export,
    finish,
    get,
    notes,
    post,
    press,
    submit,
    tasks,
    worker,
)

from downloads.models import Batch, DownloadTask, Video
from downloads.queue import actions
from social import queries

PLAYLIST = "youtube.com/playlist?list="


def install():
    settings.YOUTUBE_RETRY_WAITS = (0, 0, 0, 0)
    call_command("migrate", verbosity=0)
    notes["password"] = "an old password"
    sign_in(User.objects.create_superuser("staff"))
    sign_in(User.objects.create_user("owner", password=notes["password"]))
    sign_in(User.objects.create_user("friend"))
    sign_in(User.objects.create_user("outsider"))
    post("/time-zone/", time_zone="Asia/Shanghai")


def sign_in(user):
    browsers[user.username] = Client(SERVER_NAME="localhost")
    browsers[user.username].force_login(user, "django.contrib.auth.backends.ModelBackend")


def use():
    finish_tasks()
    stop_tasks()
    begin_batches()
    follow_like_and_share()
    change_schedules()


def finish_tasks():
    whole = tasks["workbook"] = finish(submit("oldWhole001", format="xlsx"))
    tasks["csv"] = finish(press("another-file", whole, format="csv", order="likes"))
    filters = {"search": "抽奖", "top_level_only": "on", "until": "2025-05-30T20:00"}
    tasks["filtered"] = finish(press("export", whole, format="jsonl", sort="oldest", **filters))
    names = set(whole.snapshot.comments.values_list("author", flat=True))
    part_of_another = min(name for name in names if f"{name}1" in names)
    tasks["by one author"] = finish(press("export", whole, format="csv", author=part_of_another))
    tasks["without accents"] = finish(press("export", whole, format="csv", search="i"))
    tasks["reused"] = finish(submit("oldWhole001", who="friend"))
    narrow = {"newest": 4, "since": "2025-01-01", "no_replies": "on"}
    tasks["narrow"] = finish(submit("oldNarrow01", **narrow))
    tasks["without a watch"] = finish(submit("oldChanged7", who="friend"))
    tasks["half hidden"] = finish(submit("oldHidden01"))
    tasks["without replies"] = finish(submit("oldNoReply1", no_replies="on"))
    tasks["partial"] = finish(submit("oldLooping1"))
    tasks["expired"] = finish(submit("oldExpired1"))
    by_author = press("export", tasks["expired"], format="csv", author="someone's name")
    tasks["expired, by one author"] = finish(by_author)
    actions.expire(tasks["expired"])
    actions.expire(by_author)
    get(f"{whole.get_absolute_url()}summary/")  # It stays in the cache.


def stop_tasks():
    tasks["failed"] = finish(submit("oldFailing1"))
    tasks["cancelled"] = press("cancel", advance(submit("oldCancel01"), steps=2))
    tasks["waiting"] = submit("oldWaiting1", who="friend")
    tasks["killed"] = advance(submit("oldKilled01"), steps=1)
    tasks["outgrown"] = finish(press("another-file", tasks["killed"]))
    advance(tasks["killed"], steps=1)


def begin_batches():
    batches["finished"] = finish(submit("@oldChannel\nyoutube.com/c/LeftOut"))
    tasks["in a batch"] = batches["finished"].tasks_in_order()[0]
    batches["waiting"] = advance(submit("youtu.be/oldBatched1 youtu.be/oldBatched2"), steps=1)
    advance(batches["waiting"].tasks_in_order()[0], steps=1)
    # In format 1, requests that have a video in common have one task for it.
    batches["overlapping"] = submit("youtu.be/oldBatched2 youtu.be/oldBatched3")
    batches["so far"] = finish(press("another-file", batches["waiting"]))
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
    share(tasks["workbook"], "FRIENDS")
    share(tasks["narrow"], "EVERYONE")
    # These stay in the cache.
    queries.person_counts(account("owner"))
    queries.like_count(Video.objects.get(youtube_id="oldWhole001"))


def share(work, audience):
    post(f"{work.get_absolute_url()}share/", audience=audience)
    notes.setdefault("shares", {})[work.get_absolute_url()] = audience


def change_schedules():
    scheduler()  # Each is due, so it queues a job.
    Schedule.objects.filter(name="cleanup_files").update(minutes=1234)
    Schedule.objects.filter(name="recount_people").update(repeats=0)


def run_out_of_quota():
    # A worker claims a task and is killed. A pause would not let it claim.
    settings.QUEUE_CONCURRENCY = 2
    settings.QUEUE_LEASE_SECONDS = 600
    worker.claim(tasks["killed"])
    export("task.jsonl", "youtu.be/oldQuota001")
    tasks["out of quota"], tasks["so far"] = DownloadTask.objects.filter(
        video__youtube_id="oldQuota001"
    ).order_by("pk")
    export("batch.jsonl", "youtu.be/oldCommand1", "youtu.be/oldCommand2")
    batches["out of quota"] = Batch.objects.get(awaited=True)


def outlast_the_lease():
    DownloadTask.objects.filter(pk=tasks["killed"].pk).update(lease_until=timezone.now())
