"""Walking through all of a download's comments in the API, at two sizes.

The larger has about 100,000 comments, or PAGING_COMMENTS, and the smaller a tenth of that.
"""

import os
import statistics
import time
import tracemalloc

from django.conf import settings
from django.contrib.auth.models import User
from django.test import Client

from downloads.models import DownloadTask, Status
from downloads.models.conditions import Conditions
from project.accounts import tokens
from tests.benchmarks.measuring import report
from tests.benchmarks.search import COMMON, fake, stored

COMMENTS = int(os.environ.get("PAGING_COMMENTS", "100000"))
THREADS_PER_COMMENT = 0.412
COMMENTS_PER_VIDEO = 200
WALKS = [
    ("one video", "sort=time"),
    ("one video", "sort=likes"),
    ("one video", f"sort=time&q={COMMON}"),
    ("one video", f"sort=likes&q={COMMON}"),
    ("a batch with pseudonyms", "sort=likes"),
]


def run():
    settings.API_REQUESTS_PER_MINUTE = 10**6
    user = User.objects.create_user("bench")
    bearer = {"Authorization": f"Bearer {tokens.create(user, 'bench')}"}
    client = Client(SERVER_NAME="localhost", headers=bearer)
    client.get("/api/v1/downloads")  # The first request imports the API.
    sizes = [downloads_of(user, *each) for each in [("S", COMMENTS // 10), ("L", COMMENTS)]]
    for kind, query in WALKS:
        urls = [f"/api/v1/downloads/{e[kind].key}/comments?limit=1000&{query}" for e in sizes]
        small, large = (walk(client, f"{kind}, {query}", each) for each in urls)
        report("  time for a comment, large over small", large / small, at_most=1.5)
        report("  memory of the second page, MB", peak_of_second_page(client, urls[1]))
    print(f"load average {os.getloadavg()[1]:.1f} on {os.cpu_count()} cores")


def downloads_of(user, letter, comments):
    threads = round(COMMENTS_PER_VIDEO * THREADS_PER_COMMENT)
    conditions = Conditions(pseudonyms_of=user.pk).to_json()
    batch = DownloadTask.objects.create(
        user=user, status=Status.SUCCESS, expanded=True, task_conditions=conditions
    )
    for position in range(comments // COMMENTS_PER_VIDEO):
        member = stored(user, fake(f"bench{letter}{position:05}", threads))
        DownloadTask.objects.filter(pk=member.pk).update(batch=batch, position=position)
    video = fake(f"benchPages{letter}", round(comments * THREADS_PER_COMMENT))
    return {"one video": stored(user, video), "a batch with pseudonyms": batch}


def walk(client, name, url):
    """Report the whole walk, and return its seconds for a comment."""
    times, ids, cpu = [], set(), time.process_time()
    while url:
        began = time.perf_counter()
        response = client.get(url)
        times.append(time.perf_counter() - began)
        page = response.json()
        ids.update(hash(each["comment_id"]) for each in page["items"])
        url = page["next"]
    assert len(ids) == page["count"] > 0
    first, second, *later = times
    detail = f"pages {first:.2f}, {second:.2f}, then {statistics.median(later or [0]):.3f}"
    detail += f"; CPU {time.process_time() - cpu:.1f}"
    report(f"{name}: {len(ids):,}, seconds", sum(times), detail=detail)
    return sum(times) / len(ids)


def peak_of_second_page(client, url):
    second = client.get(url).json()["next"]
    tracemalloc.start()
    assert client.get(second).status_code == 200
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / 2**20
