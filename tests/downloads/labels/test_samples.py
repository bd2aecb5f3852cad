"""The rule of a sample, worked out here from its description."""

import json
import random
from collections import defaultdict
from hashlib import sha256

import pytest

from downloads.comments import muting
from downloads.comments.pseudonyms import Pseudonyms
from downloads.models import Memberships
from downloads.models.conditions import Conditions
from tests.downloads.commands import run
from tests.downloads.comments.pages import (
    all_shown,
    arrive,
    comment,
    links,
    shown,
    stored_task,
    visit,
)
from tests.downloads.files.steps import member
from tests.downloads.refreshing.steps import CHANNEL, add_channel
from tests.downloads.summaries.steps import lines_of, matches_at, open_tab, selected, text_of
from tests.helpers import about_of, ids_of, submit_links, true_ids, work_off

from .steps import export, passing, send


def smallest(ids, size, seed):
    return sorted(sorted(ids, key=lambda each: sha256(f"{seed}:{each}".encode()).digest())[:size])


@pytest.fixture
def comments():
    dice = random.Random(4)
    times = (
        f"2024-0{dice.randint(1, 3)}-{dice.choice(['01T00:00', '29T23:59'])}" for _ in range(120)
    )
    return [
        comment(f"c{n}", dice.choice(["red", "blue"]), at, f"@p{n % 7}")
        for n, at in enumerate(times)
    ]


@pytest.fixture
def many(owner, comments):
    return stored_task(owner, *comments)


@pytest.mark.parametrize(("size", "seed"), [(1, "1"), (7, "种子"), (20, "42"), (500, "1")])
def test_it_is_the_smallest_hashes_of_what_passes_the_filters(client, many, comments, size, seed):
    red = [each.id for each in comments if each.text == "red"]
    assert sorted(all_shown(client, many, q="red", sample=size, seed=seed)) == smallest(
        red, size, seed
    )


def test_so_many_are_drawn_for_each_month_of_utc(client, many, comments):
    months = defaultdict(list)
    for each in comments:
        months[each.published_at.month].append(each.id)
    expected = sorted(id for ids in months.values() for id in smallest(ids, 2, "1"))
    assert passing(client, many, sample=2, sample_per="month", zone="Asia/Shanghai") == expected


@pytest.mark.parametrize("per", [[], ["--sample-per", "video"]])
def test_the_command_draws_from_many_videos(api, tmp_path, per):
    videos, path = add_channel(api), tmp_path / "a.jsonl"
    assert run("export", "@watched", "--sample", "4", "--seed", "9", *per, "-o", path).status == 0
    groups = list(map(true_ids, videos)) if per else [[id for e in videos for id in true_ids(e)]]
    rows = map(json.loads, path.read_text("utf-8").splitlines())
    assert sorted(e["comment_id"] for e in rows) == sorted(
        i for g in groups for i in smallest(g, 4, 9)
    )


def test_a_seed_without_a_size_is_refused_but_on_a_page(client, many, script):
    assert run("export", "testVideo01", "--seed", "9").status == 2
    assert script.refusal("get", f"/downloads/{many.key}/comments", seed="9") == (
        422,
        "invalid_input",
    )
    assert text_of(visit(client, many, seed="9"), "tally") == "120 threads"


def test_nobodys_mutes_hide_a_part_of_it(client, many, owner):
    drawn = passing(client, many, sample=10)
    selection = selected(many)
    vars(selection)["viewer_id"] = owner.pk
    muting.mute(selection, many.snapshot.comments.get(comment_id=drawn[0]).pk, "text")
    assert passing(client, many, sample=10) == drawn


def test_a_line_of_its_overview_stays_inside_it(client, many):
    found = lines_of(open_tab(client, many, sample=20), "authors")
    assert sum(count for count, _ in found.values()) == 20
    assert all(matches_at(client, link) == count for count, link in found.values())


def test_a_saved_one_keeps_its_members_and_its_record(
    client, many, study, comments, signed_in, friend
):
    red = [each.id for each in comments if each.text == "red" and each.author == "@p1"]
    tab = open_tab(
        client, many, "labels/", q="red", author="@p1", sample=3, seed="5", codebook="Study"
    )
    assert "The sample is saved" in send(client, tab, "save-sample", name="First").text
    assert "“First” is taken" in send(client, tab, "save-sample", name="First").text
    arrive(many, *(comment(f"late{n}", "red", author="@p1") for n in range(50)))
    expected = smallest(red, 3, "5")
    assert passing(client, many, label="First") == expected
    assert passing(client, many, sample=3, seed="5", q="red", author="@p1") != expected
    assert passing(client, many, label="Study") == []

    said = about_of(export(client, many, "label=First", format="xlsx"))["Sample"]
    assert said.startswith(f"3 of {len(red)} comments were drawn")
    assert all(each in said for each in ("“5:comment_id”", "“First”", "text matches red"))
    assert "@p1" not in str(Memberships(friend.pk).named("First").drawing)
    package = export(client, many, "label=First", format="zip")
    [record] = json.loads(member(package, "datapackage.json"))["threadsheet"]["samples"]
    assert (record["size"], record["seed"], record["drawn_from"]) == (3, "5", len(red))
    assert "smallest SHA-256" in member(package, "README.md").partition("## Methods")[2]


def test_a_file_with_pseudonyms_has_the_same_sample(client, many, comments):
    plain, hidden = (export(client, many, "sample=5", pseudonyms=each) for each in ("false", "on"))
    assert sorted(ids_of(plain)) == smallest([each.id for each in comments], 5, "1")
    key = hidden.conditions.pseudonyms_of
    assert ids_of(hidden) == list(map(Pseudonyms(key).comment, ids_of(plain)))


def test_pseudonyms_withhold_a_saved_samples_search(client, many, study, script):
    body = {"codebook": "Study", "name": "First"}
    script.expect(201, "post", f"/downloads/{many.key}/samples", body, q="red", sample=2)
    hidden = export(client, many, "label=First", format="xlsx", pseudonyms="on")
    pages = [visit(client, hidden), open_tab(client, hidden, "labels/", codebook="Study")]
    for said in (about_of(hidden)["Sample"], *pages):
        assert "text matches (withheld)" in said
        assert "matches red" not in said


def test_a_videos_link_and_the_report_draw_no_other_sample(client, api, owner):
    add_channel(api)
    batch = submit_links(owner, [CHANNEL], Conditions())
    work_off()
    addresses = links(visit(client, batch, sample=6), 'id="only-video')
    parts = [id for each in addresses for id in shown(visit(client, each))]
    assert (len(addresses), sorted(parts)) == (3, passing(client, batch, sample=6))
    assert "needs a period" in open_tab(client, batch, "report/", sample=6)
