"""Staff can look and delete. Adding or editing here would go around the counts and the cache."""

from collections.abc import Iterable
from operator import attrgetter
from typing import Any

from django.contrib import admin
from django.contrib.admin.models import DELETION
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from project import jobs
from project.accounts.people import person
from project.admin import log
from project.admin.lists import RecordsAdmin
from social.models import Follow, Like, Share


class SocialAdmin(RecordsAdmin):
    owner_field: str

    def owned_by(self, people: Iterable[User]) -> QuerySet[Any]:
        rows: QuerySet[Any] = self.model.objects.filter(**{f"{self.owner_field}__in": people})
        return rows

    def log_deletions(self, request: HttpRequest, rows: Any) -> Any:
        owner_of = attrgetter(self.owner_field.replace("__", "."))
        for row in rows:
            log.record(person(request), [row], "Removed", owner=owner_of(row), flag=DELETION)

    def changelist_view(
        self, request: HttpRequest, extra_context: dict[str, Any] | None = None
    ) -> HttpResponse:
        waiting = jobs.waiting(jobs.Priority.CRITICAL)
        subtitle = _("Cache jobs waiting: %(count)s") % {"count": waiting}
        return super().changelist_view(request, {"subtitle": subtitle, **(extra_context or {})})


@admin.register(Follow)
class FollowAdmin(SocialAdmin):
    owner_field = "follower"
    list_display = ["id", "follower", "target", "created_at"]
    list_select_related = ["follower", "target"]
    search_fields = ["follower__username", "target__username"]


@admin.register(Like)
class LikeAdmin(SocialAdmin):
    owner_field = "user"
    list_display = ["id", "user", "video", "title", "created_at"]
    list_select_related = ["user", "video"]
    search_fields = ["user__username", "video__youtube_id", "video__title"]

    @admin.display(description=gettext_lazy("title"))
    def title(self, like: Like) -> str:
        return like.video.title


@admin.register(Share)
class ShareAdmin(SocialAdmin):
    owner_field = "task__user"
    list_display = ["id", "task", "owner", "name", "audience", "created_at"]
    list_filter = ["audience"]
    list_select_related = ["task__user", "task__video", "task__title"]
    search_fields = ["task__user__username", "task__video__youtube_id"]

    @admin.display(description=gettext_lazy("person"))
    def owner(self, share: Share) -> str:
        return share.task.user.username

    @admin.display(description=gettext_lazy("title"))
    def name(self, share: Share) -> str:
        return share.task.name
