from collections.abc import Callable
from dataclasses import asdict, fields
from datetime import UTC, datetime, tzinfo
from typing import Any, Self, cast

from django import forms
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from downloads.models.conditions import ANY_CHANGE, LARGEST_NUMBER, Change, Filters, Order
from downloads.search.query import BadQuery, Query
from project import wall_clock
from project.accounts.preferences import PERIOD, this_zone
from project.wall_clock import MINUTE_FORMAT

LONGEST_TEXT = 200
FIRST_YEAR, LAST_YEAR = 2000, 2999


class MinuteField(forms.CharField):
    """A minute on the person's clock. Django's own field refuses those near a clock change."""

    widget = forms.DateTimeInput(
        {
            "type": "datetime-local",
            "min": f"{FIRST_YEAR}-01-01T00:00",
            "max": f"{LAST_YEAR}-12-31T23:59",
        },
        format=MINUTE_FORMAT,
    )

    def __init__(self, instant: Callable[[datetime, tzinfo], datetime], **options: Any) -> None:
        super().__init__(required=False, **options)
        self.instant = instant

    def prepare_value(self, value: object) -> object:
        return timezone.localtime(value) if isinstance(value, datetime) else value

    def clean(self, value: object) -> datetime | None:
        if not (text := super().clean(value)):
            return None
        return self.instant(_parse_minute(text), timezone.get_current_timezone())


def _parse_minute(text: str) -> datetime:
    try:
        minute = wall_clock.parse(text)
    except ValueError:
        raise forms.ValidationError(_("Enter a day and a time, like 2025-03-09 20:00.")) from None
    if not FIRST_YEAR <= minute.year <= LAST_YEAR:
        years = {"first": FIRST_YEAR, "last": LAST_YEAR}
        raise forms.ValidationError(_("Enter a year from %(first)s to %(last)s."), params=years)
    return minute


def _minute(moment: datetime | None) -> datetime | None:
    return moment and wall_clock.reading(moment, timezone.get_current_timezone())


def _as_typed(value: object) -> object:
    return value.strftime(MINUTE_FORMAT) if isinstance(value, datetime) else value


class InstantField(forms.DateTimeField):
    """A time that only links carry, and that must come back exactly."""

    widget = forms.HiddenInput

    def prepare_value(self, value: object) -> object:
        return value.astimezone(UTC).isoformat() if isinstance(value, datetime) else value

    def validate(self, value: datetime | None) -> None:
        if value and not FIRST_YEAR <= value.year <= LAST_YEAR:
            raise forms.ValidationError(self.error_messages["invalid"], code="invalid")


class QueryField(forms.CharField):
    def __init__(self, label: Any, **options: Any) -> None:
        widget = forms.SearchInput({"dir": "auto", "placeholder": label})
        super().__init__(label=label, required=False, widget=widget, **options)

    def validate(self, value: str) -> None:
        try:
            Query.typed(value)
        except BadQuery as hint:
            raise forms.ValidationError(str(hint), code=hint.code) from hint


class RetiredField(forms.Field):
    widget = forms.HiddenInput

    def __init__(self, name: str) -> None:
        super().__init__(required=False)
        self.name = name

    def validate(self, value: object) -> None:
        if value:
            message = _("The parameter “%(name)s” no longer exists. Search with “q”.")
            raise forms.ValidationError(message, code="retired", params={"name": self.name})


class SearchForm(forms.Form):
    """For a list, with one field."""

    def query(self) -> Query | None:
        """None if it cannot be read."""
        return Query.parse(*self.cleaned_data.values()) if self.is_valid() else None


class VideoSearchForm(SearchForm):
    video_q = QueryField(_("Search the videos"))


class DownloadSearchForm(SearchForm):
    q = QueryField(_("Search by title, channel or link"))


class FilterForm(forms.Form):
    """Its fields are those of `Filters`, with `q` for the query, and the sort."""

    q = QueryField(_("Search the comments"))
    sort = forms.CharField(label=_("Sort"), required=False, widget=forms.Select)
    author = forms.CharField(
        label=_("Author (part of a name)"),
        required=False,
        max_length=LONGEST_TEXT,
        widget=forms.TextInput({"dir": "auto"}),
    )
    least_likes = forms.IntegerField(
        label=_("At least … likes"), required=False, min_value=0, max_value=LARGEST_NUMBER
    )
    start = MinuteField(wall_clock.first_instant, label=_("From"))
    until = MinuteField(wall_clock.last_instant, label=_("Until"))
    top_level_only = forms.BooleanField(label=_("Top-level comments only"), required=False)
    one_per_author = forms.BooleanField(label=_("One comment an author"), required=False)
    without_uploader = forms.BooleanField(label=_("Without the uploader"), required=False)
    questions = forms.BooleanField(label=_("Questions only"), required=False)
    unanswered = forms.BooleanField(label=_("Not answered by the uploader"), required=False)
    changes = forms.ChoiceField(
        choices=[(ANY_CHANGE, ANY_CHANGE), *Change.choices],
        required=False,
        widget=forms.HiddenInput,
    )
    changed_after = InstantField(required=False)
    # To pass over these would give a script that still sends them every comment.
    search = RetiredField("search")
    exact_spelling = RetiredField("exact_spelling")

    def __init__(self, orders: list[Order], **options: Any) -> None:
        super().__init__(auto_id="filter_%s", **options)
        select = cast(forms.Select, self.fields["sort"].widget)
        select.choices = [(order.value, order.label) for order in orders]

    @classmethod
    def like(cls, filters: Filters, orders: list[Order], sort: str) -> Self:
        return cls(orders, initial=asdict(filters) | {"q": filters.query, "sort": sort})

    def clean_least_likes(self) -> int | None:
        return self.cleaned_data["least_likes"] or None

    def clean(self) -> None:
        start, until = self.cleaned_data.get("start"), self.cleaned_data.get("until")
        if start and until and until < start:
            self.add_error("until", _("This is before the start of the period."))

    def filters(self, in_place_of: Filters) -> Filters:
        values = self.cleaned_data | {"query": self.cleaned_data["q"]}
        # The form shows only minutes, so an end that was not retyped keeps its exact moment.
        for name in PERIOD:
            if _minute(exact := getattr(in_place_of, name)) == _minute(values[name]):
                values[name] = exact
        values["changed_after"] = values["changed_after"] if values["changes"] else None
        names = values.keys() & {each.name for each in fields(Filters)}
        return Filters(**{name: values[name] for name in names})

    @property
    def params(self) -> dict[str, object]:
        values = {field.name: field.value() for field in self if field.value()}
        return {name: _as_typed(value) for name, value in values.items()} | this_zone()

    @property
    def folded_fields(self) -> list[forms.BoundField]:
        return [each for each in self.visible_fields() if each.name not in ("q", "sort")]
