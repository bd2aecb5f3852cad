"""The stand-in, in a process of its own so that it takes no time from what is measured."""

import multiprocessing
from contextlib import contextmanager

from django.conf import settings
from django.db import connections

from tests.standin import StandIn


class Remote:
    def __init__(self, pipe):
        self.pipe = pipe

    def reset(self, latency):
        """Set the latency. Return when each request since the last reset began."""
        self.pipe.send(latency)
        return self.pipe.recv()


@contextmanager
def stand_in(videos, latency, playlists=()):
    for video in videos:
        video.comment_count  # noqa: B018  Cached now, it does not slow the first request.
    connections.close_all()
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe()
    process = context.Process(target=_serve, args=(videos, playlists, latency, theirs), daemon=True)
    process.start()
    settings.YOUTUBE_API_URL = ours.recv()
    try:
        yield Remote(ours)
    finally:
        process.kill()


def _serve(videos, playlists, latency, pipe):
    with StandIn(videos, playlists=playlists, latency=latency) as api:
        pipe.send(api.url)
        while True:
            api.latency = pipe.recv()
            pipe.send([request.start for request in api.requests])
            api.requests.clear()
