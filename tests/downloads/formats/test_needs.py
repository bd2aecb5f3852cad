import pytest

from downloads import formats
from downloads.formats import Need
from downloads.models.conditions import Conditions
from project import settings as shipped


def test_each_built_in_format_is_declared_with_the_writer_that_the_settings_name():
    declared = {name: each.writer_path for name, each in formats.BUILT_IN.items()}
    assert declared == shipped.EXPORT_FORMATS


@pytest.mark.parametrize(
    ("format", "kept"),
    [("xlsx", ("reading", "zh-hans")), ("zip", ("data", "zh-hans")), ("csv", ("data", "en"))],
)
def test_conditions_keep_only_what_their_format_uses(format, kept):
    conditions = Conditions(format=format, layout="reading", language="zh-hans")
    assert (conditions.layout, conditions.language) == kept


def test_the_needs_are_the_writers_and_the_media_type_is_the_endings(settings):
    settings.EXPORT_FORMATS |= {"zip": "mine.write", "pack": "downloads.formats.package.write"}
    own, renamed = formats.named("zip"), formats.named("pack")
    assert (own.label, own.needs, own.media_type) == ("zip", Need.NOTHING, "application/zip")
    assert (renamed.label, Need.REPLYING_TO in renamed.needs) == ("pack", True)
