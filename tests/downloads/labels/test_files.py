"""Labels in files, and files that come back with labels."""

import csv
import json
import random
import subprocess
import sys
from datetime import timedelta
from io import BytesIO, StringIO
from itertools import count
from zipfile import ZipFile

import openpyxl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from downloads.housekeeping.cleanup import cleanup_files
from downloads.labels import codebooks, importing
from downloads.labels.importing import Change, Plan
from downloads.limits import CHANGES_PER_UPLOAD
from downloads.models import KeptAnswers, Mark
from downloads.models.mark import Subject
from downloads.refusals import Refused
from project.web import form_size
from social import services
from tests.downloads.files.steps import member, table
from tests.downloads.summaries.steps import element, open_tab, text_of
from tests.helpers import content_of, ids_of, rows_of

from .steps import export, give, note, passing, send


@pytest.fixture
def labelled(task, study, owner, friend):
    give(owner, "Pro", task, "c1")
    give(friend, "Con", task, "c1", "c2")
    give(owner, "Handled", task, "c3")
    note(friend, "Study", task, "c1", "=1+1\nask @p2")


def test_a_file_has_labels_only_on_request(client, task, labelled):
    assert not any("labels" in name for name in rows_of(export(client, task))[0])
    rows = {
        e["comment_id"]: e for e in rows_of(export(client, task, label_columns=["Study", "Inbox"]))
    }
    assert [rows[id]["labels: Study"] for id in ("c1", "c2", "c3")] == ["Pro; Con", "Con", None]
    assert rows["c1"]["given by: Study"] == "owner: Pro; friend: Con"
    assert rows["c3"]["labels: Inbox"] == "Handled"
    assert rows["c1"]["notes: Study"] == "friend: =1+1\nask @p2"


@pytest.mark.parametrize("order", ["time", "likes"])
@pytest.mark.parametrize(
    ("layout", "heading"), [("data", "notes: Study"), ("reading", "Notes: Study")]
)
def test_a_note_stays_text_in_a_workbook(client, task, labelled, layout, heading, order):
    options = {"layout": layout, "order": order, "label_columns": "Study", "per_coder": "on"}
    made = export(client, task, "q=text", format="xlsx", **options)
    header, *rows = openpyxl.load_workbook(BytesIO(content_of(made))).worksheets[0].rows
    column = [each.value for each in header].index(heading)
    assert [(e[column].value, e[column].data_type) for e in rows if e[column].value] == [
        ("=1+1\nask @p2", "s")
    ]
    assert (len(rows), made.row_count) == (7, 6)


def test_a_note_stays_text_in_csv_and_hides_names_with_pseudonyms(client, task, labelled):
    made = export(
        client, task, format="csv", label_columns="Study", per_coder="on", pseudonyms="on"
    )
    [said] = filter(
        None, (e["notes: Study"] for e in csv.DictReader(StringIO(content_of(made).decode())))
    )
    assert said.startswith("'=1+1\nask @anon-")


@pytest.mark.parametrize("per_coder", ["", "on"])
def test_the_package_has_the_definitions_and_is_valid(client, task, labelled, tmp_path, per_coder):
    made = export(client, task, format="zip", label_columns="Study", per_coder=per_coder)
    definitions = {each["label"]: each["definition"] for each in table(made, "labels.csv")}
    assert definitions == {"Pro": "In favour.", "Con": "", "Other": ""}
    assert "| Study | Pro | In favour. |" in member(made, "README.md")
    ZipFile(BytesIO(content_of(made))).extractall(tmp_path)
    command = [sys.executable, "-m", "frictionless", "validate", "datapackage.json"]
    checked = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert checked.returncode == 0, checked.stdout


def test_the_same_export_after_another_label_is_another_file(client, task, labelled, friend):
    first = export(client, task, label_columns="Study")
    assert export(client, task, label_columns="Study") == first
    give(friend, "Other", task, "c5")
    assert rows_of(export(client, task, label_columns="Study"))[-1]["labels: Study"] == "Other"


def test_a_share_keeps_its_comments_whatever_becomes_of_the_labels(
    client, task, labelled, study, owner, outsider, signed_in
):
    services.share(
        made := export(client, task, "without_label=Con", label_columns="Study"), "EVERYONE"
    )
    expected, reader = sorted(ids_of(made)), signed_in(outsider)
    assert expected == ["c0", "c3", "c4", "c5", "r0"]
    codebooks.delete(owner, study.pk)
    assert passing(reader, made) == passing(client, made) == expected
    copy = export(reader, made)
    assert sorted(ids_of(copy)) == expected
    assert "labels: Study" not in rows_of(copy)[0]

    KeptAnswers.objects.update(asked_at=timezone.now() - timedelta(days=2))
    for each, is_kept in ((made, True), (copy, False)):
        each.delete()
        cleanup_files()
        assert KeptAnswers.objects.exists() == is_kept


def preview(client, task, name, content):
    tab = open_tab(client, task, "labels/", codebook="Study")
    return send(client, tab, "upload", file=SimpleUploadedFile(name, content))


def confirm(client, shown_plan, **fields):
    address = shown_plan.request["PATH_INFO"]
    return send(client, shown_plan.text, "plan", address, **fields)


def filled_in(made, format, layout):
    """The export, with "con" typed beside the comment whose text is "text 4"."""
    content = content_of(made)
    if format == "xlsx":
        header, *rows = (book := openpyxl.load_workbook(BytesIO(content))).worksheets[0].rows
        column = next(
            n for n, e in enumerate(header) if e.value in ("labels: Study", "标签: Study")
        )
        next(row for row in rows if "text 4" in [e.value for e in row])[column].value = "con"
        book.save(out := BytesIO())
        return out.getvalue()
    if format == "jsonl":
        rows = (e | {"labels: Study": "con"} if e["text"] == "text 4" else e for e in rows_of(made))
        return "\n".join(map(json.dumps, rows)).encode()
    text = member(made, "comments.csv") if format == "zip" else content.decode()
    text = "\r\n".join(e[:-2] + "con,," if "text 4" in e else e for e in text.split("\r\n"))
    if format == "csv":
        return text.encode()
    with ZipFile(out := BytesIO(), "w") as package:
        for name in ZipFile(BytesIO(content)).namelist():
            package.writestr(name, text if name == "comments.csv" else member(made, name))
    return out.getvalue()


@pytest.mark.parametrize("pseudonyms", ["false", "on"])
@pytest.mark.parametrize(
    ("format", "layout"),
    [("xlsx", "data"), ("xlsx", "reading"), ("csv", ""), ("jsonl", ""), ("zip", "")],
)
def test_an_export_comes_back_with_a_label(client, task, labelled, format, layout, pseudonyms):
    client.cookies["django_language"] = "zh-hans"
    made = export(
        client, task, format=format, layout=layout, pseudonyms=pseudonyms, label_columns="Study"
    )
    client.cookies["django_language"] = "en"
    before = Mark.objects.count()
    plan = preview(client, task, f"a.{format}", filled_in(made, format, layout))
    assert text_of(plan.text, "totals").startswith("Labels to give: 1 Labels to take off: 0")
    assert Mark.objects.count() == before
    for _ in range(2):
        confirm(client, plan)
    assert passing(client, task, label="Con", labelled_by="owner") == ["c4"]
    assert Mark.objects.count() == before + 1


def test_a_colleagues_label_becomes_ones_own_only_on_request(client, task, labelled):
    plan = preview(client, task, "a.csv", b"comment_id,labels\nc2,Con\nc1,Con\n")
    confirm(client, plan)
    assert passing(client, task, label="Con", labelled_by="owner") == []
    assert passing(client, task, label="Pro") == ["c1"]
    confirm(client, plan, copied="on")
    assert passing(client, task, label="Con", labelled_by="owner") == ["c1", "c2"]
    assert passing(client, task, label="Pro") == []


@pytest.mark.parametrize("takes_one", [True, False])
def test_only_what_was_changed_in_an_old_export_counts(
    client, task, study, labelled, owner, friend, takes_one
):
    codebooks.change(owner, study.pk, takes_one=takes_one)
    give(friend, "Con", task, "c3")
    content = content_of(export(client, task, format="csv", label_columns="Study"))
    give(owner, "Other", task, "c2")
    give(friend, "Other", task, "c3")
    confirm(client, preview(client, task, "a.csv", content.replace(b",Pro; Con,", b",Con,")))
    own = {e.name: passing(client, task, label=e.name, labelled_by="owner") for e in study.choices}
    assert own == {"Pro": [], "Con": ["c1"] * takes_one, "Other": ["c2"]}


def test_a_label_that_looks_like_a_number_comes_back(client, task, study, owner):
    codebooks.save_label(owner, study.pk, name="1.0")
    confirm(client, preview(client, task, "a.csv", b"comment_id,labels\nc1,1.0\nc2,1\n"))
    assert passing(client, task, label="1.0") == ["c1", "c2"]
    with pytest.raises(Refused, match="taken"):
        codebooks.save_label(owner, study.pk, name="1")


def test_a_settled_label_in_the_file_leaves_ones_own_judgement(client, task, labelled, owner):
    give(owner, "Other", task, "c1", settles=True)
    made = export(client, task, "author=@p1", label_columns="Study")
    assert (
        element(preview(client, task, "a.jsonl", content_of(made)).text, "confirm-upload") is None
    )


def test_rows_that_cannot_be_used_are_reported(client, task, labelled):
    rows = "comment_id,label,coder|gone,Pro,|c0,Maybe,|c3,Pro; Con,"
    rows += "|c4,Pro,|c4,Con,|c2,Con,friend|c5,Pro,owner"
    plan = preview(client, task, "a.csv", rows.replace("|", "\n").encode())
    said = [(row[0].text, row[3].text) for row in element(plan.text, "unused").iter("tr")]
    causes = [
        "has that id",
        "no such label",
        "only one",
        "other labels",
        "other labels",
        "coder's row",
    ]
    assert [int(number) for number, _ in said] == [2, 3, 4, 5, 6, 7]
    assert all(cause in why for cause, (_, why) in zip(causes, said, strict=True))
    confirm(client, plan)
    assert passing(client, task, label="Pro") == ["c1", "c5"]


@pytest.mark.parametrize(
    ("content", "said"),
    [(b"comment_id,labels\nc1,\n", "is empty"), (b"comment_id,x\nc1,Pro\n", "labels: Study")],
)
def test_a_file_without_labels_says_why(client, task, study, content, said):
    assert said in preview(client, task, "a.csv", content).text.partition('role="status"')[2][:300]


def test_among_anothers_pseudonyms_a_real_id_finds_nothing(client, task, study, friend, signed_in):
    services.share(made := export(client, task, pseudonyms="on"), "EVERYONE")
    reader = signed_in(friend)
    plan = preview(
        reader, made, "a.csv", f"comment_id,labels\nc1,Pro\n{ids_of(made)[-1]},Con".encode()
    )
    assert "c1" in text_of(plan.text, "unused")
    confirm(reader, plan)
    assert passing(client, task, label="Study") == ["c5"]


def test_the_largest_plan_fits_its_form_and_a_larger_one_is_refused(study):
    dice, label = random.Random(1), study.choices[0]
    comments = (Subject(*(dice.getrandbits(64) - 2**63 for _ in range(3))) for _ in count())
    changes = [Change(None, next(comments), [label], [], []) for _ in range(CHANGES_PER_UPLOAD)]
    assert len(importing.sealed(Plan(changes), 1)) < 0.9 * form_size.CHARACTERS
    with pytest.raises(Refused, match="Split the file"):
        importing.sealed(Plan([*changes, changes[0]]), 1)


def test_a_row_for_each_coder_says_that_it_needs_a_codebook(client, task):
    answer = client.post(f"{task.get_absolute_url()}export/", {"per_coder": "on"}, follow=True)
    assert "needs a codebook" in answer.text
