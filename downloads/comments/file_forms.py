"""How a file is to be written. None of this costs quota."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Self, cast

from django import forms
from django.utils import translation
from django.utils.translation import gettext_lazy as _

from downloads import clock, formats
from downloads.models.conditions import WORKBOOK, Conditions, Layout, Order


class BoxThatSaysNo(forms.CheckboxInput):
    """Sends "false" when it is not ticked, so that a request without the field changes nothing."""

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> Any:
        form = {key: each for key, each in self.attrs.items() if key == "form"}
        unticked = forms.HiddenInput(form).render(name, "false")
        return unticked + super().render(name, value, attrs, renderer)

    def value_from_datadict(self, data: Mapping[str, Any], files: Any, name: str) -> Any:
        return bool(super().value_from_datadict(data, files, name)) if name in data else None


class WritingForm(forms.Form):
    format = forms.ChoiceField(label=_("Format"), choices=formats.choices, required=False)
    layout = forms.ChoiceField(label=_("Layout"), choices=Layout, required=False)
    pseudonyms = forms.NullBooleanField(
        label=_("Replace names with pseudonyms"), required=False, widget=BoxThatSaysNo
    )

    def __init__(
        self, *args: Any, time_zone: str | None = None, language: str | None = None, **options: Any
    ) -> None:
        """Only scripts name a zone or a language."""
        super().__init__(*args, **options)
        self._named = time_zone, language

    @classmethod
    def like(cls, conditions: Conditions, user_id: int | None, *, is_file: bool = True) -> Self:
        """For another file of the same comments."""
        has_layout = is_file and conditions.format == WORKBOOK
        form = cls(
            initial={
                "format": conditions.format,
                "layout": conditions.layout if has_layout else Layout.READING,
                "order": conditions.order,
                "pseudonyms": bool(conditions.pseudonyms_of),
            }
        )
        form.fields["pseudonyms"].disabled = conditions.has_others_pseudonyms(user_id)
        return form

    def applied_to(self, conditions: Conditions, user_id: int) -> Conditions:
        data = self.cleaned_data
        chosen = replace(
            conditions.with_pseudonyms(user_id, wanted=data["pseudonyms"]),
            format=data["format"] or conditions.format,
            order=data.get("order") or conditions.order,
            layout=data["layout"] or Layout.DATA.value,
        )
        return chosen.naming(*self._named).localized(clock.zone_name(), translation.get_language())


class FileForm(WritingForm):
    order = forms.ChoiceField(label=_("Order of threads"), choices=Order, required=False)

    field_order = ["format", "layout", "order"]

    def without_ranking(self) -> Self:
        """For stored comments that were fetched by time."""
        orders = [choice for choice in Order.choices if choice[0] != Order.RELEVANCE]
        cast(forms.ChoiceField, self.fields["order"]).choices = orders
        return self


class ExportForm(WritingForm):
    """It is sent as part of the filter form, so that the file has what is typed there."""

    format = forms.ChoiceField(label=_("Export as"), choices=formats.choices)

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.auto_id = "export_%s"
        for field in self.fields.values():
            field.widget.attrs["form"] = "filters"

    def keeping(self, data: Mapping[str, Any]) -> Self:
        """Apply sends these fields too, and must not undo what was chosen."""
        for name, field in self.fields.items():
            if name in data and not field.disabled:
                chosen = field.widget.value_from_datadict(data, cast(Any, {}), name)
                self.initial = {**self.initial, name: chosen}
        return self
