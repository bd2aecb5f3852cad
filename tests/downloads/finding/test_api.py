"""Both steps through the API."""

import pytest

from tests.downloads.api.conftest import Script, script  # noqa: F401
from tests.downloads.finding.steps import MARCH, QUERY, add_topic, ids, on_topic
from tests.helpers import work_off

# ruff: noqa: F811


def finished(script, download):
    work_off()
    return script.get(download["url"])


@pytest.fixture
def listing(api, script):
    add_topic(api, 3, threads=70)
    return finished(
        script, script.submit(find=QUERY, choose=True, search_order="title", format="csv")
    )


def test_list_and_then_fetch(api, script, listing):
    assert (listing["status"], listing["file_url"], listing["row_count"]) == ("SUCCESS", None, None)
    found = script.get(listing["videos_url"])
    facts = [(e["rank"], e["youtube_count"], e["row_count"]) for e in found["items"]]
    assert facts == [(1, 70, None), (2, 70, None), (3, 70, None)]
    assert (found["cost"], found["searches"][0]["query"]) == ({"units": 7, "days": 0.0007}, QUERY)

    request = ("post", f"{listing['url']}/fetch", {"without": ["topic000001"]})
    download = finished(script, script.expect(202, *request))
    assert (download["row_count"], download["options"]["format"]) == (140, "csv")
    assert script.get(download["videos_url"])["unticked"] == ["topic000001"]
    assert script.expect(202, *request)["id"] == download["id"]


@pytest.mark.parametrize(("body", "rows"), [("", 210), ({"videos": ["topic000002"]}, 70)])
def test_it_fetches_all_or_those_that_are_named(script, listing, body, rows):
    download = script.expect(202, "post", f"{listing['url']}/fetch", body)
    assert finished(script, download)["row_count"] == rows


def test_what_a_list_refuses(script, listing, outsider):
    url = listing["url"]
    assert script.refusal("post", f"{url}/fetch", {"videos": []}) == (409, "nothing_ticked")
    assert script.refusal("post", f"{url}/fetch", {"without": ["x"]}) == (409, "not_in_the_list")
    assert script.refusal("get", f"{url}/comments") == (409, "only_a_list")
    assert script.refusal("post", f"{url}/refresh") == (409, "only_a_list")
    assert Script(outsider).refusal("post", f"{url}/fetch") == (404, "not_found")
    other = script.submit(find=QUERY)["url"]
    assert script.refusal("post", f"{other}/fetch") == (409, "not_a_list")


def test_one_step_fetches_a_search_and_a_watch_takes_one(api, script):
    videos = add_topic(api, 4)
    download = finished(script, script.submit(find=QUERY, published_before="2025-05-01"))
    assert sorted(e["video_id"] for e in script.items(download["comments_url"])) == ids(videos[:2])
    assert download["options"]["published_before"].startswith("2025-05-01T23:59:59")
    watch = script.expect(201, "post", "/watches", {"find": QUERY})
    assert watch["links"] == ["https://www.youtube.com/results?search_query=heat+pump"]


def test_a_wait_for_searches_has_its_code(api, script):
    api.searches = 0
    assert finished(script, script.submit(find=QUERY))["reason"]["code"] == "paused_searches"


@pytest.mark.parametrize(
    "body",
    [
        {},
        {"find": ""},
        {"find": "a", "region": "XX"},
        {"find": "a", "published_after": "2025-02-02", "published_before": "2025-02-01"},
        {"links": ["@name"], "video_kinds": ["clips"]},
    ],
)
def test_bad_input_is_refused(script, body):
    assert script.refusal("post", "/downloads", body)[0] == 422


def test_neither_the_second_step_nor_an_export_brings_the_replies_back(api, script):
    api.add(on_topic(1, MARCH, 2, replies=lambda index: 9))
    listing = finished(script, script.submit(find=QUERY, choose=True, no_replies=True))
    download = finished(script, script.expect(202, "post", f"{listing['url']}/fetch"))
    export = finished(script, script.expect(202, "post", f"{download['url']}/export"))
    for each in (download, export):
        assert (each["row_count"], each["is_partial"]) == (2, False)
