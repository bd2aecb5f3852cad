import pytest


@pytest.fixture(autouse=True)
def clear_of_the_reset(morning):
    """Every test here starts in the morning."""
