"""The kinds of value that options have, beyond Django's own form fields."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, cast
from zoneinfo import ZoneInfo

from django import forms
from django.utils import timezone
from django.utils.choices import CallableChoiceIterator
from django.utils.dateparse import parse_datetime
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from downloads.clock import spell_zone
from downloads.search import lines
from downloads.search.query import BadQuery, Query
from downloads.youtube.records import SURROGATE
from project import wall_clock

LARGEST_NUMBER = 2_000_000_000  # Fits an integer column.
LONGEST_TEXT = 200
LONGEST_SEED = 64
LONGEST_ZONE = 64  # Looking up a name with very many slashes exceeds Python's recursion limit.
FIRST_YEAR, LAST_YEAR = 2000, 2999
YOUTUBE_BEGAN = 2005
SECONDS = re.compile(r"[T ]\d\d:?\d\d:?\d\d", re.IGNORECASE)


class NumberField(forms.IntegerField):
    def __init__(self, *, least: int, most: int = LARGEST_NUMBER, **options: Any) -> None:
        super().__init__(min_value=least, max_value=most, **options)


class NegatedField(forms.BooleanField):
    """A box such as "No replies" turns off what is stored as on."""

    def clean(self, value: object) -> bool:
        return not super().clean(value)


class ExplicitCheckbox(forms.CheckboxInput):
    """The box sends "false" when unticked, so a request without the field can mean no change."""

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> Any:
        unticked = forms.HiddenInput().render(name, "false")
        return unticked + super().render(name, value, attrs, renderer)

    def value_from_datadict(self, data: Mapping[str, Any], files: Any, name: str) -> Any:
        return bool(super().value_from_datadict(data, files, name)) if name in data else None


class TextField(forms.CharField):
    widget: Any = forms.TextInput({"dir": "auto"})

    def __init__(self, *, max_length: int | None = LONGEST_TEXT, **options: Any) -> None:
        super().__init__(max_length=max_length, **options)

    def validate(self, value: str) -> None:
        super().validate(value)
        if SURROGATE.search(value):  # Python reads a terminal's undecodable bytes as these.
            raise forms.ValidationError(_("It has bytes that are no text."))


class QueryField(TextField):
    def __init__(self, label: Any) -> None:
        widget = forms.SearchInput({"dir": "auto", "placeholder": label})
        super().__init__(label=label, required=False, widget=widget, max_length=None)

    def validate(self, value: str) -> None:
        super().validate(value)
        try:
            Query.typed(value)
        except BadQuery as hint:
            raise forms.ValidationError(str(hint), code=hint.code) from hint


class LineField(TextField):
    """Only the links of summaries fill it in."""

    widget: Any = forms.HiddenInput

    def __init__(self) -> None:
        super().__init__(max_length=lines.LONGEST)

    def to_python(self, value: object) -> str:
        return lines.joined(super().to_python(value) or "")  # A form sends its rows with CR LF.

    def validate(self, value: str) -> None:
        super().validate(value)
        try:
            lines.parse(value)
        except ValueError as error:
            raise forms.ValidationError(_("No summary has such a line.")) from error


class NameField(forms.CharField):
    """The name of a label, a codebook or a coder. A page offers those that its viewer has."""

    widget: Any = forms.Select

    def __init__(self, **options: Any) -> None:
        super().__init__(max_length=LONGEST_TEXT, **options)


class NamesField(forms.MultipleChoiceField):
    """Several names, which are looked up where the person is known."""

    widget = forms.CheckboxSelectMultiple

    def valid_value(self, value: str) -> bool:
        return True


class SeedField(forms.CharField):
    def __init__(self, **options: Any) -> None:
        super().__init__(max_length=LONGEST_SEED, **options)

    def validate(self, value: str) -> None:
        if not value.isprintable():
            raise forms.ValidationError(_("It has bytes that are no text."))


class SeveralField(forms.MultipleChoiceField):
    """Some of a few choices, which commas may part. All of them mean the same as none."""

    widget = forms.CheckboxSelectMultiple

    def to_python(self, value: Any) -> list[str]:
        typed = [value] if isinstance(value, str) else super().to_python(value) or []
        return " ".join(typed).lower().replace(",", " ").split()

    def clean(self, value: Any) -> tuple[str, ...]:
        given, every = super().clean(value), list(dict(cast(Any, self.choices)))
        return () if set(given) == set(every) else tuple(each for each in every if each in given)


class CodeField(forms.CharField):
    """One of hundreds of codes, in any letter case. They are loaded only when they are needed."""

    def __init__(self, names: Callable[[], dict[str, str]], unknown: Any, **options: Any) -> None:
        super().__init__(
            widget=forms.Select(choices=CallableChoiceIterator(self._choices)), **options
        )
        self.names, self.unknown = names, unknown

    def _choices(self) -> list[tuple[str, str]]:
        return [("", gettext("Any")), *self.names().items()]

    def to_python(self, value: object) -> str:
        if not (typed := super().to_python(value)):
            return ""
        if not (code := {each.lower(): each for each in self.names()}.get(typed.lower())):
            raise forms.ValidationError(self.unknown)
        return code


class ZoneField(forms.CharField):
    def to_python(self, value: object) -> str:
        return spell_zone(name) if (name := super().to_python(value)) else ""

    def validate(self, value: str) -> None:
        if value and not is_zone(value):
            raise forms.ValidationError(_("Enter a time zone, like Asia/Shanghai."))


def is_zone(name: str) -> bool:
    try:
        return len(name) <= LONGEST_ZONE and bool(ZoneInfo(name))
    except (KeyError, OSError, TypeError, ValueError):
        return False


class MomentField(forms.Field):
    """A day, a minute or a second, in the current zone unless it has an offset.

    It stands for its first instant, or with `is_end` for its last. Django's own field refuses
    times near a change of the clocks.
    """

    widget: Any = forms.DateTimeInput(
        {
            "type": "datetime-local",
            "min": f"{FIRST_YEAR}-01-01T00:00",
            "max": f"{LAST_YEAR}-12-31T23:59",
        },
        format=wall_clock.MINUTE_FORMAT,
    )

    def __init__(self, *, is_end: bool = False, **options: Any) -> None:
        super().__init__(**options)
        self.is_end = is_end

    def to_python(self, value: object) -> datetime | None:
        if not (text := str(value or "").strip()):
            return None
        typed = self.within_bounds(_parse(text))
        zone, minute = typed.tzinfo or timezone.get_current_timezone(), typed.replace(tzinfo=None)
        if SECONDS.search(text):
            return typed.replace(tzinfo=zone).astimezone(UTC)
        if not self.is_end:
            return wall_clock.first_instant(minute, zone)
        is_day = len(text) <= len("2026-03-09")
        last_minute = minute.replace(hour=23, minute=59) if is_day else minute
        return wall_clock.last_instant(last_minute, zone)

    def within_bounds(self, typed: datetime) -> datetime:
        if not FIRST_YEAR <= typed.year <= LAST_YEAR:
            years = {"first": FIRST_YEAR, "last": LAST_YEAR}
            raise forms.ValidationError(_("Enter a year from %(first)s to %(last)s."), params=years)
        return typed

    def prepare_value(self, value: object) -> object:
        """A browser empties a box whose value is not in the box's own format."""
        with suppress(forms.ValidationError):
            value = self.to_python(value) if isinstance(value, str) else value
        return timezone.localtime(value) if isinstance(value, datetime) else value


def _parse(text: str) -> datetime:
    with suppress(ValueError):
        if typed := parse_datetime(text):
            return typed if SECONDS.search(text) else typed.replace(second=0, microsecond=0)
    raise forms.ValidationError(_("Enter a date, like 2026-03-09 or 2026-03-09T16:30."))


class DayField(MomentField):
    """A moment that a page asks for as a day."""

    widget = forms.DateInput({"type": "date"}, format="%Y-%m-%d")


class SinceField(DayField):
    """A moment of the past. Any that is older than YouTube means the same."""

    def within_bounds(self, typed: datetime) -> datetime:
        if typed.year < YOUTUBE_BEGAN:
            return datetime(YOUTUBE_BEGAN, 1, 1, tzinfo=typed.tzinfo)
        return super().within_bounds(typed)

    def validate(self, value: datetime | None) -> None:
        if value and value > timezone.now():
            raise forms.ValidationError(_("This day is in the future."))


class InstantField(MomentField):
    """A moment that only links carry, and that must come back exactly."""

    widget = forms.HiddenInput

    def prepare_value(self, value: object) -> object:
        return value.astimezone(UTC).isoformat() if isinstance(value, datetime) else value
