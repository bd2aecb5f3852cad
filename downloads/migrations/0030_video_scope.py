"""Moves `newest_videos` into the scope of videos, and gives lists their place among the purposes.

It changes no table, so that on MySQL too it is done wholly or not at all.
"""

from typing import Any

from django.db import migrations
from django.db.models import F

LIST = 1


def move(apps: Any, schema_editor: Any) -> None:
    tasks = apps.get_model("downloads", "DownloadTask").objects
    for count in set(tasks.exclude(newest_videos=None).values_list("newest_videos", flat=True)):
        tasks.filter(newest_videos=count).update(stored_video_scope={"newest_videos": count})
    tasks.filter(purpose__gte=LIST).update(purpose=F("purpose") + 1)


class Migration(migrations.Migration):
    dependencies = [("downloads", "0029_finding_videos")]

    operations = [migrations.RunPython(move, atomic=True)]
