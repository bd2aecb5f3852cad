"""Two ways to lose Redis for a while. Either way it returns with its old keys."""

import signal
from contextlib import contextmanager

from redis import Redis


@contextmanager
def frozen(server):
    server.process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        server.process.send_signal(signal.SIGCONT)


@contextmanager
def stopped(server):
    Redis.from_url(server.url).save()
    server.stop()
    try:
        yield
    finally:
        server.start()
