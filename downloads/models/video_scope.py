"""Which videos a download takes from its links. These options are declared as in `conditions`."""
# ruff: noqa: RUF009 - `declare` returns a dataclass's field.

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from django import forms
from django.db.models import TextChoices
from django.utils.translation import gettext, ngettext_lazy, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from downloads import limits
from downloads.links import Kind, Link, Tab
from downloads.options import declare, declared_in, fields, places
from downloads.options.stored import Stored
from downloads.refusals import Refusal, Refused

LONG_VIDEOS = "videos"
VIDEO_KINDS = {LONG_VIDEOS: pgettext_lazy("not Shorts", "Videos"), **dict(Tab.choices)}


class SearchOrder(TextChoices):
    """The values are YouTube's own."""

    RELEVANCE = "relevance", _("Most relevant first")
    DATE = "date", _("Newest first")
    VIEWS = "viewCount", _("Most viewed first")
    RATING = "rating", _("Best rated first")
    TITLE = "title", _("By title")


def _kinds_phrase(kinds: tuple[str, ...]) -> str:
    names = ", ".join(str(VIDEO_KINDS[each]) for each in kinds)
    return gettext("of a channel, only: %(value)s") % {"value": names}


@dataclass(frozen=True)
class VideoScope(Stored):
    newest_videos: int | None = declare(
        fields.NumberField(
            label=_("Only the newest … videos of a list or channel"),
            least=1,
            most=limits.VIDEOS_PER_BATCH,
        ),
        "Only the newest so many videos of each list.",
        ngettext_lazy(
            "the newest %(value)s video of each list",
            "the newest %(value)s videos of each list",
            "value",
        ),
    )
    published_after: datetime | None = declare(
        fields.SinceField(label=_("Videos published from")),
        "Only videos published on this day or later, such as 2026-03-01.",
        _("videos published from %(value)s"),
    )
    published_before: datetime | None = declare(
        fields.DayField(label=_("Videos published until"), is_end=True),
        "Only videos published on this day or earlier.",
        _("videos published until %(value)s"),
    )
    video_kinds: tuple[str, ...] = declare(
        fields.SeveralField(label=_("Of a channel, only"), choices=VIDEO_KINDS),
        "Of a channel, only these kinds of video.",
        _kinds_phrase,
    )
    most_videos: int = declare(
        fields.NumberField(label=_("At most … videos"), least=1, most=limits.VIDEOS_PER_BATCH),
        "The most videos to take from a search.",
        ngettext_lazy("at most %(value)s video", "at most %(value)s videos", "value"),
        default=200,
    )
    search_order: str = declare(
        forms.ChoiceField(label=_("Order of the search"), choices=SearchOrder),
        "Which videos a search gives first.",
        lambda order: _("search order: %(value)s") % {"value": SearchOrder(order).label},
        default=SearchOrder.RELEVANCE.value,
    )
    search_language: str = declare(
        fields.CodeField(
            places.languages,
            _("Enter a language's code, like en, de or zh-Hans."),
            label=_("Preferred language"),
        ),
        "The language that a search prefers, such as de or zh-Hans. It is no filter.",
        _("preferred language %(value)s"),
    )
    region: str = declare(
        fields.CodeField(
            places.regions,
            _("Enter a region's code, like US, GB or TW."),
            label=_("As seen from"),
        ),
        "Search as from this region, such as GB.",
        _("as seen from %(value)s"),
    )

    @property
    def has_period(self) -> bool:
        return bool(self.published_after or self.published_before)

    def is_too_old(self, published_at: datetime) -> bool:
        return bool(self.published_after and published_at < self.published_after)

    def covers(self, published_at: datetime | None) -> bool:
        """A video without a date is in no period."""
        if not published_at:
            return not self.has_period
        is_too_new = self.published_before and published_at > self.published_before
        return not (is_too_new or self.is_too_old(published_at))

    def search_params(self, query: str) -> dict[str, str]:
        """Return what is sent to YouTube, beside the period and what every search sends."""
        hints = {"relevanceLanguage": self.search_language, "regionCode": self.region}
        chosen = {name: value for name, value in hints.items() if value}
        return {"q": query, "order": self.search_order, **chosen}

    def require_use(self, links: Sequence[Link]) -> None:
        """An option that is ignored would let far more videos through than the person expects."""
        is_for_search = any(getattr(self, each.key) != each.default for each in SEARCH_OPTIONS)
        if is_for_search and not any(each.kind == Kind.SEARCH for each in links):
            raise Refused(Refusal.NEEDS_A_SEARCH)
        is_only_search = all(each.kind == Kind.SEARCH for each in links)
        has_channel = any(each.is_whole_channel for each in links)
        if (self.video_kinds and not has_channel) or (self.newest_videos and is_only_search):
            raise Refused(Refusal.NEEDS_A_CHANNEL)


VIDEO_OPTIONS = declared_in(VideoScope)
_OF_A_SEARCH = ("most_videos", "search_order", "search_language", "region")
SEARCH_OPTIONS = [each for each in VIDEO_OPTIONS if each.name in _OF_A_SEARCH]
LIST_OPTIONS = [each for each in VIDEO_OPTIONS if each.name not in _OF_A_SEARCH]
PERIOD_OPTIONS = [each for each in VIDEO_OPTIONS if each.name.startswith("published_")]
