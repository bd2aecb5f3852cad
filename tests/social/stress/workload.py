"""Each person is a thread that reads about everyone, and now and then follows or likes."""

import random
import threading
import time
from collections import Counter
from functools import partial
from itertools import permutations, product

from django.db import connection

from social import queries, services
from social.cache import store
from tests.social.stress.ledger import Ledger

WRITE_SHARE = 0.02
# Seconds between reading SQL and storing the value, and how often. The last outlasts both deletes.
STALLS = {0: 94, 0.1: 5, 2: 1}

thread = threading.local()


def inject_stalls():
    put = store.put

    def stall_then_put(*args):
        [seconds] = thread.stalls.choices(list(STALLS), list(STALLS.values()))
        thread.totals["stalls"] += bool(seconds)
        thread.totals["misses"] += 1
        time.sleep(seconds)
        put(*args)

    store.put = stall_then_put


class Workload:
    def __init__(self, people, videos):
        self.cells = [*permutations(people, 2), *product(people, videos)]
        self.ledger = Ledger(len(self.cells))
        self.videos = videos
        self.relations = [(self._lookup(*pair), [cell]) for cell, pair in enumerate(self.cells)]
        self.counts = [
            (partial(_count, subject, videos), self._cells_with(subject, end=1))
            for subject in [*people, *videos]
        ]

    def act(self, person, operations, seed):
        chance, own = random.Random(seed), self._cells_with(person, end=0)
        thread.stalls, thread.totals = random.Random(f"{seed} stalls"), Counter()
        for _ in range(operations):
            if chance.random() < WRITE_SHARE:
                self._write(chance.choice(own))
            else:
                self._read(chance.choice(self.counts if chance.random() < 0.2 else self.relations))
        connection.close()
        return thread.totals

    def _write(self, cell):
        person, subject = self.cells[cell]
        is_like = subject in self.videos
        on = services.like if is_like else services.follow
        off = services.unlike if is_like else services.unfollow
        self.ledger.toggle(cell, partial(on, person, subject), partial(off, person, subject))
        thread.totals["writes"] += 1

    def _read(self, question):
        thread.totals["reads"] += 1
        thread.totals["stale"] += self.ledger.is_stale(*question)

    def _lookup(self, person, subject):
        query = queries.has_liked if subject in self.videos else queries.is_following
        return partial(query, person, subject)

    def _cells_with(self, party, end):
        return [cell for cell, pair in enumerate(self.cells) if pair[end] == party]


def _count(subject, videos):
    if subject in videos:
        return queries.like_count(subject)
    return queries.person_counts(subject).followers
