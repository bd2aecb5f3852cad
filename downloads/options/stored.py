"""Turns dataclasses of options into JSON and back, going by the types of their fields."""

from contextlib import suppress
from datetime import MAXYEAR, MINYEAR, UTC, datetime
from functools import cache
from types import UnionType
from typing import Any, Self, get_args, get_origin, get_type_hints

from downloads.options import Option, declared_in
from downloads.options.fields import FIRST_YEAR, LAST_YEAR

# Older versions stored times in Python's first and last year, which not every zone can show.
# They are read as these, which let the same comments through, and which a form takes in any zone.
IN_PLACE_OF_YEAR = {
    MINYEAR: datetime(FIRST_YEAR, 1, 2, tzinfo=UTC),
    MAXYEAR: datetime(LAST_YEAR, 12, 31, tzinfo=UTC),
}


class InvalidConditions(ValueError):
    pass


class Stored:
    """A dataclass's JSON leaves out defaults, so a new field changes no stored value."""

    def __post_init__(self) -> None:
        for option in self._options_with_choices():
            value = getattr(self, option.key)
            chosen = value if isinstance(value, tuple) else [value]
            if value != option.default and not all(each in option.choices for each in chosen):
                raise InvalidConditions(f"unknown {option.name} {value!r}")

    def to_json(self) -> dict[str, Any]:
        defaults = vars(type(self)())
        values = {key: getattr(self, key) for key in self._types()}
        return {key: _written(value) for key, value in values.items() if value != defaults[key]}

    @classmethod
    def from_json(cls, data: object) -> Self:
        if not isinstance(data, dict):
            raise InvalidConditions(f"{cls.__name__.lower()} cannot be {data!r}")
        given = {key: kind for key, kind in cls._types().items() if data.get(key) is not None}
        return cls(**{key: _read(key, kind, data[key]) for key, kind in given.items()})

    @classmethod
    @cache
    def _options_with_choices(cls) -> list[Option]:
        return [each for each in declared_in(cls) if each.choices]

    @classmethod
    @cache
    def _types(cls) -> dict[str, Any]:
        """Return each field's type, without its `| None`."""
        return {
            key: get_args(hint)[0] if isinstance(hint, UnionType) else hint
            for key, hint in get_type_hints(cls).items()
        }


def _written(value: object) -> object:
    if isinstance(value, datetime):
        return value.astimezone(UTC).isoformat()
    if isinstance(value, tuple):
        return list(map(_written, value))
    return value.to_json() if isinstance(value, Stored) else value


def _read(key: str, kind: Any, value: object) -> object:
    if get_origin(kind) is tuple:
        if isinstance(value, list):
            return tuple(_read(key, get_args(kind)[0], each) for each in value)
    elif issubclass(kind, Stored):
        return kind.from_json(value)
    elif kind is datetime and isinstance(value, str):
        with suppress(ValueError):
            return _read_time(value)
    elif isinstance(value, kind):
        return value
    raise InvalidConditions(f"{key} cannot be {value!r}")


def _read_time(text: str) -> datetime:
    moment = datetime.fromisoformat(text)
    return IN_PLACE_OF_YEAR.get(moment.year) or moment.replace(tzinfo=moment.tzinfo or UTC)
