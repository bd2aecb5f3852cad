"""How a file is to be written. None of this costs quota."""

from collections.abc import Mapping
from typing import Any, Self, cast

from django import forms
from django.utils.translation import gettext_lazy as _

from downloads.forms import ConditionsForm
from downloads.models.conditions import OPTIONS, Conditions, Layout, Order
from downloads.options import with_fields


@with_fields(OPTIONS["format"], OPTIONS["layout"], OPTIONS["pseudonyms"])
class WritingForm(ConditionsForm):
    @classmethod
    def like(cls, conditions: Conditions, user_id: int | None, *, is_file: bool = True) -> Self:
        """Preset the form with the options of an existing download."""
        has_layout = is_file and conditions.file_format.has_layouts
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


@with_fields(OPTIONS["order"])
class FileForm(WritingForm):
    field_order = ["format", "layout", "order"]

    def without_ranking(self) -> Self:
        """Comments that were fetched by time cannot be put in YouTube's ranking."""
        orders = [choice for choice in Order.choices if choice[0] != Order.RELEVANCE]
        cast(forms.ChoiceField, self.fields["order"]).choices = orders
        return self


class ExportForm(WritingForm):
    """It is sent as part of the filter form, so that the file has what is typed there."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.auto_id = "export_%s"
        self.fields["format"].label, self.fields["format"].required = _("Export as"), True
        for field in self.fields.values():
            field.widget.attrs["form"] = "filters"

    def keeping(self, data: Mapping[str, Any]) -> Self:
        """The Apply button sends these fields too, and the next page must keep their values."""
        for name, field in self.fields.items():
            if name in data and not field.disabled:
                chosen = field.widget.value_from_datadict(data, cast(Any, {}), name)
                self.initial = {**self.initial, name: chosen}
        return self
