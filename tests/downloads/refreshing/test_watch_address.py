"""A watch has an address, a view and a header of its own."""

from downloads import limits
from tests.downloads.comments.pages import visit
from tests.downloads.refreshing.steps import add_channel, watching


def test_its_address_among_the_batches_leads_to_its_own(api, owner, signed_in):
    add_channel(api, 1, 1)
    watch = watching(owner)
    answer = signed_in(owner).get(f"/batches/{watch.task.key.number}/?changes=any")
    assert answer.url == f"/watches/{watch.pk}/?changes=any"


def test_its_header_says_once_that_it_has_too_many_videos(api, owner, signed_in, monkeypatch):
    monkeypatch.setattr(limits, "VIDEOS_PER_BATCH", 2)
    add_channel(api, 3, 1)
    assert visit(signed_in(owner), watching(owner)).count("more videos than a watch can") == 1
