import pytest


@pytest.fixture
def console(staff, signed_in):
    return signed_in(staff)
