"""Summaries from the command, through the API, and as sheets of a workbook."""

import csv
import json
from dataclasses import replace

import pytest

from downloads import summaries
from downloads.demo import samples
from downloads.models import DownloadTask, Mute, SavedSearch
from downloads.search.blocks import author_key
from tests.downloads.commands import run
from tests.downloads.comments.pages import press_export, visit
from tests.downloads.queue.batches import make_videos
from tests.helpers import add_video, content_of, sheets_of, work_off

from .steps import PASTED, counts, element

VIDEO = samples.REVIEW.id


def read(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("kind", ["repeats", "words", "moments", "links"])
def test_the_command_and_the_api_give_the_pages_figures_most_first(review, script, tmp_path, kind):
    result = run("summary", kind, VIDEO, "--top-level-only", "-o", path := tmp_path / "a.csv")
    assert (result.status, f"lines to {path}" in result.said) == (0, True)
    table = read(path)
    assert list(table[0])[:2] == ["value", "comments"]
    expected = counts(review, kind, top_level_only=True)
    assert {row["value"]: int(row["comments"]) for row in table} == {
        str(k): n for k, n in expected.items()
    }
    assert list(expected.values()) == sorted(expected.values(), reverse=True)

    items = script.get(f"/downloads/task-{review.pk}/summaries/{kind}", top_level_only=True)[
        "items"
    ]
    assert {each["value"]: each["comments"] for each in items} == expected
    assert script.get(items[0]["comments_url"])["count"] == items[0]["comments"]


def test_every_kind_is_given_in_every_format_even_if_it_is_empty(api, script, tmp_path):
    video = add_video(api, 3)
    task = script.submit(video.id)
    work_off()
    period = {"start": "2025-05-31", "until": "2025-06-02"}
    flags = [f"--{name}={value}" for name, value in period.items()]
    for number, kind in enumerate(summaries.ALL):
        path = tmp_path / f"{kind}.{('csv', 'xlsx', 'jsonl')[number % 3]}"
        assert (run("summary", kind, video.id, *flags, "-o", path).status, path.exists()) == (
            0,
            True,
        )
        assert script.get(f"{task['url']}/summaries/{kind}", **period)["is_partial"] is False
    assert script.refusal("get", f"{task['url']}/summaries/rising") == (409, "needs_a_period")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["sentiment"], "invalid choice"),
        (["words", "-o", "a.zip"], "cannot be written as .zip"),
        (["report", "-o", "a.csv"], ".html"),
        (["rising"], "[needs_a_period]"),
        (["lookalikes", "--pseudonyms"], "[names_hidden]"),
        (["words", "--compare", "a"], "goes with"),
        (["months", "--compare", 'A="a'], "not closed"),
        (["months", "--compare", "A=a", "--compare", "A=b"], "two searches named A"),
        (["words", "--repeats", "some"], "--repeats"),
    ],
)
def test_bad_input_is_refused_before_any_quota_goes(api, arguments, words):
    result = run("summary", arguments[0], add_video(api).id, *arguments[1:])
    assert (result.status != 0, words in result.said, api.count()) == (True, True, 0)


def test_a_summary_of_a_part_has_another_name(api, tmp_path):
    video = add_video(api, 500)
    api.quota = 3
    result = run("summary", "words", video.id, "-o", tmp_path / "a.xlsx")
    assert (result.status, "[quota_ended]" in result.said) == (3, True)
    assert not (tmp_path / "a.xlsx").exists()
    about = sheets_of((tmp_path / "a.partial.xlsx").read_bytes())["About"]
    assert ["Status", "partial"] in about


@pytest.fixture
def videos(api):
    ours, theirs = (
        replace(e, texts=[PASTED], replies=lambda _: 0) for e in make_videos(2, threads=2)
    )
    theirs = replace(theirs, channel_id="UCother", channel_title="Another")
    api.add(ours), api.add(theirs)
    return [ours, theirs]


def test_several_channels_are_pooled_only_with_derived_data(videos, script, settings, tmp_path):
    ids, path = [each.id for each in videos], tmp_path / "a.jsonl"

    def lines(kind, *flags):
        assert run("summary", kind, *ids, *flags, "-o", path).status == 0
        return [json.loads(each) for each in path.read_text().splitlines()]

    refused = run("summary", "repeats", *ids, "-o", path)
    assert (refused.status, path.exists()) == (2, False)
    assert all(
        each in refused.said for each in ("DERIVED_DATA", "UCother (Another)", "[not_pooled]")
    )
    assert lines("repeats", "--channel", "UCother")[0]["comments"] == 2
    assert [e["Prize: %"] for e in lines("videos", "--compare", "Prize=prize")] == [100, 100]
    batch = script.submit(*ids)
    work_off()
    for address in ("summaries/repeats", "report"):
        assert script.refusal("get", f"{batch['url']}/{address}") == (409, "not_pooled")
        assert script.send("get", f"{batch['url']}/{address}", channel="UCother").status_code == 200
    settings.DERIVED_DATA = True
    assert [(e["comments"], e["videos"]) for e in lines("repeats")] == [(4, 2)]


def test_the_report_comes_from_the_command_and_the_api(review, script, tmp_path):
    assert (
        run(
            "summary", "report", VIDEO, "--language=zh-hans", "-o", path := tmp_path / "a.html"
        ).status
        == 0
    )
    assert element(path.read_text("utf-8"), "questions").find("h3").text == "待回复的问题"
    assert "href=" not in path.read_text("utf-8")
    given = script.send("get", f"/downloads/task-{review.pk}/report", until="2025-06-29").text
    assert "2025-06-23 00:00 – 2025-06-29 23:59" in given


def test_the_command_leaves_out_an_accounts_muted_comments_on_request(review, owner, tmp_path):
    def total(*flags):
        run("summary", "videos", VIDEO, "--user=owner", *flags, "-o", path := tmp_path / "a.csv")
        return int(read(path)[0]["comments"])

    Mute.objects.create(user=owner, key=author_key(samples.CHANNEL_ID))
    own = review.snapshot.comments.filter(by_uploader=True).count()
    assert (total(), total("--muted=hide")) == (review.row_count, review.row_count - own)


def test_a_searchs_name_is_no_formula_in_a_spreadsheet(review, tmp_path):
    run("summary", "months", VIDEO, "--compare=+1=heat", "-o", path := tmp_path / "a.csv")
    assert list(read(path)[0])[2:] == ["'+1: n", "'+1: %"]


def test_searches_are_saved_and_removed_through_the_api(review, script):
    script.expect(200, "post", "/searches", {"name": "A/B", "query": "heat"})
    assert script.get("/searches")["items"] == [{"name": "A/B", "query": "heat"}]
    [line] = script.get(f"/downloads/task-{review.pk}/summaries/videos")["items"]
    assert line["A/B: n"] == script.get(f"/downloads/task-{review.pk}/comments", q="heat")["count"]
    assert script.refusal("post", "/searches", {"name": "B", "query": '"'}) == (422, "open_quote")
    script.expect(204, "delete", "/searches", name="A/B")
    script.expect(404, "delete", "/searches", name="A/B")


def test_the_reading_workbook_has_a_sheet_for_each_on_request(client, owner, review):
    SavedSearch.objects.create(user=owner, name="Heat", query="heat")
    form = element(press_export(client, visit(client, review)), "export-form")
    client.post(form.get("action"), {"format": "xlsx", "layout": "reading", "summaries": "on"})
    work_off()
    sheets = sheets_of(content_of(DownloadTask.objects.latest("pk")))
    titles = [
        str(e.title) for name, e in summaries.ALL.items() if name in ("words", "moments", "links")
    ]
    assert {"Comments", *titles, "About"} < sheets.keys()
    assert sheets["Repeated texts"][0] == [
        "Text",
        "Comments",
        "Accounts",
        "Videos",
        "First",
        "Last",
    ]
    assert {row[0]: row[1] for row in sheets["Repeated texts"][1:]} == counts(review, "repeats")
    assert sheets["Months"][0] == ["Month", "Comments"]


def test_a_workbook_of_several_channels_says_why_it_has_only_one(api, owner, videos, tmp_path):
    path, ids = tmp_path / "a.xlsx", [each.id for each in videos]
    assert "reading layout" in run("export", *ids, "--summaries", "-o", path).said
    assert run("export", *ids, "--summaries", "--layout=reading", "-o", path).status == 0
    sheets = sheets_of(path.read_bytes())
    assert list(sheets) == ["Comments", "Videos", "Videos side by side", "About"]
    assert "nothing is pooled" in str(sheets["About"])
