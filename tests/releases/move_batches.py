"""Stores retried batches in the tables of before the move, and prints what is held after it."""

import json

import django
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

django.setup()
BEFORE = [("downloads", "0023_title_of_first_link"), ("social", "0003_share_batches")]
executor = MigrationExecutor(connection)
executor.migrate(BEFORE)
apps = executor.loader.project_state(BEFORE).apps
user = apps.get_model("auth", "User").objects.create(username="ada")


def create(model, **fields):
    return apps.get_model("downloads", model).objects.create(**fields)


def partial_task(name):
    video = create("Video", youtube_id=name)
    fetched = {"finished_at": timezone.now(), "gap": "list_cut", "row_count": 7, "last_comment": 7}
    snapshot = create("Snapshot", video=video, **fetched)
    result = {"status": "SUCCESS", "reason": "list_cut", "row_count": 7}
    return create("DownloadTask", user=user, video=video, snapshot=snapshot, **result)


batch = create("Batch", user=user, links=[["playlist", "PL1"]])
# The first format shared tasks between batches, and their copies got no excerpt.
create("BatchEntry", batch=batch, task=partial_task("copied"))
for name, status in [("retried", "WAITING"), ("expired", "EXPIRED")]:
    earlier = partial_task(name)
    create("Excerpt", task=earlier, video=earlier.video, snapshot=earlier.snapshot, last_comment=7)
    retry = create("DownloadTask", user=user, video=earlier.video, status=status)
    create("BatchEntry", batch=batch, task=retry, fallback=earlier)

executor = MigrationExecutor(connection)
executor.migrate(executor.loader.graph.leaf_nodes())
apps = executor.loader.project_state().apps
held = apps.get_model("downloads", "Excerpt").objects.filter(task__batch__isnull=False)
found = held.values_list("video__youtube_id", "last_comment", "task__fetched_at")
print(json.dumps({name: [last, bool(dated)] for name, last, dated in found}))
