"""Django's admin for people, held to the same rules as the site's own account pages."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from typing import Any

from django.apps import apps
from django.contrib import admin, messages
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.forms import AdminPasswordChangeForm, AdminUserCreationForm, UserChangeForm
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import HttpRequest
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from downloads import queue
from downloads.housekeeping import accounts
from project.accounts import addresses, names
from project.accounts.forms import UniqueNameMixin
from project.admin.authors import PLACEHOLDER_MARK
from project.admin.lists import GuardedAdmin, RecordsAdmin

KEEP_A_SUPERUSER = _(
    "That would leave no active superuser who can open the admin, so nothing was changed. "
    "Make someone else a superuser with staff status first."
)
ADMIN_FLAGS = ("is_active", "is_staff", "is_superuser")


class AddForm(UniqueNameMixin, AdminUserCreationForm):
    pass


class ChangeForm(UniqueNameMixin, UserChangeForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if "email" in self.fields:  # Staff who may only view get no fields.
            self.fields["email"].help_text = (
                _("Its owner has confirmed it.")
                if addresses.is_confirmed(self.instance)
                else _("It is not used until its owner confirms it.")
            )

    def clean(self) -> dict[str, Any] | None:
        lost = [each for each in ADMIN_FLAGS if each in self.changed_data and not self[each].data]
        if lost and accounts.is_last_superuser(self.instance):
            raise ValidationError(KEEP_A_SUPERUSER, code="last_superuser")
        return super().clean()


class ResetForm(AdminPasswordChangeForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["password2"].help_text = _("Saving also revokes this person's API tokens.")


admin.site.unregister(User)


@admin.register(User)
class PersonAdmin(GuardedAdmin, UserAdmin):
    add_form = AddForm
    form = ChangeForm
    change_password_form = ResetForm

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        return super().get_queryset(request).exclude(username__endswith=PLACEHOLDER_MARK)

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[User], search_term: str
    ) -> tuple[QuerySet[User], bool]:
        """Names are stored normalized, and the other fields as they were typed."""
        search = partial(super().get_search_results, request, queryset)
        found, has_repeats = search(search_term)
        return found | search(names.as_stored(search_term))[0], has_repeats

    def change_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        view = partial(super().change_view, request, *args, **kwargs)
        return self._guarded(request, view, writes=request.method == "POST")

    def delete_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        view = partial(super().delete_view, request, *args, **kwargs)
        return self._guarded(request, view, writes=request.method == "POST")

    def response_action(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        view = partial(super().response_action, request, *args, **kwargs)
        return self._guarded(request, view, writes="post" in request.POST)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Both ways to delete come here, before they ask and again before they delete."""
        if accounts.is_last_superuser(*objs):
            raise accounts.LastSuperuser
        # Django's own list would name every row of every table, and ask for leave to delete each.
        counts = {self.opts.verbose_name_plural: len(objs)}
        for model in apps.get_models():
            page = admin.site.is_registered(model) and admin.site.get_model_admin(model)
            if isinstance(page, RecordsAdmin) and (rows := page.owned_by(objs)) is not None:
                counts[model._meta.verbose_name_plural] = rows.count()
        return list(map(str, objs)), counts, set(), []

    def delete_model(self, request: HttpRequest, obj: User) -> None:
        accounts.delete_account(obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[User]) -> None:
        for user in queryset:
            accounts.delete_account(user)

    def _guarded(self, request: HttpRequest, view: Callable[[], Any], *, writes: bool) -> Any:
        """The lock comes first, so that two superusers cannot each count on the other to stay."""
        try:
            with queue.locked() if writes else nullcontext():
                return view()
        except accounts.LastSuperuser:
            self.message_user(request, KEEP_A_SUPERUSER, messages.ERROR)
            return redirect("admin:auth_user_changelist")
