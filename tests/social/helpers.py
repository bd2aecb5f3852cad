from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from django.contrib.auth.models import User
from django.db import connection
from django.utils.module_loading import import_string
from django_q.models import OrmQ
from django_q.signing import SignedPackage

from project.jobs import Priority


def people(count):
    User.objects.bulk_create(User(username=f"person{number}") for number in range(count))
    return list(User.objects.filter(username__startswith="person").order_by("pk"))


def cache_jobs():
    return OrmQ.objects.filter(key=Priority.CRITICAL).order_by("pk")


def run_cache_jobs():
    """Run those that are queued now, due or not."""
    for row in list(cache_jobs()):
        job = SignedPackage.loads(row.payload)
        import_string(job["func"])(*job["args"])
        row.delete()


def at_once(*actions):
    """Run each on a connection of its own, and raise what any of them raised."""
    start = Barrier(len(actions))

    def run(action):
        try:
            connection.ensure_connection()
            start.wait(60)
            return action()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(actions)) as pool:
        return list(pool.map(run, actions))


def elsewhere(action):
    return at_once(action)[0]
