import csv
from io import BytesIO, StringIO
from zipfile import ZipFile

from downloads.access import find
from downloads.keys import KeyConverter
from tests.helpers import content_of, work_off


def made_by(response):
    """The download that a form's answer leads to, once it has been worked off."""
    work_off()
    return find(KeyConverter().to_python(response.url.strip("/")))


def member(work, name):
    return ZipFile(BytesIO(content_of(work))).read(name).decode()


def table(work, name="comments.csv"):
    return list(csv.DictReader(StringIO(member(work, name), newline="")))
