from django.contrib import admin

from downloads.admin.work import WorkAdmin
from downloads.models import Batch


@admin.register(Batch)
class BatchAdmin(WorkAdmin):
    list_display = ["__str__", "user", "badge", "row_count", "task_create_time"]
    list_filter = ["status"]
    search_fields = ["user__username"]
    readonly_fields = ["badge", "explanation", "conditions"]
    fields = [
        "user",
        "badge",
        "explanation",
        "links",
        "newest_videos",
        "conditions",
        "task_create_time",
        "attempt",
        "failures",
        "last_error",
    ]
