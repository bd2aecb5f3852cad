import pytest

from tests.releases.names.member import Member


@pytest.fixture
def member(api, owner, signed_in):
    return Member(api, signed_in(owner))
