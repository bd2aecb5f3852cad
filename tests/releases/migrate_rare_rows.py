"""Stores rare rows in the tables of earlier versions, and prints what migrations make of them."""

import json

import django
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

django.setup()


def migrate_to(name):
    state = [("downloads", name), ("social", "0003_share_batches")]
    executor = MigrationExecutor(connection)
    executor.migrate(state)
    return executor.loader.project_state(state).apps


def create(model, **fields):
    return apps.get_model("downloads", model).objects.create(**fields)


def partial_task(name):
    video = create("Video", youtube_id=name)
    fetched = {"finished_at": timezone.now(), "gap": "list_cut", "row_count": 7, "last_comment": 7}
    snapshot = create("Snapshot", video=video, **fetched)
    result = {"status": "SUCCESS", "reason": "list_cut", "row_count": 7}
    return create("DownloadTask", user_id=user.pk, video=video, snapshot=snapshot, **result)


apps = migrate_to("0018_date_of_kept_file")
user = apps.get_model("auth", "User").objects.create(username="ada")
video, counts = create("Video", youtube_id="short"), {"row_count": 3, "youtube_count": 2000}
short = create("Snapshot", video=video, finished_at=timezone.now(), **counts)
create("DownloadTask", user_id=user.pk, video=video, snapshot=short, status="SUCCESS")

apps = migrate_to("0023_title_of_first_link")
batch = create("Batch", user_id=user.pk, links=[["playlist", "PL1"]])
# The first format shared tasks between batches, and their copies got no excerpt.
create("BatchEntry", batch=batch, task=partial_task("copied"))
for name, status in [("retried", "WAITING"), ("expired", "EXPIRED")]:
    earlier = partial_task(name)
    create("Excerpt", task=earlier, video=earlier.video, snapshot=earlier.snapshot, last_comment=7)
    retry = create("DownloadTask", user_id=user.pk, video=earlier.video, status=status)
    create("BatchEntry", batch=batch, task=retry, fallback=earlier)

executor = MigrationExecutor(connection)
executor.migrate(executor.loader.graph.leaf_nodes())
apps = executor.loader.project_state().apps
held = apps.get_model("downloads", "Excerpt").objects.filter(task__batch__isnull=False)
found = held.values_list("video__youtube_id", "last_comment", "task__fetched_at")
task = apps.get_model("downloads", "DownloadTask").objects.get(snapshot=short.pk)
gap = [task.reason, task.snapshot.gap_counted, task.snapshot.gap_given]
print(json.dumps({"held": {name: [last, bool(at)] for name, last, at in found}, "short": gap}))
