"""Gives each watch the weekday of its last check, so that its next one stays where it was."""

from typing import Any
from zoneinfo import ZoneInfo

from django.db import migrations

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")


def set_weekdays(apps: Any, schema_editor: Any) -> None:
    zones = dict(apps.get_model("project", "Preferences").objects.values_list("user", "time_zone"))
    watches = apps.get_model("downloads", "Watch").objects
    for pk, user_id, checked_at in list(watches.values_list("pk", "task__user", "checked_at")):
        day = checked_at.astimezone(ZoneInfo(zones.get(user_id) or "UTC")).weekday()
        watches.filter(pk=pk).update(weekday=WEEKDAYS[day])


class Migration(migrations.Migration):
    dependencies = [("downloads", "0033_pack_sameness"), ("project", "0005_token")]

    operations = [migrations.RunPython(set_weekdays, migrations.RunPython.noop)]
