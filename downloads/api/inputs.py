"""What scripts send. These give the types, and the pages' forms then apply their limits."""

from collections.abc import Callable
from datetime import date
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any, Literal

from django.conf import settings
from django.http import HttpRequest, QueryDict
from django.utils.translation import gettext as _
from pydantic import AfterValidator, AwareDatetime, BaseModel, ConfigDict, Field

from downloads import limits
from downloads.api.errors import invalid, valid
from downloads.clock import spell_zone
from downloads.links import LinkRefusal, as_link, check_link_count, leave_out, without_findings
from downloads.models.conditions import LARGEST_NUMBER, Conditions, Layout, Order
from downloads.models.watch import Every
from downloads.views.forms import SubmitForm

if TYPE_CHECKING:
    Format = str
    Language = str
else:
    Format = Literal[tuple(settings.EXPORT_FORMATS)]
    Language = Literal[tuple(dict(settings.LANGUAGES))]


def _known_zone(name: str) -> str:
    return Conditions(time_zone=spell_zone(name)).time_zone


Zone = Annotated[str, Field(max_length=64), AfterValidator(_known_zone)]
UNLESS_NAMED = "It stays for the download's later files. Default: the account's."
QUERY = f'All words, "whole words", (a OR b), -word. At most {limits.QUERY_CHARACTERS} characters.'
Minute = Annotated[str, Field(description="Such as 2026-03-09T16:30, in the account's time zone.")]


class Input(BaseModel):
    # A misspelt option must not pass for its default. A limit also refuses broken Unicode.
    model_config = ConfigDict(extra="forbid", str_max_length=limits.UPLOAD_BYTES)

    def form_data(self) -> QueryDict:
        """As a browser would send it."""
        data = QueryDict(mutable=True)
        given = self.model_dump(mode="json", exclude_none=True, exclude={"links"})
        data.update({name: str(value) for name, value in given.items()})
        return data


class FileOptions(Input):
    format: Format = "xlsx"
    layout: Layout = Field(default=Layout.DATA, description="Of a workbook.")
    pseudonyms: bool | None = Field(default=None, description="Replace commenters' names and ids.")
    language: Language | None = Field(
        default=None, description=f"Of the reading layout or a research package. {UNLESS_NAMED}"
    )
    time_zone: Zone | None = Field(default=None, description=UNLESS_NAMED)


class Links(Input):
    links: list[str] = Field(description="Videos, playlists or channels.")
    newest: int | None = Field(
        default=None, ge=1, le=LARGEST_NUMBER, description="Only the newest so many threads."
    )
    since: date | None = Field(default=None, description="Only threads since this day.")
    no_replies: bool = False
    newest_videos: int | None = Field(
        default=None,
        ge=1,
        le=limits.VIDEOS_PER_BATCH,
        description="Only the newest so many of each list.",
    )

    def checked(self, **named: str | None) -> SubmitForm:
        """In a paste, words between links mean nothing. Here each entry is meant as a link."""
        check_link_count(len(self.links))
        entries, data = [as_link(each.strip()) for each in self.links], self.form_data()
        unread = without_findings(entries)
        data["links"] = "\n".join(entries)
        form = valid(SubmitForm(data, **named))
        form.found.refused.extend(leave_out(each, LinkRefusal.NO_LINKS) for each in unread)
        return form


class NewDownload(FileOptions, Links):
    model_config = ConfigDict(json_schema_extra={"examples": [{"links": ["youtu.be/VIDEO_ID"]}]})

    order: Order = Order.TIME
    fresh: bool = Field(default=False, description="Refresh, even if there is a recent copy.")


class RefreshOptions(Input):
    quick: bool = Field(
        default=False, description="Carry over the replies of threads that look unchanged."
    )


class NewWatch(Links):
    every: Every = Every.DAY
    pseudonyms: bool = False


class WatchChanges(Input):
    every: Every | None = None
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


class CommentFilters(Parameters):
    """They narrow the download's own filters further."""

    q: str | None = Field(default=None, description=QUERY)
    author: str | None = Field(default=None, description="Part of a name, or a channel's id.")
    least_likes: int | None = Field(default=None, ge=0, le=LARGEST_NUMBER)
    start: Minute | None = None
    until: Minute | None = None
    top_level_only: bool | None = None
    one_per_author: bool | None = None
    without_uploader: bool | None = None
    questions: bool | None = None
    unanswered: bool | None = Field(
        default=None, description="Threads that the uploader has not answered."
    )
    changes: Literal["any", "new", "edited", "removed"] | None = Field(
        default=None, description="In a refresh or a watch."
    )
    changed_after: AwareDatetime | None = Field(
        default=None, description="With changes: found after this."
    )
    video: str | None = Field(default=None, description="In a batch, only the video with this id.")
    channel: str | None = Field(
        default=None, description="In a batch, only the channel with this id."
    )
    sort: Order | None = Field(default=None, description="Default: the download's order.")


class CommentPlace(CommentFilters):
    limit: int = Field(default=100, ge=1, le=limits.COMMENTS_PER_API_PAGE)
    cursor: str | None = Field(
        default=None,
        pattern=r"^[0-9]{1,18}(\.[0-9]{1,18}){2,5}$",
        description="As `next` gives it.",
    )


class DownloadSearch(Parameters):
    q: str = Field(default="", description="Words of a title or a channel, or a link.")
    before: str = Field(default="", description="As `next` gives it.")
