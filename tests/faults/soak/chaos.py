"""Keeps `serve` and `worker` running, as an init system would, and kills parts of them."""

import signal
from collections import Counter
from contextlib import suppress

import psutil
from django.db import OperationalError

from downloads.models import UNFINISHED, DownloadTask
from downloads.queue.transitions import MOST_FAILURES
from tests.faults.processes import send

COMMANDS = (("serve", "--port", "0"), ("worker",))
# Most kills go to where they hurt: a process that is fetching.
KINDS = {
    "fetching process": 8,
    "job process": 3,
    "pusher": 1,
    "monitor": 1,
    "sentinel": 2,
    "web server": 1,
    "supervisor": 1,
    "whole host": 1,
}
# A task whose workers keep dying before it gets any further is meant to fail. The margin is for
# an earlier kill that has yet to take effect.
SPARED_FROM_FAILURES = MOST_FAILURES - 2


class Chaos:
    def __init__(self, processes, api, dice):
        self.processes = processes
        self.api = api
        self.dice = dice
        self.hosts = {arguments: processes.start(*arguments) for arguments in COMMANDS}
        self.kills = Counter()
        self.put_off = 0

    def revive(self):
        for arguments, host in self.hosts.items():
            if not host.is_running:
                self.hosts[arguments] = self.processes.start(*arguments)

    def kill_one(self):
        """Return whether a process was killed."""
        if _is_a_task_near_its_limit():
            self.put_off += 1
            return False
        [kind] = self.dice.choices(list(KINDS), KINDS.values())
        for host in self.dice.sample(list(self.hosts.values()), len(self.hosts)):
            with suppress(psutil.NoSuchProcess):
                if candidates := self._by_kind(host).get(kind):
                    self._kill(host, kind, self.dice.choice(candidates))
                    return True
        return False

    def _kill(self, host, kind, victim):
        host.family()
        if kind == "whole host":
            host.destroy()
        else:
            send(victim, signal.SIGKILL)
        self.kills[kind] += 1

    def _by_kind(self, host):
        """Processes have no names, so this goes by their places in the tree."""
        services = host.services()
        sentinels = [each for each in services if each.children()]
        pool = sorted(_children(sentinels), key=lambda each: each.pid)
        # A sentinel starts its job processes, then the monitor, then the pusher. Once one has been
        # replaced, these three kinds are mixed up among themselves.
        return {
            "fetching process": [each for each in pool if self._is_fetching(each)],
            "job process": pool[:-2],
            "monitor": pool[-2:-1],
            "pusher": pool[-1:],
            "sentinel": sentinels,
            "web server": [each for each in services if each not in sentinels],
            "supervisor": [host.process] * bool(services),
            "whole host": [host.process] * bool(services),
        }

    def _is_fetching(self, process):
        peers = [each.raddr for each in process.net_connections("tcp4") if each.raddr]
        return any(peer.port == self.api.port for peer in peers)


def _is_a_task_near_its_limit():
    tasks = DownloadTask.objects.filter(status__in=UNFINISHED, failures__gte=SPARED_FROM_FAILURES)
    try:
        return tasks.exists()
    except OperationalError:  # SQLite is busy while it recovers from a kill.
        return True


def _children(parents):
    return [child for parent in parents for child in parent.children()]
