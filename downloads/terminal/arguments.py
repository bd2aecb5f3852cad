"""The arguments that `export` and `watch` share."""

import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any, BinaryIO, TypeVar, cast

from django import forms
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.core.files import File
from django.utils import timezone

from downloads.forms import OptionsForm
from downloads.links import Found, LinkError, as_link, find_links, gather_links, require_links
from downloads.models.conditions import FILTERS, OPTIONS, Conditions
from downloads.models.task import BUILT_IN_ACCOUNT
from downloads.options import Option, fields
from downloads.search.query import Hint
from downloads.terminal import bad_input
from project.accounts.preferences import language_of, time_zone_of

F = TypeVar("F", bound=forms.Form)

METAVARS = {forms.IntegerField: "N", fields.MomentField: "DATE", fields.ZoneField: "ZONE"}


def add_options(parser: ArgumentParser, title: str, *options: Option) -> None:
    """The parser only collects their values. A form checks them, as it does on the site."""
    add = parser.add_argument_group(title).add_argument
    for each in options:
        if each.command_flags:
            add(*each.command_flags, dest=each.name, **_argument(each))


def _argument(option: Option) -> dict[str, Any]:
    help = option.help.replace("%", "%%")
    if option.is_switch:
        return {"action": "store_true", "help": help}
    if spellings := {each.lower(): each for each in option.choices}:
        return {
            "type": lambda typed: spellings.get(typed.lower(), typed),
            "metavar": "|".join(option.choices),
            "help": f"{help} Default: {option.default}." if option.default else help,
        }
    names = (name for kind, name in METAVARS.items() if isinstance(option.field, kind))
    return {"metavar": next(names, "TEXT"), "help": help}


def valid(form: F) -> F:
    """Raise the form's first error, under the flag that it is about."""
    for name, [error, *_] in form.errors.as_data().items():
        option = next(each for each in (*OPTIONS.values(), *FILTERS) if each.name == name)
        code = str(error.code) if error.code in Hint.values else ""
        raise bad_input(f"{option.command_flags[0]}: {error.messages[0]}", code)
    return form


def read_options(options: dict[str, Any], user: User) -> tuple[Conditions, int | None]:
    """Return the conditions, without filters, and `newest_videos`."""
    with timezone.override(zone := time_zone_of(user.pk)):
        values = valid(OptionsForm(options)).cleaned_data
    conditions = Conditions().with_options(values, user.pk).localized(zone, language_of(user.pk))
    return conditions, values["newest_videos"]


def read_links(typed: list[str], list_file: str | None = None) -> Found:
    arguments = list(map(as_link, typed))
    text = "\n".join(arguments)
    try:
        for argument in arguments:
            _require_usable(argument)
        if list_file is None:
            return gather_links(text)
        if list_file == "-":
            return gather_links(text, _standard_input())
        with Path(list_file).open("rb") as file:
            return gather_links(text, file)
    except LinkError as error:
        raise bad_input(error, error.code) from error
    except OSError as error:
        raise bad_input(f"Cannot read {list_file}: {error.strerror}.") from error


def _standard_input() -> BinaryIO:
    if sys.stdin is None:
        raise bad_input("Cannot read standard input: it is closed.")
    return cast(BinaryIO, File(sys.stdin.buffer, name="-"))


def _require_usable(argument: str) -> None:
    for refusal in find_links(argument).refused:
        raise bad_input(f"{refusal.text}: {refusal.message}", refusal.code)
    try:
        require_links(argument)
    except LinkError as error:
        raise bad_input(f"{argument[:100]}: {error}", error.code) from error


def owner(name: str | None) -> User:
    if name in (None, BUILT_IN_ACCOUNT):
        locked_out = {"is_active": False, "password": make_password(None)}
        return User.objects.get_or_create(username=BUILT_IN_ACCOUNT, defaults=locked_out)[0]
    if not (user := User.objects.filter(username=User.normalize_username(name)).first()):
        raise bad_input(f"There is no account named {name!r}.")
    if not user.is_active:
        raise bad_input(f"The account {name!r} is deactivated, so it may spend no quota.")
    return user
