"""The report on a period. Its page and its file are one template, which needs no other file."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from zoneinfo import ZoneInfo

from django.conf import settings
from django.template.loader import render_to_string
from django.utils import timezone

from downloads.comments.selection import Selection
from downloads.exports import descriptions, provenance
from downloads.exports.contents import Contents
from downloads.models.excerpt import oldest_start
from downloads.summaries import periods
from downloads.summaries.showing import Shown


@dataclass(frozen=True)
class Report:
    found: dict[str, Shown]
    shortfall: str
    address: str = ""  # Of the page that it was made on. Without one, nothing is linked.
    params: Mapping[str, Any] = field(default_factory=dict)  # Those of that page.

    @property
    def selection(self) -> Selection:
        return self.found["periods"].reading.selection

    @property
    def zone(self) -> ZoneInfo:
        return self.found["periods"].reading.zone

    @property
    def period(self) -> dict[str, str]:
        return periods.as_typed(self.selection.conditions.filters, self.zone)

    def context(self) -> dict[str, Any]:
        selection, zone = self.selection, self.zone
        assert selection.download
        contents = Contents(selection, self.shortfall, selection.download)
        now, before = [*self.found["periods"].rows(), None][:2]
        counts = [each.cells["comments"] for each in (now, before) if each]
        others = periods.without_period(selection).conditions.localized(zone.key, None)
        return {
            "found": self.found,
            "download": selection.download,
            "part_name": _part_name(selection),
            "now": now,
            "before": before,
            "change": round(100 * (counts[0] / counts[1] - 1)) if before and counts[1] else None,
            "address": self.address,
            "params": {**self.params, **self.period, "zone": zone.key},
            "limits": descriptions.limits(others) + descriptions.naming(others),
            "partial": contents.explanation if self.shortfall else "",
            "caveats": provenance.caveats(selection),
            "lacks_replies": not all(each.replies for each in selection.snapshots),
            "began": oldest_start(selection.excerpts),
            "deadline": provenance.deadline(contents),
            "demo": settings.DEMO,
        }

    def as_file(self) -> bytes:
        with timezone.override(self.zone):
            return render_to_string("downloads/summaries/report_file.html", self.context()).encode()


def _part_name(selection: Selection) -> str:
    """Name the one video or channel that the report is on, if the download has others."""
    if len(selection.excerpts) == len(selection.whole or selection.excerpts):
        return ""
    videos = [each.video for each in selection.excerpts if each.snapshot]
    return videos[0].name if len(videos) == 1 else ", ".join(selection.channels.values())
