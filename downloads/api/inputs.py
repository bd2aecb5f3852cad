"""What scripts send. These models give the types, and the forms then check the values."""

from collections.abc import Callable
from functools import wraps
from hashlib import sha256
from types import GenericAlias
from typing import TYPE_CHECKING, Annotated, Any, BinaryIO, Literal, TypeVar, cast

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest
from django.utils.translation import gettext as _
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, InstanceOf, create_model
from pydantic.json_schema import SkipJsonSchema

from downloads import limits
from downloads.api.errors import invalid
from downloads.clock import spell_zone
from downloads.links import (
    Found,
    LinkRefusal,
    as_link,
    check_link_count,
    gather_links,
    leave_out,
    name_of_list,
    without_findings,
)
from downloads.models.conditions import (
    COLUMN_OPTIONS,
    FILE_OPTIONS,
    FILTERS,
    OPTIONS,
    SCOPE_OPTIONS,
    Order,
)
from downloads.models.video_scope import VIDEO_OPTIONS, VideoScope
from downloads.models.watch import Every, Weekday
from downloads.options import Option
from downloads.options.fields import NamesField, SeveralField, ZoneField

M = TypeVar("M", bound=BaseModel)


def taking(*options: Option) -> Callable[[type[M]], type[M]]:
    """Give a model a field for each option, after its own."""

    def extend(model: type[M]) -> type[M]:
        added: dict[str, Any] = {
            each.name: (_type_of(each), Field(_default_of(each), description=each.help))
            for each in options
        }
        return create_model(model.__name__, __base__=model, __doc__=model.__doc__, **added)

    return extend


def _type_of(option: Option) -> Any:
    kind: Any
    field: Any = option.field
    if option.is_switch:
        kind = bool
    elif isinstance(option.field, SeveralField):
        kind = GenericAlias(list, Literal[tuple(option.choices)])
    elif isinstance(option.field, NamesField):
        kind = list[str]
    elif option.choices:
        kind = Literal[tuple(option.choices)]
    elif isinstance(option.field, forms.IntegerField):
        kind = Annotated[int, Field(ge=field.min_value, le=field.max_value)]
    elif isinstance(option.field, ZoneField):
        kind = Annotated[str, AfterValidator(spell_zone)]
    else:
        kind = str
    return kind | None if _default_of(option) is None else kind


def _default_of(option: Option) -> object:
    """A switch is off unless it is given, whatever is then stored."""
    return False if option.is_switch and option.default is not None else option.default or None


class Input(BaseModel):
    # A misspelt option must not pass for its default. A limit also refuses broken Unicode.
    model_config = ConfigDict(extra="forbid", str_max_length=limits.UPLOAD_BYTES)

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            """The fields that `taking` adds."""

    def spelled(self) -> str:
        """Keys are stored with a hash of this, which options that nobody gave must not change."""
        named = {"newest_videos", *self.model_fields_set}
        later = {"find", "choose", "summaries", "strict", "quick", *vars(VideoScope())}
        later |= {each.name for each in COLUMN_OPTIONS}
        return self.model_dump_json(exclude=later - named)

    def given(self) -> dict[str, Any]:
        """Return the values as a form takes them."""
        return self.model_dump(mode="json", exclude_none=True)


@taking(*FILE_OPTIONS)
class FileOptions(Input):
    pass


@taking(*SCOPE_OPTIONS, *VIDEO_OPTIONS, OPTIONS["find"])
class Links(Input):
    links: list[str] = Field(default=[], description="Videos, playlists or channels.")
    # Only an upload fills it in, since no JSON value is a file.
    file: SkipJsonSchema[InstanceOf[UploadedFile] | None] = Field(default=None, exclude=True)

    @property
    def label(self) -> str:
        return name_of_list(self.file.name or "") if self.file else ""

    def spelled(self) -> str:
        if not self.file:
            return super().spelled()
        digest = sha256(b"".join(self.file.chunks())).hexdigest()
        return f"{super().spelled()} {digest} {self.label}"

    def found(self) -> Found:
        """In a paste, words between links mean nothing. Here each entry is meant as a link."""
        check_link_count(len(self.links))
        entries = [as_link(each.strip()) for each in self.links]
        unread = without_findings(entries)
        file = cast(BinaryIO | None, self.file)
        found = gather_links("\n".join(entries), file, find=self.find or "")
        found.refused.extend(leave_out(each, LinkRefusal.NO_LINKS) for each in unread)
        return found


@taking(*FILE_OPTIONS, *(OPTIONS[name] for name in ("order", "fresh", "quick", "choose")))
class NewDownload(Links):
    model_config = ConfigDict(json_schema_extra={"examples": [{"links": ["youtu.be/VIDEO_ID"]}]})

    strict: bool = Field(default=False, description="Refuse it if any link would be left out.")


class Chosen(FileOptions):
    videos: list[str] | None = Field(
        default=None,
        max_length=limits.VIDEOS_PER_BATCH,
        description="The ids of the videos to fetch. Default: those that are ticked.",
    )
    without: list[str] = Field(
        default=[], max_length=limits.VIDEOS_PER_BATCH, description="Ids to leave out of those."
    )


@taking(OPTIONS["quick"])
class RefreshOptions(Input):
    pass


@taking(OPTIONS["pseudonyms"])
class NewWatch(Links):
    every: Every = Every.DAY
    weekday: Weekday | None = Field(default=None, description="If weekly. Default: today's.")


class WatchChanges(Input):
    every: Every | None = None
    weekday: Weekday | None = None
    mails: bool | None = Field(default=None, description="Whether it is in the account's digests.")
    mail_query: str | None = Field(default=None, description="Mail only for comments that match.")


class Parameters(Input):
    """What comes in the address."""


def refusing_the_rest(operation: Callable[..., Any]) -> Callable[..., Any]:
    """ninja passes over a parameter or a body that an operation does not take."""

    @wraps(operation)
    def checked(request: HttpRequest, **arguments: Any) -> Any:
        taken = [each for each in arguments.values() if isinstance(each, Parameters)]
        for name in request.GET.keys() - {name for each in taken for name in dict(each)}:
            raise invalid(name, _("There is no such parameter."))
        if "body" not in arguments and request.body.strip() not in (b"", b"{}", b"null"):
            raise invalid("body", _("There is no such parameter."))
        return operation(request, **arguments)

    return checked


@taking(*FILTERS)
class CommentFilters(Parameters):
    """They narrow the download's own filters further."""

    video: str | None = Field(default=None, description="In a batch, only the video with this id.")
    channel: str | None = Field(
        default=None, description="In a batch, only the channel with this id."
    )
    sort: Order | None = Field(default=None, description="Default: the download's order.")
    time_zone: str | None = Field(
        default=None, description="Of the filters' times and the answer's. Default: the account's."
    )


class SummaryFilters(CommentFilters):
    pseudonyms: bool = Field(
        default=False, description="Replace names in the answer. The filters go by the real ones."
    )


class CommentPlace(CommentFilters):
    limit: int = Field(default=100, ge=1, le=limits.COMMENTS_PER_API_PAGE)
    cursor: str | None = Field(
        default=None,
        pattern=r"^[0-9]{1,18}(\.[0-9]{1,18}){2,5}((-[0-9]{1,18}){2})?$",
        description="As `next` gives it.",
    )


class DownloadSearch(Parameters):
    q: str = Field(default="", description="Words of a title or a channel, or a link.")
    before: str = Field(default="", description="As `next` gives it.")
