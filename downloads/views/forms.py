from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.utils.translation import gettext_lazy as _

from downloads import limits, queue
from downloads.comments.file_forms import FileForm
from downloads.forms import EveryForm as EveryForm
from downloads.forms import WatchForm as WatchForm
from downloads.links import Found, LinkError, gather_links, name_of_list
from downloads.models import Subscription
from downloads.models.conditions import OPTIONS, SCOPE_OPTIONS, Conditions
from downloads.options import with_fields
from downloads.refusals import Refused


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


class LinkBox(forms.Textarea):
    def format_value(self, value: Any) -> str | None:
        """A page that repeated a huge paste would take many times its size in memory."""
        return super().format_value(value) if len(value or "") <= limits.MEGABYTE else None


@with_fields(*SCOPE_OPTIONS, OPTIONS["fresh"])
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
        return queue.submit(
            user,
            self.found.links,
            self.conditions(user),
            newest_videos=self.cleaned_data["newest_videos"],
            refresh=self.cleaned_data["fresh"],
            left_out=self.found.refused,
            label=name_of_list(self.dropped_file),
        )

    @property
    def dropped_file(self) -> str:
        """The name of the upload. A browser cannot be given it back with the rest of the form."""
        return str(self.files.get("file", ""))

    @property
    def folded_fields(self) -> list[forms.BoundField]:
        return [self["file"], *(self[each.name] for each in SCOPE_OPTIONS)]
