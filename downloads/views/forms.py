from datetime import date, datetime, time
from typing import Any

from django import forms
from django.conf import settings
from django.contrib.auth.models import User
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from downloads import limits, queue
from downloads.comments.file_forms import FileForm
from downloads.comments.forms import QueryField
from downloads.links import Found, LinkError, gather_links, name_of_list
from downloads.models import Sender, Subscription
from downloads.models.conditions import LARGEST_NUMBER, Conditions, Order
from downloads.models.watch import Every
from downloads.refusals import Refused

EARLIEST_DAY = date(2005, 1, 1)  # YouTube began that year.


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


class EveryForm(forms.Form):
    every = forms.ChoiceField(label=_("Check it"), choices=Every, initial=Every.DAY)


class WatchForm(EveryForm):
    mails = forms.BooleanField(
        label=_("Mail me when it finds something, or keeps failing"), required=False
    )
    mail_query = QueryField(_("Only for comments that match"))

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        if not settings.EMAIL_URL:
            del self.fields["mails"], self.fields["mail_query"]


class SubscriptionForm(forms.ModelForm):
    class Meta:
        model = Subscription
        fields = ["downloads", "digests"]


class LinkBox(forms.Textarea):
    def format_value(self, value: Any) -> str | None:
        """A page that repeated a huge paste would take many times its size in memory."""
        return super().format_value(value) if len(value or "") <= limits.MEGABYTE else None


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
    newest = forms.IntegerField(
        label=_("Only the newest … threads"), required=False, min_value=1, max_value=LARGEST_NUMBER
    )
    since = forms.DateField(
        label=_("Only threads since"),
        required=False,
        widget=forms.DateInput({"type": "date"}, format="%Y-%m-%d"),
    )
    no_replies = forms.BooleanField(label=_("No replies"), required=False)
    newest_videos = forms.IntegerField(
        label=_("Only the newest … videos of a list or channel"),
        required=False,
        min_value=1,
        max_value=limits.VIDEOS_PER_BATCH,
    )
    fresh = forms.BooleanField(required=False)

    found: Found

    def clean_since(self) -> datetime | None:
        if not (day := self.cleaned_data["since"]):
            return None
        if day > timezone.localdate():
            raise forms.ValidationError(_("This day is in the future."))
        return datetime.combine(max(day, EARLIEST_DAY), time.min, timezone.get_current_timezone())

    def clean(self) -> None:
        data = self.cleaned_data
        if data.get("order") == Order.RELEVANCE and (data.get("newest") or data.get("since")):
            self.add_error("order", _("YouTube's ranking cannot be limited by number or date."))
        try:
            self.found = gather_links(data.get("links", ""), data.get("file"))
        except LinkError as error:
            self.refuse(error)

    def refuse(self, refusal: Refused) -> None:
        self.add_error("links", forms.ValidationError(str(refusal), code=refusal.code))

    def conditions(self, user: User) -> Conditions:
        data = self.cleaned_data
        scope = Conditions(
            newest=data["newest"], since=data["since"], replies=not data["no_replies"]
        )
        return self.applied_to(scope, user.pk)

    def submit(self, user: User, sender: Sender = Sender.PAGE) -> queue.Receipt:
        return queue.submit(
            user,
            self.found.links,
            self.conditions(user),
            newest_videos=self.cleaned_data["newest_videos"],
            refresh=self.cleaned_data["fresh"],
            left_out=self.found.refused,
            label=name_of_list(self.dropped_file),
            sender=sender,
        )

    @property
    def dropped_file(self) -> str:
        """The name of the upload. A browser cannot be given it back with the rest of the form."""
        return str(self.files.get("file", ""))

    @property
    def folded_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in ("file", "newest", "since", "newest_videos", "no_replies")]
