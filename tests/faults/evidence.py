"""What really happened, going by the stand-in's request log and by the rows."""

import threading
from collections import Counter
from contextlib import suppress

from django.db import OperationalError, connection

from downloads.demo.standin import invent
from downloads.models import DownloadTask


def pages_fetched_again(api):
    asked = _pages(api, ["commentThreads"])
    return len(asked) - len({(each.params["videoId"], each.token) for each in asked})


def videos_at_once(api):
    """For each request for comments, how many videos had one under way when it came."""
    return [len(set(map(_video, under_way))) for under_way in _overlaps(api)]


def groups_at_once(api, groups):
    """As `videos_at_once`, but the videos of each of those lists count as one."""
    group_of = {video.tag: number for number, videos in enumerate(groups) for video in videos}
    return [len({group_of[_video(each)] for each in under_way}) for under_way in _overlaps(api)]


def requests_at_once(api):
    return list(map(len, _overlaps(api)))


def double_fetches(api):
    """How often a video's thread page was asked for while another of its pages was under way."""
    return sum(
        max(Counter(map(_video, under_way)).values()) > 1
        for under_way in _overlaps(api, ["commentThreads"])
    )


def _pages(api, resources):
    """The requests for whole pages, which leaves out probes and look-ups."""
    asked = (each for each in api.requests if each.resource in resources)
    return [each for each in asked if each.params.get("maxResults") == "100"]


def _overlaps(api, resources=("commentThreads", "comments")):
    asked = [each for each in _pages(api, resources) if each.end]
    under_way = []
    for request in sorted(asked, key=lambda each: each.start):
        under_way = [*(each for each in under_way if each.end > request.start), request]
        yield under_way


def _video(request):
    if request.resource == "comments":
        return invent.locate(request.params["parentId"])[0]
    return invent.video_tag(request.params["videoId"])


class SlotWatch(threading.Thread):
    """While it is entered, it keeps noting how many slots tasks and batches hold."""

    def __init__(self):
        super().__init__()
        self.samples = []
        self._over = threading.Event()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *exc_info):
        self._over.set()
        self.join()

    def run(self):
        slots = DownloadTask.objects.exclude(lease_until=None).values("slot").distinct()
        while not self._over.wait(0.02):
            with suppress(OperationalError):  # SQLite is busy while it recovers from a kill.
                self.samples.append(slots.count())
        connection.close()
