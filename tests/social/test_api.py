import pytest

from social.models import Share
from tests.downloads.api.conftest import Script
from tests.downloads.refreshing.steps import add_channel, watching
from tests.helpers import add_video, exported, submit

PRIVATE = {"audience": "PRIVATE", "people": []}
WITH_FRIEND = {"audience": "CHOSEN", "people": ["friend"]}


@pytest.fixture
def address(api, owner):
    return f"/downloads/{exported(owner, add_video(api, threads=2)).key}/share"


@pytest.mark.parametrize("of_watch", [False, True])
def test_the_owner_reads_and_sets_the_audience(api, address, owner, friend, of_watch):
    if of_watch:
        add_channel(api, count=1, threads=2)
        address = f"/downloads/watch-{watching(owner).pk}/share"
    script, reader, comments = Script(owner), Script(friend), address.replace("share", "comments")
    assert script.get(address) == PRIVATE
    assert script.expect(200, "put", address, WITH_FRIEND | {"people": ["FRIEND"]}) == WITH_FRIEND
    assert script.get(address) == WITH_FRIEND
    assert reader.items(comments)
    assert script.expect(200, "put", address, {"audience": "PRIVATE"}) == PRIVATE
    assert reader.refusal("get", comments) == (404, "not_found")


@pytest.mark.parametrize("role", ["friend", "staff"])
def test_nobody_else_can(address, owner, friend, request, role):
    Script(owner).expect(200, "put", address, WITH_FRIEND)
    script = Script(request.getfixturevalue(role))
    assert script.refusal("get", address) == (404, "not_found")
    assert script.refusal("put", address, PRIVATE) == (404, "not_found")


def test_bad_input_shares_nothing(address, owner, friend):
    script = Script(owner)
    for body in [
        {},
        {"audience": "STRANGERS"},
        {"audience": "CHOSEN"},
        {"audience": "CHOSEN", "people": ["friend", "nobody"]},
        {"audience": "CHOSEN", "people": ["friend\0"]},
        {"audience": "EVERYONE", "people": ["friend"]},
    ]:
        assert script.refusal("put", address, body) == (422, "invalid_input"), body
    assert not Share.objects.exists()


def test_an_unfinished_download_is_refused(api, owner):
    address = f"/downloads/{submit(owner, add_video(api)).key}/share"
    assert Script(owner).refusal("put", address, {"audience": "FRIENDS"}) == (409, "not_shareable")
