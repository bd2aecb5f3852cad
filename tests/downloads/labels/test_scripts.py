"""Labels through the API and the command."""

import pytest

from downloads.models import Mark
from tests.downloads.api.conftest import Script
from tests.downloads.commands import run
from tests.downloads.refreshing.steps import add_channel
from tests.helpers import true_ids, work_off

from .steps import give

STUDY = {
    "name": "Tone",
    "is_blind": True,
    "labels": [{"name": "Warm", "colour": "red"}],
    "members": ["friend"],
}


def test_a_script_makes_a_codebook_and_opens_it(script, friend, outsider):
    made = script.expect(201, "post", "/codebooks", STUDY)
    assert (made["owner"], made["members"]) == ("owner", ["owner", "friend"])
    assert made["labels"] == [{"name": "Warm", "colour": "red", "definition": ""}]
    opening = "patch", f"/codebooks/{made['id']}", {"is_blind": False}
    assert Script(friend).refusal(*opening) == (422, "owner_only")
    assert Script(outsider).refusal(*opening) == (404, "not_found")
    assert script.expect(200, *opening) == made | {"is_blind": False}
    assert [each["name"] for each in Script(friend).items("/codebooks")] == ["Inbox", "Tone"]


def test_a_refused_codebook_leaves_nothing(script):
    assert script.refusal("post", "/codebooks", STUDY) == (422, "no_such_person")
    assert [each["name"] for each in script.items("/codebooks")] == ["Inbox"]


def test_a_script_writes_and_reads_labels_and_notes(script, task, study, friend):
    address = f"/downloads/{task.key}"
    body = {"label": "Pro", "comment_ids": ["c1", "c2", "unknown"]}
    answer = script.expect(200, "post", f"{address}/labels", body)
    assert answer == {"changed": 2, "not_found": ["unknown"], "undo": None}
    script.expect(200, "post", f"{address}/labels", body | {"comment_ids": ["c2"], "remove": True})
    give(friend, "Con", task, "c1")
    written = script.expect(
        200, "post", f"{address}/notes", {"codebook": "Study", "comment_id": "c3", "text": "hm"}
    )
    first, second = script.items(f"{address}/labels", limit=1)
    assert first["comment_id"] == "c1"
    assert [(e["label"], e["coder"]) for e in first["labels"]] == [
        ("Pro", "owner"),
        ("Con", "friend"),
    ]
    assert second == {"comment_id": "c3", "labels": [], "notes": [written]}
    assert Script(friend).refusal("delete", f"/notes/{written['id']}") == (404, "not_found")
    script.expect(204, "delete", f"/notes/{written['id']}")


def test_a_script_labels_all_that_pass_and_undoes_it(script, task):
    address = f"/downloads/{task.key}/labels"
    answer = script.expect(200, "post", address, {"label": "Starred"}, q="text")
    assert (answer["changed"], Mark.objects.count()) == (6, 6)
    assert script.refusal("post", address, {"label": "Starred", "remove": True}) == (
        422,
        "invalid_input",
    )
    assert (
        script.expect(200, "post", address, {"label": "Handled", "comment_ids": []})["changed"] == 0
    )
    assert script.expect(200, "post", "/labels/undo", {"undo": answer["undo"]})["changed"] == 6


def test_a_script_can_empty_an_inbox_as_it_pages_through_it(script, task):
    address, seen = f"/downloads/{task.key}", []
    for page in script.pages(f"{address}/comments", without_label="Handled", limit=2):
        seen += (ids := [each["comment_id"] for each in page["items"]])
        script.expect(200, "post", f"{address}/labels", {"label": "Handled", "comment_ids": ids})
    assert len(seen) == Mark.objects.count() == 7


def test_a_script_submits_many_videos_with_pseudonyms_and_labels_by_those(script, api):
    add_channel(api, threads=2)
    made = script.submit("@watched", pseudonyms=True)
    work_off()
    ids = [each["comment_id"] for each in script.items(made["comments_url"])][:3]
    script.expect(200, "post", f"{made['url']}/labels", {"label": "Starred", "comment_ids": ids})
    assert {each["comment_id"] for each in script.items(f"{made['url']}/labels")} == set(ids)
    options = {"format": "csv", "label_columns": ["inbox"]}
    file = script.expect(202, "post", f"{made['url']}/export", options)
    work_off()
    assert b"".join(script.send("get", f"{file['url']}/file")).count(b",Starred,") == 3
    unknown = {"label_columns": ["nonsense"]}
    assert script.refusal("post", f"{made['url']}/export", unknown) == (422, "no_such_codebook")


def test_a_study_from_the_command_line(api, owner, friend, study, tmp_path):
    videos, file = add_channel(api, threads=4), tmp_path / "a.csv"

    def labels(*arguments, user="owner"):
        result = run("labels", *arguments, f"--user={user}")
        assert result.status == 0, result.said
        return result.said

    total = sum(len(true_ids(each)) for each in videos)
    assert f"4 of {total} comments" in labels("sample", "Study", "First", "@watched", "--sample=4")
    assert "labelled: 4." in labels("give", "Pro", "@watched", "--label=First", user="friend")
    run("export", "@watched", "--user=owner", "--label=First", "--label-columns=Study", "-o", file)
    file.write_bytes(
        file.read_bytes().replace(b",Pro,", b",Con,", 1) + b"gone" + b"," * 13 + b"Con,,"
    )
    said = labels("import", "Study", file, "@watched")
    assert all(
        each in said for each in ("Row 6", "to give: 1.", "--copied: 3.", "Nothing is saved")
    )
    labels("import", "Study", file, "@watched", "--save", "--copied")
    assert "(all)\t75.0\t0.000" in labels("agreement", "Study", "@watched")
    assert "Study: Con\t1\t" in labels("list")
    assert "Study: Pro,4" in run(
        "summary", "labels", "@watched", "--user=owner", "-o", file
    ).said + file.read_text("utf-8")

    labels("new", "Mine", "One", "Two", "--takes-one")
    code = labels("give", "Two", videos[0].id).split()[-1]
    assert f"taken off: {len(true_ids(videos[0]))}" in labels("undo", code)


@pytest.mark.parametrize(
    "arguments",
    [
        ["labels", "give", "Nonsense"],
        ["labels", "sample", "Inbox", "First"],
        ["labels", "import", "Inbox", "no-such-file.csv"],
        ["export", "--label=Nonsense"],
        ["export", "--label-columns=Nonsense"],
        ["export", "--per-coder"],
    ],
)
def test_bad_input_costs_no_quota(api, arguments):
    assert (run(*arguments, "testVideo01").status, api.count()) == (2, 0)


@pytest.mark.parametrize("command", [["labels", "give", "Starred"], ["summary", "words"]])
def test_flags_can_stand_before_the_links(api, command, tmp_path):
    add_channel(api, count=1, threads=2)
    output = ["-o", tmp_path / "a.csv"] * (command[0] == "summary")
    assert run(*command, "--least-likes", "0", *output, "@watched").status == 0
