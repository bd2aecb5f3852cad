"""The page, About and the package say how the videos were found."""

import json
from dataclasses import replace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from downloads import clock, queue
from downloads.housekeeping.expiry import expire_tasks
from downloads.links import gather_links
from downloads.models import Description
from downloads.models.conditions import Conditions
from downloads.models.excerpt import Part
from tests.disk import files_holding, needs_sqlite
from tests.downloads.files.steps import member, table
from tests.downloads.finding.steps import (
    MARCH,
    PERIOD,
    QUERY,
    add_topic,
    chosen_from,
    fetched,
    listed,
    on_topic,
    videos_of,
)
from tests.helpers import about_of, content_of, reloaded, work_off


@pytest.fixture
def listing(api, owner):
    api.add(*(replace(e, tags=["a b", "热泵"], description="=x\ny") for e in add_topic(api, 5)))
    return listed(owner, most_videos=4, region="DE", **PERIOD)


def exported_as(download, *part, **conditions):
    made = queue.submit_file(download.user, download, Conditions(**conditions), *part)
    work_off()
    return reloaded(made)


def test_about_and_the_page_have_the_record(listing, owner, signed_in):
    left_out = videos_of(listing)[1]
    batch = chosen_from(listing, "xlsx", without=[left_out])
    expected = {
        "Search of YouTube": QUERY,
        "Its parameters": "order=relevance, regionCode=DE, part=snippet, type=video, "
        "maxResults=50, safeSearch=none",
        "Most videos wanted": 4,
        "Stopped at the maximum": "yes",
        "Search window": "2025-03-01 00:00 UTC – 2025-09-01 00:00 UTC, by relevance: "
        "stopped at the maximum. Results: 5. Calls: 1.",
        "Unticked": left_out,
    }
    about, page = about_of(batch), signed_in(owner).get(batch.get_absolute_url()).text
    assert about.items() >= expected.items()
    assert about["Searched at"].date() == clock.now().date()
    assert all(f"<bdi>{each}</bdi>" in page for each in expected.values())
    assert "no census" in about["Note"]
    assert "no census" in page


def test_a_package_exported_later_has_it_too(listing):
    first, left_out, *rest = videos_of(listing)
    batch = chosen_from(listing, without=[left_out])
    package = exported_as(batch, format="zip")
    queue.delete(batch), queue.delete(listing)
    rows = table(package, "videos.csv")
    assert [(e["video_id"], e["rank"]) for e in rows] == list(
        zip([first, *rest], "134", strict=True)
    )
    assert [rows[0][name] for name in ("length_seconds", "tags", "description")] == [
        "570",
        "a b,热泵",
        "=x\ny",
    ]
    request = json.loads(member(package, "datapackage.json"))["threadsheet"]["request"]
    [search] = request["searches"]
    assert (request["unticked"], request["region"], request["most_videos"]) == ([left_out], "DE", 4)
    assert (search["parameters"]["q"], search["stopped_at_maximum"]) == (QUERY, True)
    assert search["runs"][0]["windows"][0]["start"] == "2025-03-01T00:00:00+00:00"
    methods, citation = member(package, "README.md").split("## ")[1:3]
    for words in ["“heat pump”", "maximum (4)", "2025-03-01", "left out 1", "videos: 3;", "census"]:
        assert words in methods
    assert f"YouTube comments: heat pump ({clock.now().year})" in citation


def test_the_methods_are_in_the_packages_language(listing):
    package = exported_as(chosen_from(listing), format="zip", language="zh-hans")
    assert "在 YouTube 上搜索" in member(package, "README.md")


def test_a_file_of_one_video_tells_nothing_of_the_search(listing):
    batch = chosen_from(listing, without=videos_of(listing)[:1])
    package = exported_as(batch, Part(video=videos_of(batch)[0]), format="zip")
    request = json.loads(member(package, "datapackage.json"))["threadsheet"]["request"]
    assert (request["searches"], request["unticked"]) == ([], [])


def test_with_pseudonyms_a_description_names_no_commenter(api, owner):
    video = on_topic(1, MARCH, 5)
    name = video.thread(0).comment.author
    api.add(replace(video, description=f"Thanks, {name}!", tags=[name]))
    package = exported_as(fetched(owner), format="zip", pseudonyms_of=owner.pk)
    [row], alias = table(package, "videos.csv"), table(package)[0]["author"]
    assert (row["description"], row["tags"]) == (f"Thanks, {alias}!", alias)


def test_links_in_descriptions_are_not_read_back_from_a_package(api, owner):
    api.add(on_topic(1, MARCH, description="video id\nyoutu.be/kJ7x_Qp2LmA", tags=["video id"]))
    file = SimpleUploadedFile("a.zip", content_of(fetched(owner, format="zip")))
    found = gather_links("", file)
    assert ([each.value for each in found.links], found.refused) == (["topic000001"], [])


@needs_sqlite
def test_a_description_goes_when_it_is_replaced_or_too_old(api, owner, travel):
    for most, words in enumerate(["the first secret", "the other secret", "the other secret"], 1):
        api.add(on_topic(1, MARCH, description=f"{words} " * 50))
        listed(owner, most_videos=most)
    assert Description.objects.count() == 2
    expire_tasks()
    assert (files_holding("first secret"), bool(files_holding("other secret"))) == ([], True)
    travel(days=30)
    expire_tasks()
    assert files_holding("other secret") == []
