from typing import Any

from django import forms
from django.conf import settings
from django.contrib.auth.forms import PasswordChangeForm, UserCreationForm
from django.contrib.auth.models import User
from django.utils.translation import gettext_lazy as _

from project.accounts import names, tokens
from project.models import Invitation, Token

NAME_HELP = _(
    "Everyone who signs in here can see it. Use letters of any language, digits and @ . + - _"
)
ADDRESS_HELP = _("You get a link to confirm it. It can then reset a forgotten password.")


class UniqueNameMixin(forms.ModelForm):
    """Refuses a name that is too like another, in any form that names or renames a person."""

    def clean_username(self) -> str:
        name: str = self.cleaned_data["username"]
        if name != self.instance.username:
            names.require_free(name, owner=self.instance.pk)
        return name


class SignUpForm(UniqueNameMixin, UserCreationForm):
    class Meta(UserCreationForm.Meta):
        fields = ("username", "email")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["username"].help_text = NAME_HELP
        self.fields["password2"].help_text = ""
        if settings.EMAIL_URL:
            self.fields["email"].label = _("Mail address (optional)")
            self.fields["email"].help_text = ADDRESS_HELP
        else:
            del self.fields["email"]

    def taken_name(self) -> str | None:
        """Return the name if all that is wrong with the form is that someone has it."""
        if list(self.errors) != ["username"] or not self.has_error("username", "unique"):
            return None
        return self.fields["username"].to_python(self["username"].data)


class ChangePasswordForm(PasswordChangeForm):
    revoke_tokens = forms.BooleanField(
        label=_("Revoke my API tokens too"),
        help_text=_("Anyone who knew the old password could have made one."),
        initial=True,
        required=False,
    )

    def save(self, commit: bool = True) -> Any:
        if not self.cleaned_data["revoke_tokens"]:
            tokens.keep(self.user)
        return super().save(commit)


class PasswordForm(forms.Form):
    """Asks for the password, where a browser that was left signed in must not be enough."""

    password = forms.CharField(
        label=_("Your password"),
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "current-password"}),
    )

    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.user = user

    def clean_password(self) -> str:
        password: str = self.cleaned_data["password"]
        if not self.user.check_password(password):
            raise forms.ValidationError(_("That is not your password."))
        return password


class AddressForm(PasswordForm):
    email = forms.EmailField(
        label=_("Mail address"),
        help_text=ADDRESS_HELP,
        required=False,
        max_length=User._meta.get_field("email").max_length,
    )
    field_order = ["email", "password"]


class TokenForm(forms.Form):
    label = forms.CharField(
        label=_("What the token is for"),
        max_length=Token._meta.get_field("label").max_length,
        widget=forms.TextInput({"dir": "auto", "autocomplete": "off"}),
    )

    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.user = user

    def clean_label(self) -> str:
        label = " ".join(self.cleaned_data["label"].split())
        if label in self.user.tokens.values_list("label", flat=True):
            raise forms.ValidationError(
                _("You have a token with this name. If you did not copy it, revoke it first.")
            )
        if not tokens.has_room(self.user):
            raise forms.ValidationError(
                _("You can have %(limit)s tokens. Revoke one first."),
                params={"limit": tokens.MOST_PER_PERSON},
            )
        return label


class InvitationForm(forms.Form):
    invitee = forms.CharField(
        label=_("Their name or mail address"),
        help_text=_("This tells the invitations apart. They choose their own name and password."),
        max_length=Invitation._meta.get_field("invitee").max_length,
        widget=forms.TextInput({"dir": "auto", "autocomplete": "off"}),
    )

    def clean_invitee(self) -> str:
        return " ".join(self.cleaned_data["invitee"].split())
