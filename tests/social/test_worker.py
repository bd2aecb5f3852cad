"""The cache with real worker processes."""

import signal
import time

import pytest

from downloads.models import Status
from social.cache import keys, store
from social.queries import has_liked, like_count
from social.services import like
from tests.faults.steps import PATIENCE, add_pages, start_worker
from tests.helpers import reloaded, submit, wait_until
from tests.social.helpers import cache_jobs

pytestmark = pytest.mark.slow

LIKE_AND_DIE = """
import signal
from social import services
from social.cache import store

store.delete = lambda names: signal.raise_signal(signal.SIGKILL)
services.like(User.objects.get(), Video.objects.get())
"""


def test_a_writer_killed_between_commit_and_delete_is_repaired_by_the_job(processes, owner, clip):
    assert (has_liked(owner, clip), like_count(clip)) == (False, 0)
    assert processes.start("shell", "-c", LIKE_AND_DIE).wait(PATIENCE) == -signal.SIGKILL
    assert (clip.likes.count(), has_liked(owner, clip)) == (1, False)

    start_worker(processes)
    wait_until(lambda: not cache_jobs(), PATIENCE)
    assert (has_liked(owner, clip), like_count(clip)) == (True, 1)


def test_the_second_delete_waits_its_second_but_not_for_an_export(processes, api, owner, clip):
    api.latency = 0.2
    task = submit(owner, add_pages(api, 1000))
    start_worker(processes)
    wait_until(lambda: reloaded(task).has_comments, PATIENCE)

    began = time.monotonic()
    like(owner, clip)
    store.take_token(key := keys.video(clip.pk))
    wait_until(lambda: not (cache_jobs() or store.get_many([key])), PATIENCE)
    assert time.monotonic() - began >= 1
    assert (reloaded(task).status, reloaded(task).attempt) == (Status.DOING, 1)
