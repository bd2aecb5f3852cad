"""Labelling through the product's functions and pages, and reading what a page shows."""

import lxml.html

from downloads.labels import marking, subjects
from downloads.models import Memberships
from tests.downloads.comments.pages import shown, visit
from tests.downloads.files.steps import made_by


def subjects_of(task, *ids):
    keys = task.snapshot.comments.filter(comment_id__in=ids).values_list("pk", flat=True)
    return [each for _, each in subjects.stored(list(keys))]


def give(user, label, task, *ids, **options):
    label = Memberships(user.pk).label(label)
    return marking.give(user.pk, label, subjects_of(task, *ids), **options)


def note(user, codebook, task, comment_id, text):
    codebook = Memberships(user.pk).codebook(codebook)
    return marking.add_note(user.pk, codebook, *subjects_of(task, comment_id), text)


def passing(client, task, **filters):
    return sorted(shown(visit(client, task, **filters)))


def strip_of(page, comment_id):
    return lxml.html.fromstring(page).xpath(f"//*[@data-comment='{comment_id}']/*[@class='strip']")[
        0
    ]


def chips(page, comment_id):
    """The words of each label that a comment is shown to have."""
    given = strip_of(page, comment_id).find_class("given")
    return [" ".join(each.itertext()).strip() for each in given]


def press(client, page, comment_id, label, **options):
    form = strip_of(page, comment_id).find("form")
    [button] = form.xpath(f"button[bdi='{label}']")
    fields = dict(form.form_values()) | {button.get("name"): button.get("value")}
    return client.post(form.get("action"), fields, **options)


def send(client, page, form_id, address="", **fields):
    """Send a form as it stands, but for these fields. None unticks a box."""
    form = lxml.html.fromstring(page).get_element_by_id(form_id)
    values = {k: v for k, v in (dict(form.form_values()) | fields).items() if v is not None}
    return client.post(form.get("action") or address, values, follow=True)


def export(client, download, filters="", **options):
    address = f"{download.get_absolute_url()}export/?{filters}"
    return made_by(client.post(address, {"format": "jsonl", **options}))
