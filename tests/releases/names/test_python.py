"""The Python names that the released user docs show, used as those docs use them."""

import inspect
from datetime import UTC, datetime
from pkgutil import resolve_name
from zoneinfo import ZoneInfo

import pytest

from downloads import formats
from tests.releases.names.test_files import COLUMNS

# Each with the number of arguments that it is called with.
CALLABLES = {
    "downloads.formats.values.iso_time": 2,
    "downloads.formats.values.well_formed": 1,
    "project.wsgi.application": 2,
    "social.queries.are_friends": 2,
    "social.queries.has_liked": 2,
    "social.queries.is_following": 2,
    "social.queries.like_count": 1,
    "social.queries.person_counts": 1,
    "social.services.follow": 2,
    "social.services.like": 2,
    "social.services.unfollow": 2,
    "social.services.unlike": 2,
}
NAMES = [
    "downloads.links.LeftOut",
    "downloads.links.LinkError",
    "downloads.links.LinkRefusal",
    "downloads.models.DownloadTask",
    "social.models.Like",
    "social.models.pre_bulk_delete",
]


@pytest.mark.parametrize("path", CALLABLES)
def test_a_function_takes_its_documented_arguments(path):
    bound = inspect.signature(resolve_name(path)).bind(*range(CALLABLES[path]))
    assert len(bound.args) == CALLABLES[path]


@pytest.mark.parametrize("path", NAMES)
def test_a_documented_name_exists(path):
    assert resolve_name(path)


def test_an_added_format_is_given_what_the_docs_list():
    moment = datetime(2025, 7, 1, tzinfo=UTC)
    values = ["id", "", "video", "Ada", "UC", "Hello", 1, 0, moment, moment, False, False, "url"]
    export = formats.Export([formats.Row(*values)], lambda: formats.About([]), ZoneInfo("UTC"))
    assert [getattr(row, column) for row in export.rows for column in COLUMNS] == values
    assert [each.name for each in export.columns] == COLUMNS
    assert all(each.kind and each.width and each.meaning for each in export.columns)
    assert (export.zone.key, export.about().facts, export.about().table) == ("UTC", [], ())
