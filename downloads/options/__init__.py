"""How an option or a filter is declared. The declarations are in `downloads.models`.

Every front validates with the option's form field, so all of them have the same bounds.
"""

import dataclasses
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime, tzinfo
from typing import TYPE_CHECKING, Any, TypeVar

from django import forms

from downloads.clock import with_zone
from downloads.options.fields import TextField

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

F = TypeVar("F", bound=forms.Form)


@dataclass(frozen=True)
class Option:
    field: forms.Field  # It has the type, the bounds and the label.
    help: str  # For `--help` and the API's docs.
    # What About and pages say of it, with %(value)s. A function of the value may say it.
    phrase: "StrOrPromise | Callable[[Any], StrOrPromise | None]" = ""
    name: str = ""  # In forms and the API. It is the key unless it is given.
    flags: tuple[str, ...] | None = None  # The commands have `--its-name` unless these are given.
    key: str = ""  # The attribute that declares it, which is also its key in the stored JSON.
    default: Any = None  # Unless it is given, what the field makes of an empty value.

    def __post_init__(self) -> None:
        self.field.required = False
        if self.default is None:
            object.__setattr__(self, "default", self.field.clean(None))

    @property
    def command_flags(self) -> tuple[str, ...]:
        return (f"--{self.name.replace('_', '-')}",) if self.flags is None else self.flags

    @property
    def choices(self) -> list[str]:
        return [value for value, _ in getattr(self.field, "choices", ())]

    @property
    def is_switch(self) -> bool:
        return isinstance(self.field, forms.BooleanField)

    @property
    def is_free_text(self) -> bool:
        """Such text may name a commenter, so it is withheld from others and erased at expiry."""
        return isinstance(self.field, TextField)

    def describe(self, value: Any, zone: tzinfo) -> str:
        """Return the option's phrase, or "" if the value is the default."""
        if value == self.default:
            return ""
        if callable(self.phrase):
            return str(self.phrase(value) or "")
        shown = with_zone(value, zone) if isinstance(value, datetime) else value
        return self.phrase % {"value": shown}


def declare(*parts: Any, compare: bool = True, **named_parts: Any) -> Any:
    """Declare a field of a dataclass that is also an option, with the arguments of `Option`."""
    option = Option(*parts, **named_parts)
    return dataclasses.field(default=option.default, compare=compare, metadata={Option: option})


def declared_in(record: type) -> list[Option]:
    return [
        replace(option, key=each.name, name=option.name or each.name)
        for each in dataclasses.fields(record)
        if (option := each.metadata.get(Option))
    ]


def with_fields(*options: Option) -> Callable[[type[F]], type[F]]:
    """Give a form class a field for each option."""

    def add(form: type[F]) -> type[F]:
        form.declared_fields.update({each.name: each.field for each in options})
        return form

    return add


def by_key(options: list[Option], cleaned: Mapping[str, Any]) -> dict[str, Any]:
    """Return the values that a form was given, under the keys of their dataclass."""
    values = {each.key: cleaned.get(each.name) for each in options}
    return {key: value for key, value in values.items() if value not in (None, "")}
