import pytest

from downloads import formats


@pytest.fixture(autouse=True)
def _built_in_formats(settings):
    settings.EXPORT_FORMATS = {name: each.writer_path for name, each in formats.BUILT_IN.items()}
