"""Tidies the libraries' parts of the admin."""

from importlib import import_module

from axes.models import AccessFailureLog, AccessLog
from django.apps import apps
from django.contrib import admin
from django.utils.translation import gettext_lazy, gettext_noop
from django_q.models import Success

for library in ("axes", "django_q"):
    import_module(f"{library}.admin")

# With our settings, nothing is ever written to these.
admin.site.unregister([AccessFailureLog, AccessLog, Success])

apps.get_app_config("axes").verbose_name = gettext_lazy("Sign-in throttling")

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
    gettext_noop("Clean up expired attempts"),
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
    gettext_noop("Task id"),
    gettext_noop("Last task id"),
    gettext_noop("Lock until"),
    gettext_noop("Payload"),
    gettext_noop("Intended date kwarg"),
]
