import pytest

from tests.releases import history


@pytest.mark.parametrize("storage_format", history.COMMITS)
def test_a_released_migration_is_never_edited(storage_format, tmp_path):
    release = history.unpack(storage_format, tmp_path / "release")
    migrations = [path.relative_to(release) for path in release.glob("*/migrations/0*.py")]
    assert migrations
    for path in migrations:
        assert (history.CHECKOUT / path).read_text() == (release / path).read_text(), path
