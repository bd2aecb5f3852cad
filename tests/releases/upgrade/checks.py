"""What the tests of an upgrade share."""

import json

import pytest

from downloads.keys import KeyConverter
from downloads.models import DownloadTask
from tests.helpers import wait_until
from tests.releases import history
from tests.releases.upgrade.installation import PATIENCE
from tests.releases.upgrade.youtube import VIDEOS, is_for

only_format_1 = pytest.mark.parametrize("upgraded", [1], indirect=True)
since_format_2 = pytest.mark.parametrize("upgraded", list(history.COMMITS)[1:], indirect=True)


def work_of(page):
    return DownloadTask.objects.with_key(KeyConverter().to_python(page.strip("/"))).get()


def finished(page):
    """Wait for the task or batch of this page. It must end complete."""
    wait_until(lambda: not work_of(page).is_unfinished, PATIENCE)
    work = work_of(page)
    assert (work.status, work.is_partial) == ("SUCCESS", False)
    return work


def finished_file(installation, page):
    return installation.visitor(finished(page).user.username).get(f"{page}file/").content


def rows_in(content):
    return [json.loads(line) for line in content.splitlines()]


def comments_in(content):
    return [(row["comment_id"], row["text"]) for row in rows_in(content)]


def comments_of(*video_ids):
    threads = (thread for id in video_ids for thread in VIDEOS[id].truth())
    return [
        (each.id, each.text) for thread in threads for each in (thread.comment, *thread.replies)
    ]


def tokens(requests, video_id):
    return [request.token for request in filter(is_for(video_id), requests)]
