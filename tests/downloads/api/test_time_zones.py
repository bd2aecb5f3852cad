"""Django names a zone with a fixed offset by that offset, such as +08, which is no zone's name."""

import pytest
from django.utils import timezone

from downloads.models import DownloadTask
from project.accounts.preferences import in_zone
from tests.helpers import add_video, work_off

VIDEO = "youtu.be/kJ7x_Qp2LmA"


@pytest.mark.parametrize("zone", ["Etc/GMT-8", "Etc/GMT+12", "Etc/UTC", "Greenwich", "EST"])
def test_a_zone_is_kept_under_the_name_that_was_given(script, zone):
    assert script.submit(VIDEO, time_zone=zone.lower())["options"]["time_zone"] == zone


def test_a_day_begins_at_the_fixed_offset(script):
    script.submit(VIDEO, time_zone="Etc/GMT-8", since="2024-03-09")
    assert DownloadTask.objects.get().conditions.since.isoformat() == "2024-03-08T16:00:00+00:00"


@pytest.mark.parametrize(
    "zone",
    ["+08", "Etc", "Etc/", "../UTC", "zone.tab", "__init__/x", "a\0", "Asia/上海", "Etc/.x/y"],
)
def test_what_names_no_zone_is_refused(script, zone):
    body = {"links": [VIDEO], "time_zone": zone}
    assert script.refusal("post", "/downloads", body) == (422, "invalid_input")


def test_a_site_with_a_fixed_offset_gives_comments_in_it(script, settings, api):
    settings.TIME_ZONE = "Etc/GMT-8"
    download = script.submit(f"youtu.be/{add_video(api).id}")
    work_off()
    assert script.get(download["comments_url"])["items"][0]["published_at"].endswith("+08:00")


def test_a_period_moves_out_of_a_site_with_a_fixed_offset():
    with timezone.override("Etc/GMT-8"):
        assert in_zone("/?start=2024-03-09T08:00", "UTC") == "/?start=2024-03-09T00%3A00&zone=UTC"
