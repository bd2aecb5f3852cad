from typing import Any

from django.apps import AppConfig, apps
from django.core.management import call_command
from django.db.models.signals import post_migrate
from django.utils.translation import gettext_lazy as _


class ProjectConfig(AppConfig):
    name = "project"
    verbose_name = _("Site")

    def ready(self) -> None:
        from project.accounts import addresses, lockouts, names, tokens  # noqa: F401
        from project.database import checks  # noqa: F401

        names.allow_every_script()
        post_migrate.connect(finish_migrating, sender=apps.get_app_config("django_q"))


def finish_migrating(**kwargs: Any) -> None:
    """Make `migrate` the only set-up step."""
    from project.jobs.schedules import create_schedules

    call_command("createcachetable", "cache", verbosity=0)  # With Redis too, which may be dropped.
    create_schedules()
