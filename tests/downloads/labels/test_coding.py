"""Coding one by one, blindness, agreement, and settling."""

import pytest

from downloads.labels import agreement, codebooks
from downloads.refusals import Refused
from social import services
from tests.downloads.api.conftest import Script
from tests.downloads.commands import run
from tests.downloads.comments.pages import shown, visit
from tests.downloads.summaries.steps import element, open_tab, text_of
from tests.helpers import about_of, content_of, reloaded, rows_of

from .steps import chips, export, give, note, passing, press, send

# The example for nominal data in Krippendorff, "Computing Krippendorff's Alpha-Reliability" (2011).
OBSERVERS = ["123321412...", "1233224125.3", ".3332342251.", "12332441251."]


def test_alpha_is_that_of_the_published_example():
    units = [[value for value in unit if value != "."] for unit in zip(*OBSERVERS, strict=True)]
    figures = agreement.Figures.of(units)
    assert round(figures.alpha, 3) == 0.743
    assert figures.percent == pytest.approx(100 * (8 + 0.5 + 0.5 + 0) / 11)


@pytest.mark.parametrize(
    ("units", "figures"),
    [(["aa", "aa"], (100, None)), (["aa", "bb"], (100, 1)), (["ab", "ba"], (0, -0.5))],
)
def test_alpha_at_its_ends(units, figures):
    assert agreement.Figures.of(units) == figures


def test_coding_goes_through_what_is_left_with_its_thread(client, task, study, owner):
    give(owner, "Pro", task, "c0")
    page = open_tab(client, task, "code/", codebook="Study")
    assert (shown(page), text_of(page, "coded")) == (["r0"], "You have labelled 1 of 7")
    assert "text 0" in text_of(page, "current")
    assert "In favour." in text_of(page, "definitions")
    seen = []
    while element(page, "one-by-one") is not None:
        seen += shown(page)
        press(client, page, seen[-1], "Con")
        page = visit(client, element(page, "one-by-one").get("data-then"))
    assert seen == ["r0", "c1", "c2", "c3", "c4", "c5"]
    assert "None of these comments is left" in page


def test_coding_shows_nothing_that_a_share_does_not_open(client, task, signed_in, friend):
    services.share(part := export(client, task, "q=reply"), "EVERYONE")
    outside = task.snapshot.comments.get(comment_id="c1").pk
    page = open_tab(signed_in(friend), part, "code/", at=outside)
    assert shown(page) == ["r0"]
    assert "text 0" not in page


@pytest.fixture
def coded(task, study, owner, friend):
    give(owner, "Pro", task, "c0", "c1", "c2")
    give(owner, "Con", task, "c3", "c4")
    give(friend, "Pro", task, "c0", "c1")
    give(friend, "Con", task, "c2", "c3")


def test_disagreements_are_listed_and_settled_and_agreement_stays(
    client, task, coded, signed_in, friend
):
    tab = open_tab(client, task, "labels/")
    assert text_of(tab, "overall") == "All labels75.0%0.533"
    assert text_of(tab, "to-disputed") == "Disagreements: 1, of which settled: 0"
    page = visit(client, element(tab, "start-settling").get("href"))
    assert chips(page, "c2") == ["Pro owner", "Con friend"]
    press(client, page, "c2", "Pro")
    other = signed_in(friend)
    press(other, visit(other, task, disputed="Study"), "c2", "Other")

    assert chips(visit(client, task), "c2") == ["Other settled"]
    assert passing(client, task, label="Other") == ["c2"]
    assert passing(client, task, label="Pro") == ["c0", "c1"]
    assert passing(client, task, label="Pro", labelled_by="owner") == ["c0", "c1", "c2"]
    tab = open_tab(client, task, "labels/")
    assert text_of(tab, "overall") == "All labels75.0%0.533"
    assert text_of(tab, "to-disputed").endswith("settled: 1")

    rows = rows_of(export(client, task, label_columns="Study", per_coder="on"))
    assert [(e["coder"], e["labels: Study"]) for e in rows if e["comment_id"] in ("c2", "c5")] == [
        ("(settled)", "Other"),
        ("friend", "Con"),
        ("owner", "Pro"),
        (None, None),
    ]


def test_a_settlement_can_be_taken_back_once_the_coders_agree(client, task, coded, owner, friend):
    give(owner, "Other", task, "c2", settles=True)
    give(friend, "Pro", task, "c2")
    press(client, visit(client, task, disputed="Study"), "c2", "Other")
    assert passing(client, task, label="Pro") == ["c0", "c1", "c2"]
    assert passing(client, task, disputed="Study") == []


def test_a_sample_is_saved_before_it_is_coded(client, task, coded):
    page = open_tab(client, task, "code/", sample=2, without_label="Study")
    assert [element(page, id) is None for id in ("save-sample", "coding", "agreement")] == [
        False,
        True,
        True,
    ]


def test_several_labels_agree_only_if_they_are_the_same(script, task, study, owner, friend):
    codebooks.change(owner, study.pk, takes_one=False)
    for user, label in ((owner, "Pro"), (owner, "Con"), (friend, "Pro")):
        give(user, label, task, "c0")
    for user in (owner, friend):
        give(user, "Other", task, "c1")
    found = script.get(f"/downloads/{task.key}/agreement", codebook="Study")
    assert (found["comments"], found["disputed"], found["overall"]["percent"]) == (2, 1, 50)
    assert {k: each["percent"] for k, each in found["by_label"].items()} == {
        "Pro": 100,
        "Con": 50,
        "Other": 100,
    }
    with pytest.raises(Refused, match="several labels"):
        codebooks.change(owner, study.pk, takes_one=True)


class TestBlind:
    @pytest.fixture(autouse=True)
    def blind(self, task, study, owner, friend):
        codebooks.change(owner, study.pk, is_blind=True)
        give(owner, "Pro", task, "c0")

    def test_a_colleagues_work_changes_nothing_that_one_can_see(
        self, client, script, task, study, friend
    ):
        page, api = task.get_absolute_url(), f"/downloads/{task.key}"
        filters = ["", "label=Con", "label=Study", "without_label=Con", "line=label:Study: Con"]
        tabs = ["?", "summary/?", "compare/?by=labels&", "labels/?", "code/?", "export/?"]

        def everything():
            pages = [visit(client, f"{page}{tab}{each}") for tab in tabs for each in filters]
            pages.append(visit(client, f"{study.get_absolute_url()}delete/{study.choices[1].pk}/"))
            texts = [text_of(each, "main") for each in pages]
            texts.append(text_of(visit(client, study), "labels"))
            for to in ("labels", "comments", "summaries/labels"):
                texts += [script.get(f"{api}/{to}", **f) for f in ({}, {"label": "Con"})]
            files = (export(client, task, label_columns="Study", per_coder=e) for e in ("", "on"))
            return texts, list(map(content_of, files)), run("labels", "list", "--user=owner")

        everything()  # From here on, the pages list these exports.
        before = everything()
        give(friend, "Con", task, "c0", "c1")
        note(friend, "Study", task, "c1", "a secret")
        assert everything() == before
        send(
            client,
            visit(client, study),
            "settings",
            study.get_absolute_url(),
            save="settings",
            is_blind=None,
        )
        assert "a secret" in str(everything())

    @pytest.mark.parametrize(
        "asked",
        [
            {"labelled_by": "friend"},
            {"label": "Con", "labelled_by": "friend"},
            {"disputed": "Study"},
        ],
    )
    def test_asking_about_a_colleague_is_refused(self, script, task, asked):
        assert script.refusal("get", f"/downloads/{task.key}/comments", **asked) == (
            422,
            "still_blind",
        )

    def test_nothing_is_measured_or_settled(self, script, task, owner):
        address = f"/downloads/{task.key}/agreement"
        assert script.refusal("get", address, codebook="Study") == (422, "still_blind")
        with pytest.raises(Refused, match="blind"):
            give(owner, "Con", task, "c0", settles=True)

    def test_a_file_says_that_it_has_only_its_owners_labels(self, client, task):
        made = export(client, task, format="xlsx", label_columns="Study")
        assert "only the labels of this file's owner" in about_of(made)["Codebook of labels"]

    @pytest.mark.parametrize("asked", [{"filters": "label=Pro"}, {"label_columns": "Study"}])
    def test_a_file_reaches_no_member(self, client, task, study, owner, staff, signed_in, asked):
        made = export(client, task, **asked)
        with pytest.raises(Refused, match="cannot be shared"):
            services.share(made, "EVERYONE")
        assert signed_in(staff).get(made.get_absolute_url()).status_code == 200
        codebooks.add_member(owner, study.pk, "staff")
        assert signed_in(staff).get(made.get_absolute_url()).status_code == 404
        if "filters" in asked:
            console = signed_in(staff).get("/admin/downloads/downloadtask/").context["cl"]
            assert list(console.result_list) == [task]
        assert Script(staff).refusal("get", f"/downloads/{made.key}/file")[0] == 404

    def test_its_sample_can_be_shared(self, client, script, task, signed_in, friend):
        body = {"codebook": "Study", "name": "First"}
        script.expect(201, "post", f"/downloads/{task.key}/samples", body, sample=2)
        services.share(made := export(client, task, "label=First"), "EVERYONE")
        assert len(passing(signed_in(friend), made, label="First")) == 2

    def test_no_sample_is_saved_of_ones_own_labels(self, script, task):
        body = {"codebook": "Study", "name": "First"}
        saving = "post", f"/downloads/{task.key}/samples", body
        assert script.refusal(*saving, sample=9, label="Pro") == (422, "still_blind")
        script.expect(201, *saving, sample=9)
        asked = {"label": "First", "labelled_by": "friend"}
        assert script.refusal("get", f"/downloads/{task.key}/comments", **asked)[1] == "still_blind"

    def test_an_old_tab_does_not_open_it(self, client, study, owner):
        codebooks.change(owner, study.pk, is_blind=False)
        old = visit(client, study)
        codebooks.change(owner, study.pk, is_blind=True)
        send(client, old, "settings", study.get_absolute_url(), save="settings", name="Renamed")
        assert (reloaded(study).name, reloaded(study).is_blind) == ("Renamed", True)
