"""What a person asked for. Tasks store it as JSON, in `task_conditions`."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from datetime import UTC, datetime
from typing import Any, Self
from zoneinfo import ZoneInfo

from django.conf import settings
from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from downloads.search.query import BadQuery, Query
from downloads.youtube.scope import Scope

LARGEST_NUMBER = 2_000_000_000  # Fits an integer column.


class InvalidConditions(ValueError):
    pass


class Order(TextChoices):
    TIME = "time", _("Newest first")
    OLDEST = "oldest", _("Oldest first")
    LIKES = "likes", _("Most liked first")
    RELEVANCE = "relevance", _("YouTube's ranking (YouTube cuts it short)")


class Layout(TextChoices):
    READING = "reading", _("For reading")
    DATA = "data", _("For programs")


class Change(TextChoices):
    NEW = "new", pgettext_lazy("comments", "New")
    EDITED = "edited", pgettext_lazy("comments", "Edited")
    REMOVED = "removed", pgettext_lazy("comments", "Removed")


ANY_CHANGE = "any"
WORKBOOK = "xlsx"
TYPED_FILTERS = ("author", "query")


@dataclass(frozen=True)
class Filters:
    """Narrows stored comments down, at no cost in quota. Both ends of the period are inside it."""

    author: str = ""
    start: datetime | None = None
    until: datetime | None = None
    least_likes: int | None = None
    top_level_only: bool = False
    one_per_author: bool = False
    without_uploader: bool = False
    query: str = ""
    unanswered: bool = False
    questions: bool = False
    changes: str = ""  # A Change, or ANY_CHANGE.
    changed_after: datetime | None = None  # When they were noticed. A watch spans many refreshes.
    # Set if it was typed on a page with pseudonyms. It is then judged on those, or it would tell
    # whom they stand for.
    pseudonyms_of: int | None = None
    erased: bool = False  # It had a search or an author, until its download expired.

    def __post_init__(self) -> None:
        if self.changes not in ("", ANY_CHANGE, *Change.values):
            raise InvalidConditions(f"unknown change {self.changes!r}")

    def __bool__(self) -> bool:
        return self != Filters()

    def without_changes(self) -> Self:
        return replace(self, changes="", changed_after=None)

    def takes(self, change: Change) -> bool:
        return self.changes in ("", ANY_CHANGE, change)

    @property
    def reads_names(self) -> bool:
        return bool(self.author or self.query)

    @property
    def text_query(self) -> Query:
        return Query.parse(self.query)

    def to_json(self) -> dict[str, Any]:
        return _set_fields(self)

    @classmethod
    def from_json(cls, data: object) -> Self:
        if not isinstance(data, dict):
            raise InvalidConditions(f"filters cannot be {data!r}")
        return cls(
            author=_get(data, "author", str, ""),
            start=_get_time(data, "start"),
            until=_get_time(data, "until"),
            least_likes=_get(data, "least_likes", int),
            top_level_only=_get(data, "top_level_only", bool, False),
            one_per_author=_get(data, "one_per_author", bool, False),
            without_uploader=_get(data, "without_uploader", bool, False),
            query=_get_query(data, "query"),
            unanswered=_get(data, "unanswered", bool, False),
            questions=_get(data, "questions", bool, False),
            changes=_get(data, "changes", str, ""),
            changed_after=_get_time(data, "changed_after"),
            pseudonyms_of=_get(data, "pseudonyms_of", int),
            erased=_get(data, "erased", bool, False),
        )


@dataclass(frozen=True)
class Conditions:
    order: str = Order.TIME.value
    format: str = WORKBOOK
    time_zone: str = "UTC"
    newest: int | None = None
    since: datetime | None = None
    replies: bool = True
    filters: Filters = field(default_factory=Filters)
    # Those of the shared exports that it was made from. They apply first, and cannot be lifted.
    fixed_filters: tuple[Filters, ...] = ()
    layout: str = Layout.DATA.value
    language: str = "en"
    pseudonyms_of: int | None = None  # The person whose key makes them. Only they can lift it.
    # Set if the request itself named them. See `localized`.
    named_time_zone: str = field(default="", compare=False)
    named_language: str = field(default="", compare=False)

    def __post_init__(self) -> None:
        self._validate()
        # What makes no difference to the file is not kept, so that the same file compares equal.
        if self.format != WORKBOOK:
            object.__setattr__(self, "layout", Conditions.layout)
        if self.layout == Layout.DATA and not self.is_package:
            object.__setattr__(self, "language", Conditions.language)

    def _validate(self) -> None:
        if self.layout not in Layout.values:
            raise InvalidConditions(f"unknown layout {self.layout!r}")
        if self.language not in dict(settings.LANGUAGES):
            raise InvalidConditions(f"unknown language {self.language!r}")
        if self.order not in Order.values:
            raise InvalidConditions(f"unknown order {self.order!r}")
        if self.format not in settings.EXPORT_FORMATS:
            raise InvalidConditions(f"unknown format {self.format!r}")
        if self.newest is not None and not 0 < self.newest <= LARGEST_NUMBER:
            raise InvalidConditions(f"the number of threads must be from 1 to {LARGEST_NUMBER:,}")
        if self.scope.relevance and self.scope.has_cutoff:
            raise InvalidConditions("the order relevance cannot be limited by number or date")
        try:
            ZoneInfo(self.time_zone)
        except (KeyError, OSError, TypeError, ValueError) as error:
            raise InvalidConditions(f"unknown time zone {self.time_zone!r}") from error

    @property
    def scope(self) -> Scope:
        return Scope(self.order == Order.RELEVANCE, self.newest, self.since, self.replies)

    @property
    def is_package(self) -> bool:
        """By its writer, since an operator may have a format of their own that ends in .zip."""
        return settings.EXPORT_FORMATS[self.format] == "downloads.formats.package.write"

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    @property
    def all_filters(self) -> tuple[Filters, ...]:
        return tuple(filter(None, (*self.fixed_filters, self.filters)))

    @property
    def is_indivisible(self) -> bool:
        """Whether its fixed filters would let other comments through in a part of the whole."""
        return any(each.one_per_author for each in self.fixed_filters)

    @property
    def asks_for_changes(self) -> bool:
        return any(each.changes for each in self.all_filters)

    def without_changes(self) -> Self:
        fixed = filter(None, map(Filters.without_changes, self.fixed_filters))
        return replace(self, filters=self.filters.without_changes(), fixed_filters=tuple(fixed))

    def with_typed_filters(self, filters: Filters) -> Self:
        """In place of its own, from someone who is looking at its comments."""
        names = self.pseudonyms_of if filters.reads_names else None
        return replace(self, filters=replace(filters, pseudonyms_of=names))

    def has_others_pseudonyms(self, user_id: int | None) -> bool:
        return self.pseudonyms_of not in (None, user_id)

    def with_pseudonyms(self, user_id: int, *, wanted: bool | None) -> Self:
        """As that person asks, unless they are someone else's. None asks for no change."""
        if wanted is None or self.has_others_pseudonyms(user_id):
            return self
        return replace(self, pseudonyms_of=user_id if wanted else None)

    def naming(self, time_zone: str | None, language: str | None) -> Self:
        """Add the zone and the language that a request names, if it does."""
        return replace(
            self,
            named_time_zone=time_zone or self.named_time_zone,
            named_language=language or self.named_language,
        )

    def localized(self, time_zone: str, language: str | None) -> Self:
        """For a new file: what was named stays, and the rest becomes the person's, if given."""
        return replace(
            self,
            time_zone=self.named_time_zone or time_zone or self.time_zone,
            language=self.named_language or language or self.language,
        )

    def with_filters_fixed(self) -> Self:
        return replace(self, filters=Filters(), fixed_filters=self.all_filters)

    def to_json(self) -> dict[str, Any]:
        return {"order": str(self.order), "format": self.format} | _set_fields(self)

    @classmethod
    def from_json(cls, data: object) -> Self:
        if not isinstance(data, dict) or not {"order", "format"} <= data.keys():
            raise InvalidConditions("the order or the format is missing")
        return cls(
            order=_get(data, "order", str),
            format=_get(data, "format", str),
            time_zone=_get(data, "time_zone", str, "UTC"),
            newest=_get(data, "newest", int),
            since=_get_time(data, "since"),
            replies=_get(data, "replies", bool, True),
            filters=Filters.from_json(_get(data, "filters", dict, {})),
            fixed_filters=tuple(map(Filters.from_json, _get(data, "fixed_filters", list, []))),
            layout=_get(data, "layout", str, cls.layout),
            language=_get(data, "language", str, cls.language),
            pseudonyms_of=_get(data, "pseudonyms_of", int),
            named_time_zone=_get(data, "named_time_zone", str, ""),
            named_language=_get(data, "named_language", str, ""),
        )


def with_typed_text_erased(stored: Any) -> Any:
    """Take and return the JSON of conditions, since invalid ones must lose their text too."""
    if isinstance(stored, list):
        return list(map(with_typed_text_erased, stored))
    if not isinstance(stored, dict):
        return stored
    kept = {name: each for name, each in stored.items() if name not in TYPED_FILTERS}
    mark = {"erased": True} if any(map(stored.get, TYPED_FILTERS)) else {}
    return {name: with_typed_text_erased(each) for name, each in kept.items()} | mark


def _set_fields(record: Conditions | Filters) -> dict[str, Any]:
    """The fields that differ from their defaults, as JSON."""
    defaults = type(record)()
    values = {each.name: getattr(record, each.name) for each in fields(record)}
    return {
        name: _to_json(value) for name, value in values.items() if value != getattr(defaults, name)
    }


def _to_json(value: object) -> object:
    if isinstance(value, datetime):
        return value.astimezone(UTC).isoformat()
    if isinstance(value, tuple):
        return list(map(_to_json, value))
    return value.to_json() if isinstance(value, Filters) else value


def _get(data: Mapping[str, Any], name: str, kind: type, default: object = None) -> Any:
    value = data.get(name)
    if value is not None and not isinstance(value, kind):
        raise InvalidConditions(f"{name} cannot be {value!r}")
    return default if value is None else value


def _get_query(data: Mapping[str, Any], name: str) -> str:
    text: str = _get(data, name, str, "")
    try:
        Query.parse(text)
    except BadQuery as error:
        raise InvalidConditions(f"{name} cannot be {text!r}") from error
    return text


def _get_time(data: Mapping[str, Any], name: str) -> datetime | None:
    if not (text := _get(data, name, str)):
        return None
    try:
        moment = datetime.fromisoformat(text)
    except ValueError as error:
        raise InvalidConditions(f"{name} cannot be {text!r}") from error
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
