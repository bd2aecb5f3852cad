"""Keeps a list from failing on an address or a selection that the database cannot take."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.contrib.admin.options import IncorrectLookupParameters
from django.contrib.admin.views.main import SEARCH_VAR, ChangeList
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

# Each word is a level of the query's expression, and SQLite allows 1,000.
LONGEST_SEARCH = 1000


class SearchForm(forms.Form):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields[SEARCH_VAR] = forms.CharField(
            required=False, strip=False, max_length=LONGEST_SEARCH
        )


class GuardedList(ChangeList):
    search_form_class = SearchForm

    def __init__(self, request: HttpRequest, *args: Any, **kwargs: Any) -> None:
        """Django checks a filter as it builds the query. Some fail only as it runs."""
        try:
            super().__init__(request, *args, **kwargs)
        except (IncorrectLookupParameters, OverflowError, ValueError) as error:
            messages.warning(request, _("That filter or page is not valid, so it was left out."))
            raise IncorrectLookupParameters(error) from error

    def get_filters(self, request: HttpRequest) -> Any:
        """A faulty pattern would fail only in the database, where it looks like an outage."""
        if any(name.endswith(("__regex", "__iregex")) for name in self.params):
            raise IncorrectLookupParameters
        return super().get_filters(request)


class GuardedAdmin(admin.ModelAdmin):
    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[ChangeList]:
        return GuardedList

    def response_action(
        self, request: HttpRequest, queryset: QuerySet[Any], *args: Any, **kwargs: Any
    ) -> HttpResponse | None:
        posted = request.POST.copy()
        posted.setlist(ACTION_CHECKBOX_NAME, self.keys_in(posted.getlist(ACTION_CHECKBOX_NAME)))
        request.POST = posted  # type: ignore[assignment]
        return super().response_action(request, queryset, *args, **kwargs)

    def keys_in(self, values: list[str]) -> list[str]:
        """Return the possible keys. A value may list several, as a form takes only 1,000 fields."""
        return [key for value in values for key in value.split(",") if self._could_be_key(key)]

    def _could_be_key(self, text: str) -> bool:
        try:
            self.opts.pk.run_validators(self.opts.pk.to_python(text))
        except ValidationError:
            return False
        return bool(text)


class RecordsAdmin(GuardedAdmin):
    """A long list, the newest first, of rows that only the product's own code adds or edits."""

    ordering = ["-pk"]
    list_per_page = 50
    # Each of these would count the whole table again.
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER

    def owned_by(self, people: Iterable[User]) -> QuerySet[Any] | None:
        """Return these people's rows, if the page that deletes a person is to count them."""
        return None

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """The permission is only for the list's actions, and never opens a row's form."""
        return obj is None and bool(self.actions) and super().has_change_permission(request)
