from collections.abc import Sequence
from typing import Any, Self, cast
from urllib.parse import urlencode

from django import forms
from django.contrib.auth.models import User
from django.utils.translation import gettext_lazy as _

from downloads import limits, queue
from downloads.forms import ConditionsForm
from downloads.links import (
    Found,
    Kind,
    LinkError,
    LinkRefusal,
    as_words,
    gather_links,
    name_of_list,
)
from downloads.models import Memberships, Purpose, Subscription
from downloads.models.conditions import (
    COLUMN_OPTIONS,
    OPTIONS,
    SCOPE_OPTIONS,
    Conditions,
    Layout,
    Order,
)
from downloads.models.video_scope import LIST_OPTIONS, PERIOD_OPTIONS
from downloads.options import with_fields
from downloads.refusals import Refused


def typed_into(form: forms.Form) -> dict[str, str]:
    """An address carries a refused form, so that it outlasts Back and the page's updates."""
    return {name: form.data.get(name, "")[: limits.KEPT_CHARACTERS] for name in form.fields}


class NameForm(forms.Form):
    name = forms.CharField(
        label=_("Name"),
        required=False,
        max_length=limits.NAME_CHARACTERS,
        help_text=_("Leave it empty for the title of its first link."),
        widget=forms.TextInput({"dir": "auto"}),
    )

    def clean_name(self) -> str:
        return " ".join(self.cleaned_data["name"].split())


class SubscriptionForm(forms.ModelForm):
    class Meta:
        model = Subscription
        fields = ["downloads", "digests"]


@with_fields(*(OPTIONS[name] for name in ("format", "layout", "order", "pseudonyms")))
class FileForm(ConditionsForm):
    """How a file is to be written."""


@with_fields(OPTIONS["summaries"], *COLUMN_OPTIONS)
class ExportForm(FileForm):
    @classmethod
    def like(
        cls,
        conditions: Conditions,
        orders: Sequence[Order],
        memberships: Memberships,
        *,
        is_file: bool,
    ) -> Self:
        """Preset the form with the options of an existing download."""
        has_layout = is_file and conditions.file_format.has_layouts
        form = cls(
            initial={
                "format": conditions.format,
                "layout": conditions.layout if has_layout else Layout.READING,
                "order": conditions.order,
                "pseudonyms": bool(conditions.pseudonyms_of),
                "summaries": conditions.summaries,
                "video_columns": conditions.video_columns,
                "label_columns": [
                    e.title for e in memberships.codebooks if e.pk in conditions.label_columns
                ],
                "per_coder": conditions.per_coder,
            }
        )
        cast(forms.ChoiceField, form.fields["order"]).choices = [(e.value, e.label) for e in orders]
        form.fields["pseudonyms"].disabled = conditions.has_others_pseudonyms(memberships.user_id)
        titles = [(each.title, each.title) for each in memberships.codebooks]
        cast(forms.ChoiceField, form.fields["label_columns"]).choices = titles
        return form


class LinkBox(forms.Textarea):
    def format_value(self, value: Any) -> str | None:
        """A page that repeated a huge paste would take many times its size in memory."""
        return super().format_value(value) if len(value or "") <= limits.MEGABYTE else None


@with_fields(*SCOPE_OPTIONS, *LIST_OPTIONS, OPTIONS["choose"], OPTIONS["fresh"])
class SubmitForm(FileForm):
    links = forms.CharField(
        label=_("YouTube links"),
        required=False,
        widget=LinkBox(
            {"rows": 3, "placeholder": "https://www.youtube.com/watch?v=…", "spellcheck": "false"}
        ),
    )
    file = forms.FileField(
        label=_("Or upload a list of links (a workbook, or any text file)"),
        required=False,
        allow_empty_file=True,
    )

    found: Found

    def clean(self) -> None:
        super().clean()
        data = self.cleaned_data
        try:
            self.found = gather_links(data.get("links", ""), data.get("file"))
        except LinkError as error:
            self.refuse(error)

    def refuse(self, refusal: Refused) -> None:
        self.add_error("links", forms.ValidationError(str(refusal), code=refusal.code))

    def conditions(self, user: User) -> Conditions:
        return self.applied_to(Conditions(), user.pk)

    def submit(self, user: User) -> queue.Receipt:
        """A search is always listed first, since nobody can know what it will find."""
        has_search = any(each.kind == Kind.SEARCH for each in self.found.links)
        return queue.submit(
            user,
            self.found.links,
            self.conditions(user),
            purpose=Purpose.LIST if has_search or self.cleaned_data["choose"] else Purpose.FETCH,
            video_scope=self.video_scope,
            refresh=self.cleaned_data["fresh"],
            left_out=self.found.refused,
            label=name_of_list(self.dropped_file),
        )

    @property
    def dropped_file(self) -> str:
        """A browser cannot be given an upload back with the form, so the page names it."""
        return str(self.files.get("file", ""))

    @property
    def search_offer(self) -> tuple[str, str] | None:
        """If the box holds words and no link, return them and the query of the search's form."""
        if not self.is_bound or self.files or not self.has_error("links", LinkRefusal.NO_LINKS):
            return None
        if not (words := as_words(self["links"].data or "")):
            return None
        kept = {each.name: self.data.get(each.name) for each in PERIOD_OPTIONS + SCOPE_OPTIONS}
        return words, urlencode({"find": words} | {k: value for k, value in kept.items() if value})

    @property
    def video_options(self) -> list[forms.BoundField]:
        return [self[each.name] for each in (*LIST_OPTIONS, OPTIONS["choose"])]

    @property
    def options(self) -> list[forms.BoundField]:
        others = {"links", "file", "fresh", *(each.name for each in self.video_options)}
        return [each for each in self if each.name not in others]

    @property
    def has_options(self) -> bool:
        return is_any_set([self["file"], *self.options, *self.video_options])


def is_any_set(fields: Sequence[forms.BoundField]) -> bool:
    """Return whether a fold holds anything that is wrong, or not as in an empty form."""
    values = ((each, each.data or each.value()) for each in fields)
    return any(each.errors or (value and value != _first_choice(each)) for each, value in values)


def _first_choice(field: forms.BoundField) -> object:
    return next((value for value, _label in getattr(field.field, "choices", ())), None)
