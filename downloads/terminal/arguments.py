"""The arguments that `export`, `videos` and `watch` share."""

import sys
from argparse import ArgumentParser
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, Self, TypeVar, cast

from django import forms
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.core.files import File
from django.utils import timezone

from downloads.forms import OptionsForm
from downloads.links import (
    Found,
    Kind,
    LinkError,
    LinkRefusal,
    as_link,
    as_words,
    find_links,
    gather_links,
    name_of_list,
    require_links,
)
from downloads.models import Sender
from downloads.models.conditions import FILTERS, OPTIONS, Conditions
from downloads.models.task import BUILT_IN_ACCOUNT
from downloads.models.video_scope import VIDEO_OPTIONS, VideoScope
from downloads.options import Option, fields
from downloads.refusals import LabelRefusal
from downloads.search.query import Hint
from downloads.terminal import bad_input
from project.accounts.preferences import language_of, time_zone_of
from project.server import first_run

F = TypeVar("F", bound=forms.Form)

METAVARS = {
    forms.IntegerField: "N",
    fields.MomentField: "DATE",
    fields.ZoneField: "ZONE",
    fields.CodeField: "CODE",
    fields.NameField: "NAME",
}


@dataclass(frozen=True)
class Request:
    """What a command asks the queue for."""

    user: User
    found: Found
    conditions: Conditions
    options: dict[str, Any]  # What `queue.submit` takes beside the links and the conditions.
    no_wait: bool

    @classmethod
    def read(cls, options: dict[str, Any], found: Found, **more: Any) -> Self:
        first_run.prepare()
        user = owner(options["user"])
        conditions, video_scope = read_options(options, user)
        own = {
            "video_scope": video_scope,
            "left_out": found.refused,
            "label": _label(options, found, user),
            "sender": Sender.COMMAND,
        }
        return cls(user, found, conditions, own | more, bool(options.get("no_wait")))


def _label(options: dict[str, Any], found: Found, user: User) -> str:
    """Reading a playlist's title costs a unit, so its id is the name where nobody sees it."""
    if (path := Path(options["list_file"] or "")).suffix:  # A pipe has no ending.
        return name_of_list(path.name)
    is_unseen = user.username == BUILT_IN_ACCOUNT and options["output"] is not None
    first, *others = found.links
    return first.value[:100] if is_unseen and first.kind == Kind.PLAYLIST and not others else ""


def add_videos(parser: ArgumentParser) -> None:
    """Add what names the videos, and who waits for them."""
    add = parser.add_argument
    # With "*", argparse would take none as soon as it has read an argument that comes before them.
    links = add(
        "links", nargs="+", default=[], metavar="LINK", help="A video, playlist or channel."
    )
    links.required = False
    add("--from", dest="list_file", metavar="FILE", help="A list of links. - is standard input.")
    add("--user", metavar="NAME", help="The account that owns the download.")
    add("--wait-for-quota", action="store_true", help="When quota ends, wait for the reset.")
    add("--demo", action="store_true", help="Use made-up videos and no key.")
    add_options(parser, "which videos", OPTIONS["find"], *VIDEO_OPTIONS)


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
    if isinstance(option.field, fields.SeveralField):
        return {"action": "append", "metavar": ",".join(option.choices), "help": help}
    if isinstance(option.field, fields.NamesField):
        return {"action": "append", "metavar": "NAME", "help": help}
    if spellings := {each.lower(): each for each in option.choices}:
        return {
            "type": lambda typed: spellings.get(typed.lower(), typed),
            "metavar": "|".join(option.choices),
            "help": f"{help} Default: {option.default}." if option.default else help,
        }
    usual = f" Default: {option.default}." if option.default else ""
    names = (name for kind, name in METAVARS.items() if isinstance(option.field, kind))
    return {"metavar": next(names, "TEXT"), "help": help + usual}


def valid(form: F) -> F:
    """Raise the form's first error, under the flag that it is about."""
    for name, [error, *_] in form.errors.as_data().items():
        option = next(each for each in (*OPTIONS.values(), *FILTERS) if each.name == name)
        code = str(error.code) if error.code in (*Hint.values, *LabelRefusal.values) else ""
        raise bad_input(f"{option.command_flags[0]}: {error.messages[0]}", code)
    return form


def read_options(options: dict[str, Any], user: User) -> tuple[Conditions, VideoScope]:
    """The conditions have no filters."""
    with timezone.override(zone := time_zone_of(user.pk)):
        form = valid(OptionsForm(options))
    conditions = Conditions().with_options(form.cleaned_data, user.pk)
    return conditions.localized(zone, language_of(user.pk)), form.video_scope


def read_found(options: dict[str, Any]) -> Found:
    """Return the search, the links that were typed and those of the list."""
    find = valid(OptionsForm({"find": options["find"]})).cleaned_data["find"]
    arguments, list_file = list(map(as_link, options["links"])), options.get("list_file")
    gather = partial(gather_links, "\n".join(arguments), find=find)
    try:
        for argument in arguments:
            _require_usable(argument)
        if list_file is None:
            return gather()
        if list_file == "-":
            return gather(_standard_input())
        with Path(list_file).open("rb") as file:
            return gather(file)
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
        is_words = error.code == LinkRefusal.NO_LINKS and as_words(argument)
        hint = " To search YouTube for these words, use --find." if is_words else ""
        raise bad_input(f"{argument[:100]}: {error}{hint}", error.code) from error


def owner(name: str | None) -> User:
    if name in (None, BUILT_IN_ACCOUNT):
        locked_out = {"is_active": False, "password": make_password(None)}
        return User.objects.get_or_create(username=BUILT_IN_ACCOUNT, defaults=locked_out)[0]
    if not (user := User.objects.filter(username=User.normalize_username(name)).first()):
        raise bad_input(f"There is no account named {name!r}.")
    if not user.is_active:
        raise bad_input(f"The account {name!r} is deactivated, so it may spend no quota.")
    return user
