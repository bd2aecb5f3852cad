"""The links that name a download's videos, and how far their lists have been read."""

import hashlib
import json
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from downloads import limits
from downloads.links import Kind, LeftOut, Link, LinkRefusal, leave_out
from downloads.models.snapshot import retention
from downloads.models.video_scope import PERIOD_OPTIONS, VideoScope
from downloads.reasons import explain
from downloads.youtube.searching import Search

MOST_LEFT_OUT = 1000
# Lists of downloads show none of these, which can be long.
BULKY_FIELDS = ("cursor", "unticked", "chosen", "stored_searches")


def fingerprint_of(links: Sequence[Link], period: Sequence[str | None] = ()) -> str:
    return hashlib.sha256(json.dumps([*sorted(links), *period]).encode()).hexdigest()


class ListTitle(models.Model):
    """The title that names a batch. It is API data, so it has a date of its own to go by."""

    text = models.CharField(max_length=255)
    read_at = models.DateTimeField(db_index=True)
    is_of_first_link = models.BooleanField(default=False)  # Otherwise it stands for all of them.

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"list title {self.pk}"

    @property
    def half_life_at(self) -> datetime:
        return self.read_at + retention() / 2


class Source(models.Model):
    """The fields that say which videos a download is of. A batch's tasks leave them empty."""

    links = models.JSONField(_("links"), default=list)  # [kind, value] pairs, as submitted.
    # A hash of the links and the period, which a file takes over from its owner's download.
    fingerprint = models.CharField(max_length=64, editable=False)
    # [text, message, code] for each link that was refused at submission. Older ones have no code.
    left_out = models.JSONField(default=list, editable=False)
    stored_video_scope = models.JSONField(default=dict, editable=False)
    unticked = models.JSONField(default=list, editable=False)  # The ids of videos to leave out.
    # If it was chosen from a list, the ids of all its videos. It then never reads its links.
    chosen = models.JSONField(default=list, editable=False)

    # The owner's name for the download is at first that of their uploaded list.
    label = models.CharField(_("name"), max_length=limits.NAME_CHARACTERS, blank=True)
    title = models.ForeignKey(
        ListTitle, models.SET_NULL, null=True, editable=False, related_name="+"
    )

    expanded = models.BooleanField(_("lists expanded"), default=False)
    cursor = models.JSONField(default=dict, editable=False)
    # By query. It outlasts the cursor, since asking YouTube again would give other videos.
    stored_searches = models.JSONField(default=dict, editable=False)
    # [address, Reason] for each list that could not be read.
    unread_lists = models.JSONField(default=list, editable=False)
    videos_not_listed = models.PositiveIntegerField(default=0, editable=False)  # Only counted.

    class Meta:
        abstract = True

    def unread(self) -> dict[str, Any]:
        """Return the values that make a batch begin again, to add the videos that it lacks."""
        gaps: dict[str, Any] = {} if self.chosen else {"unread_lists": [], "videos_not_listed": 0}
        return {"expanded": False, "cursor": {}, **gaps}

    @property
    def lists_to_read_again(self) -> list[list[str]]:
        """Reading on would add videos to a choice that nobody has seen."""
        return [] if self.chosen else self.unread_lists

    @property
    def own_fingerprint(self) -> str:
        """Another period is another piece of work, with a name and a row of its own."""
        period = [self.stored_video_scope.get(each.key) for each in PERIOD_OPTIONS]
        return fingerprint_of(self.sources, period if any(period) else ())

    def set_links(self, links: Sequence[Link], left_out: Sequence[LeftOut]) -> None:
        self.links = [list(link) for link in links]
        youtubes_first = sorted(left_out, key=lambda each: not each.is_youtube_link)
        self.left_out = [list(each) for each in youtubes_first[:MOST_LEFT_OUT]]

    @property
    def sources(self) -> list[Link]:
        return [Link(Kind(kind), value) for kind, value in self.links]

    @property
    def video_scope(self) -> VideoScope:
        return VideoScope.from_json(self.stored_video_scope)

    @video_scope.setter
    def video_scope(self, scope: VideoScope) -> None:
        self.stored_video_scope = scope.to_json()

    @property
    def queries(self) -> list[str]:
        return [value for kind, value in self.links if kind == Kind.SEARCH]

    @property
    def searches(self) -> dict[str, Search]:
        """Return what each query has found, in the order of the links."""
        stored = self.stored_searches
        return {each: Search.from_json(stored[each]) for each in self.queries if each in stored}

    @property
    def ranks(self) -> dict[str, int]:
        """Return each video's place in the first search that found it."""
        searches = reversed(self.searches.values())
        return {id: rank for search in searches for rank, id in enumerate(search.ids, 1)}

    @property
    def explained_lists(self) -> list[tuple[str, str]]:
        return [(address, explain(code)) for address, code in self.unread_lists]

    @property
    def to_repeat(self) -> dict[str, Any]:
        """Return the options of another download of the same videos, and of those added since."""
        names = ("video_scope", "unticked", "stored_searches", "label")
        return {name: getattr(self, name) for name in names} | {"left_out": self.links_left_out}

    @property
    def links_left_out(self) -> list[LeftOut]:
        return [
            leave_out(text, LinkRefusal(*code)) if any(code) else LeftOut(text, message, "")
            for text, message, *code in self.left_out
        ]

    @property
    def lost_links(self) -> set[str]:
        """Return the YouTube links that were asked for and could not be used."""
        return {each.text for each in self.links_left_out if each.is_youtube_link}

    @property
    def has_whole_channel(self) -> bool:
        is_narrowed = bool(self.video_scope.video_kinds)
        return not is_narrowed and any(each.is_whole_channel for each in self.sources)

    @property
    def name_of_links(self) -> str:
        title = self.title.text if self.title else ""
        if not self.links or (self.title and not self.title.is_of_first_link):
            return title
        kind, value = self.links[0]
        first = Link(Kind(kind), value)
        name = title or "@" * (kind == Kind.HANDLE) + first.name
        if first.tab:
            name = f"{name} · {first.tab.label}"
        if not (more := len(self.links) + len(self.lost_links) - 1):
            return name
        return gettext("%(name)s and %(count)s more") % {"name": name, "count": f"{more:,}"}

    def keep_title(self, text: str, read_at: datetime) -> None:
        """Store the title of its first link."""
        self.title = ListTitle.objects.create(
            text=text[:255], read_at=read_at, is_of_first_link=True
        )
        self.save(update_fields=["title"])
