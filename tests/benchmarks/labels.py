"""Labels and samples in a video of a million comments, through its pages."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import count
from urllib.parse import urlencode

import lxml.html

from tests.benchmarks.measuring import medians, page_getter, report, timed
from tests.faults.processes import this_installation

BULK = 100_000


@contextmanager
def a_colleague_labelling(user, label, waits):
    """Another process labels a comment every 20 ms in the same codebook, and times each."""
    environment = os.environ | {name: str(value) for name, value in this_installation().items()}
    command = [sys.executable, "-m", __name__, str(user.pk), str(label.pk)]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        process.stdout.readline()
        yield
        process.terminate()
        waits += map(float, process.stdout)
    assert len(waits) > 3


def run():
    from django.contrib.auth.models import User
    from django.test import Client

    from downloads.demo.standin import FakeVideo
    from downloads.labels import codebooks
    from downloads.models import Mark, Snapshot
    from tests.benchmarks import search

    user, colleague = map(User.objects.create_user, ("bench", "colleague"))
    names = [{"name": "Many"}, {"name": "Few"}]
    many, few = codebooks.create_with(user, names, [colleague.username], name="Bench").choices
    task, get = search.stored(user, FakeVideo("benchLabel1", 412_000)), page_getter(user)
    page = task.get_absolute_url()
    print(f"{task.snapshot.row_count:,} comments:")
    client = Client(SERVER_NAME="localhost")
    client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")

    def beside_a_colleague(what, address, data):
        waits = []
        with a_colleague_labelling(colleague, few, waits):
            seconds = timed(lambda: answers.append(client.post(address, data)))
        report(f"{what}, seconds", seconds)
        report("a colleague's longest wait beside it, seconds", max(waits), at_most=1)

    answers = []
    address = f"{page}label-all/?sample={BULK}&sort=time"
    beside_a_colleague(f"drawing and labelling {BULK:,}", address, {"give": many.pk})
    assert many.marks.count() == BULK

    [form, *_] = lxml.html.fromstring(client.get(page).text).xpath("//div[@class='strip']/form")

    def press(button):
        data = dict(form.form_values()) | {button: few.pk}
        answer = client.post(form.get("action"), data, headers={"HX-Request": "true"})
        assert (f'name="take" value="{few.pk}"' in answer.text) == (button == "give")

    saved, _ = medians(lambda: press("give"), lambda: press("take"))
    report("a label is saved, milliseconds", 1000 * saved, at_most=100)

    def page_of(what, expected, to="", at_most=None, **filters):
        action = get(f"{page}{to}?{urlencode(filters)}", expected)
        report(f"{what}, seconds", *medians(action, runs=3), at_most=at_most)

    page_of("the page without filters", "threads")
    page_of("the filter label", f"{BULK:,} comments match", at_most=2, label="Many")
    page_of("the filter without_label", "comments match", at_most=2, without_label="Many")
    page_of("a sample of 500", "500 comments match", at_most=2, sample=500)
    page_of("a sample of 50 a month", "comments match", at_most=2, sample=50, sample_per="month")
    page_of("the tab Labels", f"{BULK:,} of", "labels/")
    first = task.snapshot.comments.order_by("pk").values_list("pk", flat=True)[0]
    page_of("one comment to code", 'id="current"', "code/", at=first)
    Snapshot.objects.update(started_at=datetime.now(UTC))
    page_of("the page of a later fetch, which counts what is gone", "threads")

    code = answers[0].url.partition("undo=")[2].partition("#")[0]
    beside_a_colleague("undoing it", "/codebooks/undo/", {"undo": code})
    assert not Mark.objects.filter(label=many).exists()


def keep_labelling(user_id, label_id):
    from downloads.labels import marking
    from downloads.models import Memberships
    from downloads.models.mark import Subject

    label = Memberships(user_id).labels[label_id]
    for number in count():
        print(timed(lambda n=number: marking.give(user_id, label, [Subject(n, 0, 0)])), flush=True)
        time.sleep(0.02)


if __name__ == "__main__":
    from project.server.startup import set_up_django

    set_up_django()
    keep_labelling(*map(int, sys.argv[1:]))
