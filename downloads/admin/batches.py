from typing import Any

from django.contrib import admin
from django.db.models import Count, OuterRef, QuerySet, Subquery
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from downloads.admin import search
from downloads.admin.filters import PersonFilter, ReasonFilter
from downloads.admin.work import WorkAdmin
from downloads.models import UNFINISHED, Batch, BatchEntry


@admin.register(Batch)
class BatchAdmin(WorkAdmin):
    list_display = ["number", "title", "person", "state", "progress", "submitted"]
    list_display_links = ["number", "title"]
    list_filter = ["status", PersonFilter, ReasonFilter]
    search_fields = ["user__username"]
    search_help_text = _(
        "Search by batch number or person, or paste the link of a channel, playlist or video."
    )
    named_by = staticmethod(search.batches_named)
    readonly_fields = ["badge", "explanation", "progress", "conditions"]
    fields = [
        "user",
        "badge",
        "explanation",
        "progress",
        "links",
        "newest_videos",
        "conditions",
        "task_create_time",
        "attempt",
        "failures",
        "last_error",
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        counts = {
            "videos": count_entries(),
            "videos_left": count_entries(task__status__in=UNFINISHED),
        }
        batches: QuerySet[Any] = super().get_queryset(request).annotate(**counts)
        return batches.prefetch_related("title")

    @admin.display(description=_("links"))
    def title(self, batch: Batch) -> str:
        return batch.name

    @admin.display(description=_("progress"))
    def progress(self, batch: Any) -> str:
        rows = "" if batch.row_count is None else f"{batch.row_count:,}"
        if not batch.videos:
            return rows
        ended = {"ended": batch.videos - (batch.videos_left or 0), "count": batch.videos}
        tasks = ngettext(
            "%(ended)s of %(count)s task", "%(ended)s of %(count)s tasks", batch.videos
        )
        return format_html(
            '{} <a class="why" href="{}?batch={}">{}</a>',
            rows,
            reverse("admin:downloads_downloadtask_changelist"),
            batch.pk,
            tasks % ended,
        )


def count_entries(batch: str = "pk", **conditions: Any) -> Subquery:
    entries = BatchEntry.objects.filter(batch=OuterRef(batch), **conditions)
    return Subquery(entries.values("batch").annotate(count=Count("pk")).values("count"))
