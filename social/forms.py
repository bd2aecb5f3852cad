from django import forms
from django.utils.translation import gettext_lazy as _

from project.accounts import names
from social.models import Audience


class SearchForm(forms.Form):
    q = forms.CharField(
        label=_("Name"),
        required=False,
        max_length=150,
        widget=forms.SearchInput({"placeholder": _("Part of a name")}),
    )

    def clean_q(self) -> str:
        """In the form in which names are stored, so that full-width letters find them too."""
        return names.as_stored(self.cleaned_data["q"])


class ShareForm(forms.Form):
    PRIVATE = "PRIVATE"

    audience = forms.ChoiceField(
        choices=[(PRIVATE, _("Only me")), *Audience.choices], widget=forms.RadioSelect
    )
