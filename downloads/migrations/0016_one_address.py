from typing import Any

from django.conf import settings
from django.contrib.auth.base_user import BaseUserManager
from django.db import migrations


def move_addresses(apps: Any, schema_editor: Any) -> None:
    """An account's own address stays, since setting that one took the password."""
    without_address = apps.get_model(settings.AUTH_USER_MODEL).objects.filter(email="")
    subscriptions = apps.get_model("downloads", "Subscription").objects.exclude(address="")
    for user_id, address in subscriptions.values_list("user", "address"):
        without_address.filter(pk=user_id).update(email=BaseUserManager.normalize_email(address))


class Migration(migrations.Migration):
    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        ("downloads", "0015_submission"),
    ]

    operations = [
        migrations.RunPython(move_addresses),
        migrations.RemoveField(model_name="subscription", name="address"),
    ]
