"""The forms that search lists and filter comments."""

from collections.abc import Callable, Sequence
from copy import copy
from datetime import datetime
from typing import Any, Self, cast

from django import forms
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from downloads.comments.labelled import labels_asked_for
from downloads.forms import refusing
from downloads.models import Codebook, Memberships
from downloads.models.conditions import FILTERS, USUAL_SEED, Filters, Order
from downloads.options import by_key, with_fields
from downloads.options.fields import NumberField, QueryField
from downloads.refusals import Refusal
from downloads.search.query import Query
from project import wall_clock
from project.accounts.preferences import PERIOD, this_zone


def _minute(moment: datetime | None) -> datetime | None:
    return moment and wall_clock.reading(moment, timezone.get_current_timezone())


def _as_typed(value: object) -> object:
    return value.strftime(wall_clock.MINUTE_FORMAT) if isinstance(value, datetime) else value


def _is_set(value: object) -> bool:
    """The number 0 can be a filter's value, but an unticked box is none."""
    return value is not False and value not in (None, "")


def _names_offered(memberships: Memberships) -> dict[str, list[Any]]:
    def labels(codebook: Codebook) -> list[tuple[str, str]]:
        any_label = gettext("Any label of %(name)s") % {"name": codebook.title}
        return [*((e.title, e.name) for e in codebook.labels.all()), (codebook.title, any_label)]

    groups = [("", "—"), *((each.title, labels(each)) for each in memberships.codebooks)]
    names = sorted({each.name for each in memberships.coders.values() if each.user})
    coders = [("", gettext("Anyone")), *zip(names, names, strict=True)]
    return {"label": groups, "without_label": groups, "labelled_by": coders}


class RetiredField(forms.Field):
    widget = forms.HiddenInput

    def __init__(self, name: str) -> None:
        super().__init__(required=False)
        self.name = name

    def validate(self, value: object) -> None:
        if value:
            message = _("The parameter “%(name)s” no longer exists. Search with “q”.")
            raise forms.ValidationError(message, code="retired", params={"name": self.name})


class NamesHiddenField(forms.BooleanField):
    """It takes the place of a filter that would tell something of the names behind pseudonyms."""

    widget = forms.HiddenInput

    def validate(self, value: bool) -> None:
        if value:
            raise forms.ValidationError(Refusal.NAMES_HIDDEN.label)


class SearchForm(forms.Form):
    """It searches a list, and has one field."""

    def query(self) -> Query | None:
        """Return None if the query is invalid."""
        return Query.parse(*self.cleaned_data.values()) if self.is_valid() else None


class VideoSearchForm(SearchForm):
    video_q = QueryField(_("Search the videos"))


class ChoiceFilterForm(forms.Form):
    video_q = QueryField(_("Filter by title or channel"))
    least_comments = NumberField(label=_("At least … comments"), least=0, required=False)
    channel = forms.CharField(required=False, widget=forms.HiddenInput)


class DownloadSearchForm(SearchForm):
    q = QueryField(_("Search by title, channel or link"))


@with_fields(*FILTERS)
class FilterForm(forms.Form):
    """Every front reads its filters through this form. Only a page offers orders to sort by."""

    sort = forms.CharField(label=_("Sort"), required=False, widget=forms.Select)
    # If these were ignored, a script that still sends them would get every comment.
    search = RetiredField("search")
    exact_spelling = RetiredField("exact_spelling")

    field_order = ["q", "sort", "author", "least_likes", "start", "until", "repeats"]

    def __init__(
        self,
        memberships: Memberships,
        orders: Sequence[Order] = (),
        *,
        has_pseudonyms: bool = False,
        **options: Any,
    ) -> None:
        super().__init__(auto_id="filter_%s", **options)
        self._memberships, self._is_on_a_page = memberships, bool(orders)
        if has_pseudonyms:
            self.fields["lookalikes"] = NamesHiddenField(required=False)
        select = cast(forms.Select, self.fields["sort"].widget)
        select.choices = [(order.value, order.label) for order in orders]
        offered = _names_offered(memberships) if orders else {}
        for each in FILTERS:
            if isinstance(widget := self.fields[each.name].widget, forms.Select):
                nothing = _("In all") if each.name == "sample_per" else _("All comments")
                widget.choices = offered.get(each.name) or [("", nothing), *widget.choices]

    @classmethod
    def like(
        cls,
        filters: Filters,
        memberships: Memberships,
        orders: list[Order],
        sort: str,
        **options: Any,
    ) -> Self:
        initial = {each.name: getattr(filters, each.key) for each in FILTERS}
        return cls(memberships, orders, initial=initial | {"sort": sort}, **options)

    def clean_least_likes(self) -> int | None:
        return self.cleaned_data["least_likes"] or None

    def clean(self) -> None:
        start, until = self.cleaned_data.get("start"), self.cleaned_data.get("until")
        if start and until and until < start:
            self.add_error("until", _("This is before the start of the period."))
        self._clean_sample()
        self._clean_names()

    def _clean_sample(self) -> None:
        """On a page, emptying the size is the way out of a sample."""
        data = self.cleaned_data
        if data.get("sample"):
            data["seed"] = data.get("seed") or USUAL_SEED
            return
        for name in ("seed", "sample_per"):
            if data.pop(name, "") and not self._is_on_a_page:
                self.add_error(name, _("It goes with the size of a sample."))

    def _clean_names(self) -> None:
        """Spell each name in full, as a page's lists and a file's record have it."""
        data, memberships = self.cleaned_data, self._memberships
        spellings: dict[str, Callable[[str], str]] = {
            "label": lambda name: memberships.named(name).title,
            "without_label": lambda name: memberships.named(name).title,
            "labelled_by": lambda name: memberships.coders_named(name)[0].name,
            "disputed": lambda name: memberships.codebook(name).opened().title,
        }
        self.data = copy(self.data)
        for name in filter(data.get, spellings):
            with refusing(self, name):
                # A list shows its choice only if the form's own data has the same spelling.
                cast(dict[str, str], self.data)[name] = data[name] = spellings[name](data[name])
        if not self.errors:
            with refusing(self, "labelled_by" if data["labelled_by"] else "line"):
                labels_asked_for(self.filters(), memberships)

    def filters(self, in_place_of: Filters | None = None) -> Filters:
        values = self.cleaned_data.copy()
        # The form shows only minutes, so an end that was not retyped keeps its exact moment.
        for name in PERIOD if in_place_of else ():
            if _minute(exact := getattr(in_place_of, name)) == _minute(values[name]):
                values[name] = exact
        values["changed_after"] = values["changed_after"] if values["changes"] else None
        return Filters(**by_key(FILTERS, values))

    @property
    def params(self) -> dict[str, object]:
        values = {field.name: _as_typed(field.value()) for field in self}
        return {name: value for name, value in values.items() if _is_set(value)} | this_zone()

    @property
    def folded_fields(self) -> list[forms.BoundField]:
        return [each for each in self.visible_fields() if each.name not in ("q", "sort")]

    @property
    def folded_beside_period(self) -> list[forms.BoundField]:
        """A report shows its period outside the fold."""
        return [each for each in self.folded_fields if each.name not in PERIOD]
