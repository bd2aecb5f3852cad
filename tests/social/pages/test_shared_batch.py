import pytest

from downloads import queue
from downloads.demo.standin import FakePlaylist
from downloads.refusals import Refused
from social import services
from social.models import Audience, Share
from tests.downloads.comments.pages import all_shown, charted, export_these, shown, visit
from tests.downloads.queue.batches import PLAYLIST, all_ids, make_videos, submit_batch
from tests.helpers import asks_for, ids_of, reloaded, work_off
from tests.standin import Fault

VIDEOS = make_videos(3, threads=4)
PARTS = ["", "file/", "status/", "comments/", "summary/"]


@pytest.fixture
def batch(api, owner, friend):
    services.follow(owner, friend), services.follow(friend, owner)
    api.add(FakePlaylist(PLAYLIST.value, VIDEOS, "Lessons"))
    batch = submit_batch(owner, [PLAYLIST])
    work_off()
    return reloaded(batch)


def answers(client, work):
    return {client.get(work.get_absolute_url() + part).status_code for part in PARTS}


def test_it_opens_for_its_audience_and_is_listed_for_them(
    batch, owner, friend, outsider, signed_in
):
    viewers = [signed_in(friend), signed_in(outsider)]
    for audience, wanted in {"FRIENDS": [1, 0], "EVERYONE": [1, 1], "PRIVATE": [0, 0]}.items():
        signed_in(owner).post(f"/batches/{batch.pk}/share/", {"audience": audience})
        assert [answers(each, batch) for each in viewers] == [{200 if w else 404} for w in wanted]
        for address in ("/library/shared/", f"/people/{owner.pk}/"):
            assert ["Lessons" in visit(each, address) for each in viewers] == wanted
        assert ("Lessons" in visit(viewers[0], "/library/")) == wanted[0]


def test_its_audience_reads_and_copies_it_and_controls_nothing(batch, friend, signed_in):
    services.share(batch, Audience.FRIENDS)
    viewer = signed_in(friend)
    page = visit(viewer, batch)
    assert sorted(all_shown(viewer, batch)) == sorted(all_ids(VIDEOS))
    copy = export_these(viewer, page)
    assert (copy.user, copy.name, ids_of(copy)) == (friend, "Lessons", all_ids(VIDEOS))
    assert ('id="task-' in page, 'id="rename"' in page, 'id="delete"' in page) == (0, 0, 0)
    assert answers(viewer, batch.tasks.first()) == {404}
    for action in ("retry", "cancel", "delete", "rename", "share"):
        assert viewer.post(f"/batches/{batch.pk}/{action}/").status_code == 404


def test_a_shared_part_opens_no_more_than_its_file(batch, owner, friend, signed_in):
    mine, viewer = signed_in(owner), signed_in(friend)
    part = export_these(mine, visit(mine, batch, video=VIDEOS[1].id, top_level_only="on"))
    services.share(part, Audience.FRIENDS)
    assert shown(visit(viewer, part, sort="time")) == ids_of(part) != []
    assert shown(visit(viewer, part, video=VIDEOS[0].id)) == []
    assert (answers(viewer, batch), VIDEOS[0].title in visit(viewer, part)) == ({404}, False)


@pytest.mark.parametrize("ending", [queue.expire, queue.delete])
def test_the_share_ends_with_its_file(api, owner, ending):
    api.add(FakePlaylist(PLAYLIST.value, VIDEOS))
    api.inject(Fault.UNKNOWN_REASON, times=None, when=asks_for(videoId=VIDEOS[0].id))
    batch = submit_batch(owner, [PLAYLIST])
    with pytest.raises(Refused, match="Only a finished export"):
        services.share(batch, Audience.EVERYONE)
    work_off()
    services.share(batch, Audience.EVERYONE)
    ending(batch)
    assert not Share.objects.exists()


def test_staff_see_the_share_in_the_admin(batch, staff, signed_in):
    services.share(batch, Audience.FRIENDS)
    assert "Lessons" in visit(signed_in(staff), "/admin/social/share/", q="owner")


def test_no_part_of_one_comment_an_author_opens_others(batch, owner, friend, signed_in):
    mine, viewer = signed_in(owner), signed_in(friend)
    firsts = export_these(mine, visit(mine, batch, one_per_author="on"))
    services.share(firsts, Audience.FRIENDS)
    assert len(ids_of(firsts)) < len(all_ids(VIDEOS))
    by_video = [id for video in VIDEOS for id in all_shown(viewer, firsts, video=video.id)]
    assert sorted(by_video) == sorted(ids_of(firsts))
    for last in batch.excerpts.values_list("last_comment", flat=True):
        assert set(all_shown(viewer, firsts, up_to=last)) <= set(ids_of(firsts))
    part = {"video": VIDEOS[0].id, "format": "jsonl"}
    assert (
        "must cover them all"
        in viewer.post(f"/batches/{firsts.pk}/export/", part, follow=True).text
    )
    assert ids_of(export_these(viewer, visit(viewer, firsts))) == ids_of(firsts)


def test_the_owners_cached_summary_of_a_part_is_not_its_audiences(batch, owner, friend, signed_in):
    mine, viewer = signed_in(owner), signed_in(friend)
    firsts = export_these(mine, visit(mine, batch, one_per_author="on"))
    services.share(firsts, Audience.FRIENDS)

    def total(client):
        return sum(charted(client, visit(client, firsts, video=video.id)) for video in VIDEOS)

    assert total(mine) > total(viewer) == len(ids_of(firsts))
