import re
from collections.abc import Mapping
from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.utils.translation import gettext_lazy as _

from downloads.models import DownloadTask
from project.accounts import names
from social import services
from social.models import Audience, Share

MOST_PEOPLE = 100
LONGEST_NAME = 150
TYPED_NAME = re.compile(r"[^\s,;、،]+")  # No name can have one of these separators.


class SearchForm(forms.Form):
    q = forms.CharField(
        label=_("Name"),
        required=False,
        max_length=LONGEST_NAME,
        widget=forms.SearchInput({"placeholder": _("Part of a name")}),
    )

    def clean_q(self) -> str:
        """In the form in which names are stored, so that full-width letters find them too."""
        return names.as_stored(self.cleaned_data["q"])


class ShareForm(forms.Form):
    """Who can open a download or a watch. It holds the list, so it is only for the owner."""

    PRIVATE = "PRIVATE"

    audience = forms.ChoiceField(
        choices=[(PRIVATE, _("Only me")), *Audience.choices], widget=forms.RadioSelect
    )
    people = forms.CharField(
        label=_("Their names"),
        required=False,
        help_text=_("Put commas between them. Only you see this list."),
        widget=forms.Textarea(
            {"rows": 2, "dir": "auto", "autocapitalize": "none", "spellcheck": "false"}
        ),
    )

    def __init__(self, download: DownloadTask, data: Mapping[str, Any] | None = None) -> None:
        share = Share.objects.filter(task=download).first()
        self.download = download
        self.stored_audience = share.audience if share else self.PRIVATE
        self.stored_names = sorted(each.username for each in share.people.all()) if share else []
        initial = {"audience": self.stored_audience, "people": ", ".join(self.stored_names)}
        super().__init__(data, initial=initial, auto_id="share_%s")

    def clean_people(self) -> list[User]:
        """The box keeps its names when another audience is picked, and they then mean nothing."""
        if self.cleaned_data.get("audience") != Audience.CHOSEN:
            return []
        typed = dict.fromkeys(TYPED_NAME.findall(names.as_stored(self.cleaned_data["people"])))
        if len(typed) > MOST_PEOPLE:
            message = _("You can choose up to %(limit)s people.")
            raise forms.ValidationError(message, params={"limit": MOST_PEOPLE})
        found = {name: self._person_called(name) for name in typed}
        if unknown := [name for name, person in found.items() if not person]:
            message = _("Nobody with an active account is called: %(names)s")
            raise forms.ValidationError(message, params={"names": ", ".join(unknown)})
        others = [each for each in found.values() if each and each.pk != self.download.user_id]
        if not others:
            raise forms.ValidationError(_("Name at least one other person."))
        return others

    def _person_called(self, name: str) -> User | None:
        """Someone deactivated may stay on the list, or they would hold up taking another off."""
        person = names.find(name) if len(name) <= LONGEST_NAME else None
        is_allowed = person and (person.is_active or person.username in self.stored_names)
        return person if is_allowed else None

    def save(self) -> None:
        if (audience := self.cleaned_data["audience"]) == self.PRIVATE:
            services.unshare(self.download)
        else:
            services.share(self.download, audience, self.cleaned_data["people"])
