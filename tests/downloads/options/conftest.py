from tests.downloads.api.conftest import script  # noqa: F401 - a fixture
