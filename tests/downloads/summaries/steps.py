"""Counting stored comments, and reading the pages that show the counts."""

import re
from dataclasses import replace
from zoneinfo import ZoneInfo

import lxml.html

from downloads import summaries
from downloads.comments.selection import Selection
from downloads.models.conditions import Filters
from downloads.summaries.showing import counted
from tests.downloads.comments.pages import comment, stored_task, visit
from tests.helpers import reloaded

PASTED = "Message me to claim your prize"


def with_texts(user, *texts, **options):
    comments = (comment(f"c{n}", text, author=f"@p{n}") for n, text in enumerate(texts))
    return stored_task(user, *comments, **options)


def selected(task, **filters):
    return Selection.of(reloaded(task), replace(task.conditions, filters=Filters(**filters)))


def passing(task, **filters):
    """The ids of the comments that the filters pass."""
    keys = selected(task, **filters).matches.column("id")
    return list(
        task.snapshot.comments.filter(pk__in=list(keys))
        .order_by("pk")
        .values_list("comment_id", flat=True)
    )


def rows(task, kind, zone="UTC", searches=None, **filters):
    reading = summaries.Reading(selected(task, **filters), ZoneInfo(zone), searches or {})
    return [each.cells for each in counted([summaries.ALL[kind]], reading)[kind].rows()]


def counts(task, kind, **options):
    return {each["value"]: each["comments"] for each in rows(task, kind, **options)}


def open_tab(client, download, tab="summary/", **params):
    return visit(client, download.get_absolute_url() + tab, **params)


def element(page, id):
    return lxml.html.fromstring(page).get_element_by_id(id, None)


def text_of(page, id):
    return " ".join(element(page, id).text_content().split())


def lines_of(page, id):
    """The lines of one summary on a page, each with its count and its link."""
    return {
        link.find("bdi").text: (number(link.find("span").text), link.get("href"))
        for link in element(page, id).xpath(".//ol[@class='bars']/li/a")
    }


def number(text):
    return int(re.search(r"\d[\d,]*", text)[0].replace(",", ""))


def matches_at(client, address):
    return number(text_of(visit(client, address.partition("#")[0]), "tally"))


def press(client, page, **button):
    """Press a button of the form that mutes."""
    form = element(page, "muting")
    return client.post(form.get("action"), dict(form.form_values()) | button, follow=True).text


def key_of(task, comment_id):
    return task.snapshot.comments.get(comment_id=comment_id).pk
