from typing import Any

from django import forms
from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.models import User
from django.utils.translation import gettext_lazy as _

from project.accounts import names


class FreeName(forms.ModelForm):
    """For every form that names or renames a person."""

    def clean_username(self) -> str:
        name: str = self.cleaned_data["username"]
        if name != self.instance.username:
            names.require_free(name, owner=self.instance.pk)
        return name


class SignUpForm(FreeName, UserCreationForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["username"].help_text = _(
            "Everyone who signs in here can see it. Use letters of any language, digits "
            "and @ . + - _"
        )
        self.fields["password2"].help_text = ""

    def taken_name(self) -> str | None:
        """The name, if all that is wrong with the form is that someone has it."""
        if list(self.errors) != ["username"] or not self.has_error("username", "unique"):
            return None
        return self.fields["username"].to_python(self["username"].data)


class DeleteAccountForm(forms.Form):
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
