import pytest
from django.contrib.auth.models import User

from downloads.demo import samples
from downloads.models import UNFINISHED, DownloadTask, Memberships, QueueControl, Snapshot
from social import demo, queries
from social.models import Share

pytestmark = pytest.mark.slow


@pytest.fixture
def made_up(staff):
    return User.objects.exclude(pk=staff.pk)


def test_the_demo_has_made_up_people_with_real_exports(staff, made_up, settings):
    url = settings.YOUTUBE_API_URL
    demo.seed_once()

    assert [("made-up" in each.username, each.has_usable_password()) for each in made_up] == [
        (True, False)
    ] * 3
    assert [each.username for each in made_up if queries.are_friends(staff, each)] == [demo.ADA]
    assert [share.task.file.size > 0 for share in Share.objects.all()] == [True] * 4
    assert queries.shared_tasks(staff).count() == 3
    assert queries.shared_tasks(staff).get(video=None).name == samples.SAMPLE_PLAYLIST.title
    assert url == settings.YOUTUBE_API_URL


def test_the_visitors_first_task_waits_for_nothing_and_is_really_fetched(staff):
    demo.seed_once()
    assert not DownloadTask.objects.filter(status__in=UNFINISHED).exists()
    assert not Snapshot.objects.filter(video__youtube_id__in=[each.id for each in samples.SAMPLES])


def test_a_second_start_leaves_the_visitors_changes_alone(made_up):
    demo.seed_once()
    made_up.delete()
    demo.seed_once()
    assert not made_up.exists()


def test_a_paused_queue_is_left_with_nothing_waiting(staff):
    QueueControl.objects.update_or_create(pk=1, defaults={"paused_by_staff": True})
    demo.seed_once()
    assert set(DownloadTask.objects.values_list("status", flat=True)) == {"CANCEL"}


def test_the_demos_study_has_something_to_settle_and_to_code(staff, signed_in):
    demo.seed_once()
    download = queries.shared_tasks(staff).get(video__youtube_id=samples.TOMATOES.id)
    page = signed_in(staff).get(f"{download.get_absolute_url()}labels/?label=Sample 1").text
    assert "You have labelled 0 of 20" in page
    assert 'id="start-settling"' in page
    assert Memberships(staff.pk).last_used.name == "Inbox"
