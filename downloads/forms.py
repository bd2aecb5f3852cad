"""The forms that the pages, the API and the commands share."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from django import forms
from django.conf import settings
from django.utils import timezone, translation
from django.utils.choices import CallableChoiceIterator
from django.utils.translation import gettext_lazy as _

from downloads import clock, formats
from downloads.models.conditions import FILE_OPTIONS, OPTIONS, Conditions, Layout, Order, is_allowed
from downloads.models.video_scope import VIDEO_OPTIONS, VideoScope
from downloads.models.watch import Every, Weekday
from downloads.options import by_key, with_fields
from downloads.options.fields import QueryField, TextField, is_zone
from downloads.refusals import LabelRefusal, Refused
from project.wall_clock import zone_name


@contextmanager
def refusing(form: forms.BaseForm, field: str | None = None) -> Iterator[None]:
    """Make a refusal an error of the form."""
    try:
        yield
    except Refused as refusal:
        form.add_error(field, forms.ValidationError(str(refusal), code=refusal.code))


def _formats_on_offer() -> list[tuple[str, Any]]:
    return [(name, label) for name, label in formats.choices() if is_allowed(name)]


class ConditionsForm(forms.Form):
    """This is the base of every form that has some of a download's options."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        # The field still takes the others, so that asking for one gets the reason.
        if field := self.fields.get("format"):
            field.widget.choices = CallableChoiceIterator(_formats_on_offer)

    def clean(self) -> None:
        data = self.cleaned_data
        if data.get("order") == Order.RELEVANCE and (data.get("newest") or data.get("since")):
            self.add_error("order", _("YouTube's ranking cannot be limited by number or date."))
        start, end = data.get("published_after"), data.get("published_before")
        if start and end and end < start:
            self.add_error("published_before", _("This is before the start of the period."))
        if data.get("per_coder") and not data.get("label_columns"):
            self.add_error("per_coder", LabelRefusal.NEEDS_A_CODEBOOK.label)
        if self.data.get("find") is not None and data.get("find") == "":
            self.add_error("find", _("Enter the words to search for."))

    @property
    def video_scope(self) -> VideoScope:
        return VideoScope(**by_key(VIDEO_OPTIONS, self.cleaned_data))

    def applied_to(self, conditions: Conditions, user_id: int) -> Conditions:
        chosen = conditions.with_options(self.cleaned_data, user_id)
        return chosen.localized(zone_name(), translation.get_language())


@with_fields(*FILE_OPTIONS)
class FileOptionsForm(ConditionsForm):
    """It has no switch of the scope, which would count as turned off where it is not given."""

    def clean(self) -> None:
        super().clean()
        data = self.cleaned_data
        has_layouts = formats.named(data.get("format") or formats.DEFAULT).has_layouts
        if data.get("summaries") and not (has_layouts and data.get("layout") == Layout.READING):
            self.add_error("summaries", _("They are sheets of a workbook in the reading layout."))


@with_fields(*OPTIONS.values())
class OptionsForm(FileOptionsForm):
    """The API and the commands validate with this form, which has every option."""

    def full_clean(self) -> None:
        """The form's times are in the zone that it names, if it names one."""
        named = clock.spell_zone(self.data.get("time_zone") or "")
        with timezone.override(named if is_zone(named) else timezone.get_current_timezone()):
            super().full_clean()


class EveryForm(forms.Form):
    every = forms.ChoiceField(label=_("Check it"), choices=Every, initial=Every.DAY)


class WatchForm(EveryForm):
    weekday = forms.ChoiceField(label=_("If weekly, on"), choices=Weekday, required=False)
    mails = forms.BooleanField(
        label=_("Mail me when it finds something, or keeps failing"), required=False
    )
    mail_query = QueryField(_("Only for comments that match"))

    def __init__(self, *args: Any, searches: Mapping[str, str] = {}, **options: Any) -> None:
        super().__init__(*args, **options)
        self._searches = searches
        if not settings.EMAIL_URL:
            del self.fields["mails"], self.fields["mail_query"]
        elif searches:
            choices = [("", "—"), *((name, name) for name in searches)]
            label = _("Or put a saved search there")
            self.fields["search"] = forms.ChoiceField(label=label, choices=choices, required=False)

    def clean(self) -> None:
        data = self.cleaned_data
        if name := data.pop("search", ""):
            data["mail_query"] = self._searches[name]
        if not data.get("weekday"):
            data.pop("weekday", None)


class SavedSearchForm(forms.Form):
    name = TextField(label=_("Name"), max_length=40)
    query = QueryField(_("Search"))

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["query"].required = True

    def clean_name(self) -> str:
        return " ".join(self.cleaned_data["name"].split())
