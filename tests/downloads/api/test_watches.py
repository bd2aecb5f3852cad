from downloads import limits
from tests.downloads.refreshing.steps import add_channel
from tests.helpers import work_off

from .conftest import Script

CHANNEL = {"links": ["@watched"]}


def test_a_watch_from_its_start_to_its_end(api, script):
    videos = add_channel(api)
    watch = script.expect(201, "post", "/watches", CHANNEL | {"no_replies": True})
    again = script.expect(200, "post", "/watches", CHANNEL | {"no_replies": True, "every": "week"})
    url = watch["url"]
    assert (again["url"], again["every"]) == (url, "week")
    work_off()
    assert script.get(watch["comments_url"])["count"] == 60
    new = videos[1].post()
    assert script.expect(202, "post", f"{url}/check")["status"] == "WAITING"
    work_off()
    [found] = script.items(watch["comments_url"], changes="any")
    assert (found["comment_id"], found["change"]) == (new.id, "new")
    assert (
        script.items(watch["comments_url"], changes="any", changed_after="2990-01-01T00:00Z") == []
    )

    assert script.expect(200, "post", f"{url}/pause")["paused_by"] == "owner"
    assert script.refusal("post", f"{url}/check") == (409, "watch_paused")
    assert script.expect(200, "post", f"{url}/resume")["paused_by"] is None
    assert script.items("/watches") == [script.get(url)]
    script.expect(204, "delete", url)
    assert script.items("/watches") == []


def test_it_tells_what_a_check_did_not_read(api, script, travel):
    [video] = add_channel(api, 1, threads=120)
    watch = script.expect(201, "post", "/watches", CHANNEL)
    work_off()
    [first] = script.get(f"{watch['download_url']}/videos")["items"]
    video.post(), travel(hours=2)
    script.expect(202, "post", f"{watch['url']}/check")
    work_off()
    [later] = script.get(f"{watch['download_url']}/videos")["items"]
    assert later["read_in_full_at"] == first["fetch_began_at"] != later["fetch_began_at"]
    assert "threads_carried" in [e["code"] for e in script.get(watch["comments_url"])["warnings"]]


def test_a_change_leaves_the_rest_alone(script, smtp):
    url = script.expect(201, "post", "/watches", CHANNEL | {"every": "week"})["url"]
    script.expect(200, "patch", url, {"mail_query": "cat"})
    changed = script.expect(200, "patch", url, {"mails": False})
    assert (changed["every"], changed["mails"], changed["mail_query"]) == ("week", False, "cat")
    assert script.refusal("patch", url, {"mail_query": "cat OR"}) == (422, "stray_or")


def test_only_its_owner_has_it_and_only_so_many(script, staff, monkeypatch):
    url, other = script.expect(201, "post", "/watches", CHANNEL)["url"], Script(staff)
    tails = [("get", ""), ("patch", ""), ("delete", "")]
    for method, tail in tails + [("post", f"/{each}") for each in ("check", "pause", "resume")]:
        assert other.refusal(method, url + tail, {}) == (404, "not_found")
    assert other.items("/watches") == []
    monkeypatch.setattr(limits, "WATCHES_PER_PERSON", 1)
    assert script.refusal("post", "/watches", {"links": ["@other"]}) == (409, "too_many_watches")


def test_after_a_check_an_old_cursor_is_refused_and_an_export_is_no_repeat(api, script):
    videos = add_channel(api)
    watch = script.expect(201, "post", "/watches", CHANNEL)
    work_off()
    page, export = script.get(watch["comments_url"], limit=5), f"{watch['download_url']}/export"
    first = script.expect(202, "post", export)
    videos[0].post()
    script.expect(202, "post", f"{watch['url']}/check")
    work_off()
    assert script.refusal("get", page["next"]) == (409, "stale_cursor")
    second = script.expect(202, "post", export)
    work_off()
    assert [script.get(each["url"])["row_count"] - page["count"] for each in (first, second)] == [
        0,
        1,
    ]
