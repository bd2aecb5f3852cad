import pytest


@pytest.fixture(autouse=True)
def _built_in_formats(settings):
    settings.EXPORT_FORMATS = {
        name: f"downloads.formats.{name}.write" for name in ("xlsx", "csv", "jsonl")
    } | {"zip": "downloads.formats.package.write"}
