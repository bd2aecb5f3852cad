import pytest

from downloads.comments import listing


@pytest.fixture
def client(owner, signed_in):
    return signed_in(owner)


@pytest.fixture
def short_pages(monkeypatch):
    monkeypatch.setattr(listing, "PER_PAGE", 4)
