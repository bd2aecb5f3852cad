import csv
from io import BytesIO, StringIO
from zipfile import ZipFile

from django.urls import resolve

from downloads.access import find
from tests.helpers import content_of, work_off


def made_by(response):
    """The download that a form's answer leads to, once it has been worked off."""
    work_off()
    route = resolve(response.url).kwargs
    return find(route["key"])


def member(work, name):
    return ZipFile(BytesIO(content_of(work))).read(name).decode()


def table(work, name="comments.csv"):
    return list(csv.DictReader(StringIO(member(work, name), newline="")))
