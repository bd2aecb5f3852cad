"""What people type about codebooks. The pages, the API and the command share these."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from downloads import limits
from downloads.models import Codebook, Label
from downloads.options.fields import TextField

SEPARATORS = ";；"  # They part the labels in a cell.
AUTO = {"dir": "auto"}


class Named(forms.BaseForm):
    def clean_name(self) -> str:
        name = " ".join(self.cleaned_data["name"].split())
        TextField().validate(name)
        return name


class CodebookForm(Named, forms.ModelForm):
    class Meta:
        model = Codebook
        fields = ["name", "takes_one", "is_blind"]
        widgets = {"name": forms.TextInput(AUTO)}


class SettingsForm(CodebookForm):
    """It gives only what was changed in it, so an old tab cannot open a blind codebook unasked."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        for field in self.fields.values():
            field.show_hidden_initial = True

    @property
    def changes(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in self.changed_data}


class LabelForm(Named, forms.ModelForm):
    class Meta:
        model = Label
        fields = ["name", "colour", "definition"]
        widgets = {"name": forms.TextInput(AUTO), "definition": forms.Textarea({"rows": 2, **AUTO})}

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["colour"].required = False  # It then gets the one that is least used.

    def clean_name(self) -> str:
        if set(name := super().clean_name()) & set(SEPARATORS):
            raise forms.ValidationError(
                _("A semicolon parts the labels in a file, so no name has one.")
            )
        if name == "NA":
            raise forms.ValidationError(_("R writes NA for an empty cell, so choose another name."))
        return name


class MemberForm(forms.Form):
    member = TextField(label=_("A colleague's name"))


class LinesField(TextField):
    def to_python(self, value: object) -> str:
        """A browser counts a line break as one character, and sends it as two."""
        return (super().to_python(value) or "").replace("\r\n", "\n")


class NoteForm(forms.Form):
    text = LinesField(max_length=limits.NOTE_CHARACTERS)
