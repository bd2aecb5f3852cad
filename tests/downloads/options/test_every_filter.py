"""A declaration is all that a filter needs to be on every front."""

import inspect
from datetime import UTC

import pytest
from django import forms

from downloads.comments import labelled, sampling, scanning, selection
from downloads.models.conditions import FILTERS, Filters
from downloads.options.fields import MomentField
from tests.downloads.comments.pages import export_address, filter_fields, visit
from tests.downloads.refreshing.steps import refreshed
from tests.helpers import about_of, add_video, exported, work_off

from .steps import VIDEO, newest_task, queued_by_command

every_filter = pytest.mark.parametrize("option", FILTERS, ids=lambda each: each.name)
# A filter that means nothing by itself is tried beside these.
BESIDE = {
    "changed_after": {"changes": "any"},
    "sample": {"seed": "7"},
    "sample_per": {"sample": 3, "seed": "7"},
    "seed": {"sample": 3},
}
TEXTS = {
    "line": "site:zebra.example",
    "label": "Inbox: Handled",
    "without_label": "Inbox: Handled",
    "labelled_by": "owner",
    "disputed": "Inbox",
}


def stored_filters(task):
    return Filters.from_json(task.task_conditions["filters"]).as_typed().to_json()


def sample(option):
    """A value as it is typed, and as it is stored."""
    if option.is_switch:
        return "true", True
    if option.choices:
        return option.choices[0], option.choices[0]
    if isinstance(option.field, forms.IntegerField):
        return "3", 3
    if isinstance(option.field, MomentField):
        seconds = ":59.999999" if option.field.is_end else ":00"
        return "2025-05-31T16:30", f"2025-05-31T16:30{seconds}+00:00"
    text = TEXTS.get(option.name, "zebra")
    return text, text


@every_filter
def test_the_page_and_the_api_store_it_and_about_names_it(api, owner, signed_in, script, option):
    exported(owner, video := add_video(api, 2))
    source, client, beside = refreshed(owner, video), signed_in(owner), BESIDE.get(option.name, {})
    typed, stored = sample(option)
    asked, expected = {option.name: typed, **beside}, {option.key: stored, **beside}

    page = visit(client, source, **asked)
    client.post(export_address(page), filter_fields(page) | {"format": "csv"})
    assert stored_filters(newest_task()) == expected

    made = script.expect(202, "post", f"/downloads/task-{source.pk}/export", **asked)
    assert made["options"]["filters"] == [expected]
    assert stored_filters(newest_task()) == expected

    work_off()
    phrase = option.describe(getattr(Filters.from_json(expected), option.key), UTC)
    assert phrase
    assert phrase in about_of(newest_task())["Conditions"].split("; ")
    assert phrase in visit(client, "/").replace("&#x27;", "'")


@pytest.mark.parametrize(
    "option", [each for each in FILTERS if each.command_flags], ids=lambda each: each.name
)
def test_export_has_its_flag(api, owner, option):
    typed, stored = sample(option)
    beside = BESIDE.get(option.name, {})
    flags = [option.command_flags[0], *[typed] * (not option.is_switch)]
    task = queued_by_command(VIDEO, *flags, *(f"--{name}={each}" for name, each in beside.items()))
    assert stored_filters(task) == {option.key: stored, **beside}


def test_every_filter_that_a_page_shows_has_a_flag():
    assert all(each.command_flags or each.field.widget.is_hidden for each in FILTERS)


@every_filter
def test_a_scan_reads_it(option):
    """Without a predicate, About would name a filter that had left nothing out."""
    code = "".join(map(inspect.getsource, (scanning, selection, labelled, sampling)))
    assert f"filters.{option.key}" in code.replace("text_query", "query")


@every_filter
def test_its_json_comes_back_as_it_was(option):
    stored = {option.key: sample(option)[1]}
    filters = Filters.from_json(stored)
    assert filters
    assert filters.to_json() == stored
