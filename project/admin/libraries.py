"""The libraries' parts of the admin: named in our words, and closed to staff who may only look."""

from typing import Any

from axes import admin as axes_admin
from axes.models import AccessAttempt, AccessFailureLog, AccessLog
from django.apps import apps
from django.conf import settings
from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import Group, Permission
from django.db.models import QuerySet
from django.dispatch import receiver
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _
from django.utils.translation import gettext_noop
from django_q import admin as q_admin
from django_q.models import Failure, OrmQ, Schedule, Success

from project.accounts.people import person
from project.admin import log
from project.admin.lists import GuardedAdmin
from project.signals import database_migrated

# With our settings, nothing is ever written to these.
admin.site.unregister([AccessFailureLog, AccessLog, Success])
# These are registered again below.
admin.site.unregister([AccessAttempt, Failure, Group, OrmQ, Schedule])

apps.get_app_config("axes").verbose_name = _("Sign-in throttling")

# django-q2 calls them tasks, and here a task is a person's download.
for model, one, many in [
    (Failure, _("failed job"), _("failed jobs")),
    (OrmQ, _("queued job"), _("queued jobs")),
    (Schedule, _("scheduled job"), _("scheduled jobs")),
]:
    model._meta.verbose_name, model._meta.verbose_name_plural = one, many


@receiver(database_migrated)
def _name_permissions(**signal: Any) -> None:
    """Django names each once, by what its model was called in the migration that made it."""
    for each in Permission.objects.select_related("content_type"):
        if model := each.content_type.model_class():
            name = f"Can {each.codename.partition('_')[0]} {model._meta.verbose_name_raw}"
            if each.name != name:
                Permission.objects.filter(pk=each.pk).update(name=name)


@admin.register(Failure)
class FailedJobAdmin(GuardedAdmin, q_admin.FailAdmin):  # type: ignore[misc]
    actions = ["resubmit_task"]

    @admin.action(description=_("Resubmit the selected jobs"), permissions=["change"])
    def resubmit_task(self, request: HttpRequest, jobs: QuerySet[Any]) -> None:
        log.record(person(request), jobs, gettext_noop("Resubmitted"))
        q_admin.resubmit_task(self, request, jobs)


@admin.register(OrmQ)
class QueuedJobAdmin(GuardedAdmin, q_admin.QueueAdmin):  # type: ignore[misc]
    @admin.display(description=_("job id"))
    def task_id(self, job: OrmQ) -> str:
        return str(job.task_id())


@admin.register(Schedule)
class ScheduledJobAdmin(GuardedAdmin, q_admin.ScheduleAdmin):  # type: ignore[misc]
    """A job can call any function, and anyone on this machine can be the demo's superuser."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return not settings.DEMO and super().has_add_permission(request)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return not settings.DEMO and super().has_change_permission(request, obj)


@admin.register(AccessAttempt)
class AttemptAdmin(GuardedAdmin, axes_admin.AccessAttemptAdmin):
    @admin.action(description=_("Clean up expired attempts"), permissions=["delete"])
    def cleanup_expired_attempts(self, request: HttpRequest, attempts: QuerySet[Any]) -> None:
        super().cleanup_expired_attempts(request, attempts)  # type: ignore[no-untyped-call]


@admin.register(Group)
class GroupAdmin(GuardedAdmin, auth_admin.GroupAdmin):
    pass


# The libraries have no Chinese for these labels. Named here, they get it from our catalogue.
LIBRARY_LABELS = [
    gettext_noop("Model name"),
    gettext_noop("Add link"),
    gettext_noop("Change or view list link"),
    gettext_noop("access attempt"),
    gettext_noop("access attempts"),
    gettext_noop("Attempt Time"),
    gettext_noop("Failed Logins"),
    gettext_noop("GET Data"),
    gettext_noop("POST Data"),
    gettext_noop("HTTP Accept"),
    gettext_noop("IP Address"),
    gettext_noop("Path"),
    gettext_noop("User Agent"),
    gettext_noop("Username"),
    gettext_noop("Locked Out"),
    gettext_noop("Form Data"),
    gettext_noop("Meta Data"),
    gettext_noop("Attempt Remaining"),
    gettext_noop("Arguments"),
    gettext_noop("Keyword arguments"),
    gettext_noop("Attempt count"),
    gettext_noop("Cluster"),
    gettext_noop("Cluster key"),
    gettext_noop("Function"),
    gettext_noop("Group"),
    gettext_noop("Hook"),
    gettext_noop("Started at"),
    gettext_noop("Stopped at"),
    gettext_noop("Last task id"),
    gettext_noop("Lock until"),
    gettext_noop("Payload"),
    gettext_noop("Intended date kwarg"),
]
