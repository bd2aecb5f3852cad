"""The key and its proxy, the operator's code, and the real site's first account."""

import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.contrib.auth.forms import SetPasswordMixin, UsernameField
from django.contrib.auth.models import User
from django.utils.translation import gettext_lazy as _

from downloads.setup.checking import Verdict
from downloads.youtube.proxies import DIRECT, SCHEMES, Proxy
from project.accounts import names
from project.accounts.forms import NAME_HELP
from project.api_key import Credentials

AS_TYPED = {"autocomplete": "off", "autocapitalize": "none", "spellcheck": "false"}
AROUND_A_KEY = re.compile(r"""\A\s*(?:\w*key\s*=)?[\s"'“”‘’]*|[\s"'“”‘’]+\Z""", re.IGNORECASE)
AROUND_A_PASSWORD = re.compile(r"((?:\w+[:：][/／]{2})?+[^:：]*[:：])(.*)([@＠].*)")
OAUTH_PART = re.compile(r"\AGOCSPX-|\.apps\.googleusercontent\.com\Z")


class KeyForm(forms.Form):
    """The form is valid once `check` accepts the key and proxy. No page repeats the key."""

    key = forms.CharField(
        label=_("API key"),
        max_length=500,
        # Browsers fill a sign-in's password into a field that merely says "off".
        widget=forms.PasswordInput(AS_TYPED | {"autocomplete": "one-time-code"}),
    )
    proxy = forms.CharField(
        label=_("Proxy (optional)"),
        help_text=_(
            "Such as http://127.0.0.1:7890 or socks5h://127.0.0.1:1080. If this is empty, "
            "HTTPS_PROXY is used, or else on Windows and macOS the system's proxy. Enter the word "
            "direct to use none."
        ),
        required=False,
        max_length=500,
        widget=forms.TextInput(AS_TYPED),
    )

    def __init__(
        self,
        data: Any,
        check: Callable[[Credentials], Verdict],
        kept: Credentials | None = None,
    ) -> None:
        """The `kept` key and proxy stay wherever their field is left alone."""
        self.check, self.kept = check, kept or Credentials()
        self.verdict: Verdict | None = None
        super().__init__(data, initial={"proxy": _without_password(self.kept.proxy)})
        if self.kept.key:
            self.fields["key"].required = False
            self.fields["key"].help_text = _("Leave it empty to change only the proxy.")

    @property
    def credentials(self) -> Credentials:
        return Credentials(self.cleaned_data["key"], self.cleaned_data["proxy"])

    def clean_key(self) -> str:
        if not self.cleaned_data["key"]:
            return self.kept.key
        key = AROUND_A_KEY.sub("", self.cleaned_data["key"])
        if OAUTH_PART.search(key):
            raise forms.ValidationError(
                _("That belongs to an OAuth client. Under Credentials, create an API key instead.")
            )
        if not re.fullmatch(r"[\w.-]+", key, re.ASCII):
            raise forms.ValidationError(
                _("That holds characters that no API key has. Copy the key alone, and paste again.")
            )
        return key

    def clean_proxy(self) -> str:
        typed = self.cleaned_data["proxy"]
        if not typed or typed == self.initial["proxy"]:
            return self.kept.proxy if typed else ""
        setting = _in_ascii_but_for_password(typed).rstrip("/")
        if setting.lower() == DIRECT:
            return DIRECT
        proxy = Proxy.parse(setting)
        if proxy.scheme not in SCHEMES:
            raise forms.ValidationError(
                _("A proxy's address must begin with http://, https://, socks5:// or socks5h://.")
            )
        if not _is_host_and_port(proxy.url):
            raise forms.ValidationError(
                _("Give the proxy's host and port, such as http://127.0.0.1:7890.")
            )
        return setting

    def clean(self) -> None:
        if self.data.get("key"):
            self["key"].help_text = _("A key is never shown again, so paste it once more.")
        # All that the page repeats. What is no proxy may be the key, in the wrong field.
        self.data = {"proxy": _without_password(self.cleaned_data.get("proxy", ""))}
        if not self.errors:
            self.verdict = self.check(self.credentials)
            if not self.verdict.is_usable:
                raise forms.ValidationError(str(self.verdict.finding))


def _without_password(proxy: str) -> str:
    return proxy if proxy in ("", DIRECT) else Proxy.parse(proxy).url


def _in_ascii_but_for_password(proxy: str) -> str:
    if not (parts := AROUND_A_PASSWORD.fullmatch(proxy)):
        return _in_ascii_punctuation(proxy)
    before, password, after = parts.groups()
    return _in_ascii_punctuation(before) + password + _in_ascii_punctuation(after)


def _in_ascii_punctuation(text: str) -> str:
    """A Chinese keyboard types full-width colons and stops."""
    return unicodedata.normalize("NFKC", text).replace("。", ".")


def _is_host_and_port(url: str) -> bool:
    with suppress(ValueError):
        parts = urlsplit(url)
        is_bare = not (parts.path.strip("/") or parts.query or parts.fragment or " " in url)
        return bool(parts.hostname and parts.port) and is_bare
    return False


class CodeForm(forms.Form):
    code = forms.CharField(label=_("Set-up code"), max_length=50, widget=forms.TextInput(AS_TYPED))


class FirstAccountForm(SetPasswordMixin, forms.Form):
    """This is no model form, which would compare the name with the demo's accounts."""

    username = UsernameField(
        label=_("Username"),
        help_text=NAME_HELP,
        max_length=User._meta.get_field("username").max_length,
        validators=[names.validate],
    )
    password1, password2 = SetPasswordMixin.create_password_fields()
    password2.help_text = ""

    def clean(self) -> None:
        self.validate_passwords()
        self.validate_password_for_user(User(username=self.cleaned_data.get("username", "")))
