"""Beside the rows that it found, a search would undo a pseudonym. So others never see one."""

from importlib import import_module
from types import SimpleNamespace
from urllib.parse import unquote

import pytest
from django.apps import apps
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from downloads import queue
from downloads.comments.pseudonyms import Pseudonyms
from downloads.exports.names import download_name
from downloads.housekeeping.cleanup import cleanup_files
from downloads.models import DownloadTask, OutdatedFile
from downloads.models.conditions import Conditions, Filters
from downloads.models.task import ROWS_ON_DEMAND
from project.accounts import tokens
from social import services
from social.models import Audience
from tests.downloads.comments.pages import comment, stored_task, visit
from tests.downloads.files.steps import made_by
from tests.downloads.files.test_pseudonyms import text_in
from tests.helpers import reloaded, rows_of, work_off

NAME = "mariagonzalez77"


@pytest.fixture
def share(owner):
    def make(filters, format="xlsx", **conditions):
        found = comment("found", f"I agree with @{NAME} about cats", author=f"@{NAME}")
        whole = stored_task(owner, found, comment("other"))
        conditions = {"pseudonyms_of": owner.pk} | conditions
        task = queue.submit_file(
            owner, whole, Conditions(format=format, filters=filters, **conditions)
        )
        work_off()
        services.share(task, Audience.EVERYONE)
        return reloaded(task)

    return make


def downloaded(client, work):
    response = client.get(f"{work.get_absolute_url()}file/")
    return unquote(response["Content-Disposition"]) + text_in(response.getvalue())


def from_the_api(client, user, address):
    bearer = {"Authorization": f"Bearer {tokens.create(user, 'script')}"}
    response = client.get(f"/api/v1/{address}", headers=bearer)
    assert response.status_code == 200
    return response.text


@pytest.mark.parametrize(
    ("field", "format", "is_typed_on_pseudonyms"),
    [("query", "xlsx", False), ("query", "zip", False), ("author", "zip", True)],
)
def test_others_see_nothing_that_was_typed(
    share, owner, outsider, signed_in, format, field, is_typed_on_pseudonyms
):
    typed = {field: NAME, "pseudonyms_of": owner.pk if is_typed_on_pseudonyms else None}
    task, client = share(Filters(**typed), format), signed_in(outsider)
    services.follow(outsider, owner)
    copy = made_by(client.post(f"{task.get_absolute_url()}export/"))
    lists = ["/library/", "/library/shared/", f"/people/{owner.pk}/", "/videos/testVideo01/", "/"]
    seen = [visit(client, each) for each in (*lists, task, copy)]
    seen += [downloaded(client, each) for each in (task, copy)]
    seen += [from_the_api(client, outsider, f"downloads/task-{each.pk}") for each in (task, copy)]
    assert [("(withheld)" in each, NAME in each) for each in seen] == [(True, False)] * len(seen)


def test_the_person_who_typed_it_finds_it_in_their_list_and_in_the_api(share, owner, signed_in):
    task, client = share(Filters(query=NAME)), signed_in(owner)
    assert f"text matches {NAME}" in visit(client, "/")
    assert NAME in from_the_api(client, owner, f"downloads/task-{task.pk}")


def test_the_admin_does_not_show_it(share, admin_client):
    task = share(Filters(query=NAME))
    page = visit(admin_client, f"/admin/downloads/downloadtask/{task.pk}/change/")
    assert ("(withheld)" in page, NAME in page) == (True, False)


def test_only_what_the_viewer_typed_is_highlighted(share, outsider, signed_in):
    task, client = share(Filters(query="cats")), signed_in(outsider)
    assert "<mark>" not in visit(client, task)
    page = visit(client, task, q="agree")
    assert ("<mark>agree" in page, "<mark>cats" in page) == (True, False)
    assert "<mark>cats" in visit(client, share(Filters(query="cats"), pseudonyms_of=None))


def test_a_file_with_names_does_not_say_which_pseudonym_it_was_searched_for(share, owner):
    pseudonym = Pseudonyms(owner.pk).name(NAME)[1:]
    task = share(Filters(query=pseudonym, pseudonyms_of=owner.pk), pseudonyms_of=None)
    with task.file.open() as file:
        text = text_in(file.read()) + download_name(task)
    assert (NAME in text, pseudonym in text) == (True, False)


def model_without_batches(app, name):
    """The migration is from when batches had a table of their own."""
    if name == "Batch":
        return SimpleNamespace(objects=DownloadTask.objects.none())
    return apps.get_model(app, name)


@pytest.mark.parametrize("housekeeping", [False, True])
def test_a_file_from_before_the_upgrade_is_written_again_once(
    share, outsider, signed_in, housekeeping
):
    hidden, client = share(Filters(query=NAME), "jsonl"), signed_in(outsider)
    named = share(Filters(query=NAME), "jsonl", pseudonyms_of=None)
    rows = rows_of(hidden)
    for each in (hidden, named):
        each.file.save("old.jsonl", ContentFile(f"as stored, with {NAME}"))
    migration = import_module("downloads.migrations.0017_outdated_files")
    migration.mark_files_with_pseudonyms(SimpleNamespace(get_model=model_without_batches), None)
    if housekeeping:
        cleanup_files()
        assert NAME.encode() not in reloaded(hidden).file.read()

    assert NAME not in downloaded(client, hidden)
    assert rows_of(rewritten := reloaded(hidden)) == rows
    assert not default_storage.exists(hidden.file.name)
    downloaded(client, hidden)
    assert reloaded(hidden).file.name == rewritten.file.name
    assert "as stored" in downloaded(client, named)


def test_no_visitor_waits_while_a_large_one_is_written_again(share, outsider, signed_in):
    task, client = share(Filters(query=NAME), "jsonl"), signed_in(outsider)
    DownloadTask.objects.filter(pk=task.pk).update(row_count=ROWS_ON_DEMAND + 1)
    OutdatedFile.objects.create(name=task.file.name)
    page = client.get(f"{task.get_absolute_url()}file/", follow=True)
    assert "Try again in a few minutes" in page.text
    cleanup_files()
    assert "comment_id" in downloaded(client, task)
