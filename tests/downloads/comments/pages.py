"""Storing chosen comments, and reading a task's page as a browser would."""

import html
import re
from datetime import UTC, datetime

import lxml.html
from django.urls import resolve
from django.utils import timezone

from downloads.access import find
from downloads.comments.selection import Selection
from downloads.models import DownloadTask, Snapshot, Status, Video
from downloads.models.conditions import Conditions
from downloads.slices import storing
from downloads.youtube.records import Comment, Thread
from project.models import Preferences
from tests.helpers import run_one_slice

UPLOADER = "UCuploader"


def comment(id, text="text", at="2024-03-09T12:00:00", author="@ann", channel=None, likes=0):
    time = datetime.fromisoformat(at).replace(tzinfo=UTC)
    channel = f"UC{author}" if channel is None else channel
    return Comment(id, "", author, channel, text, likes, time, time, False)


def stored_task(user, *threads, video_id="testVideo01", channel=UPLOADER, **conditions):
    """A finished task. Each thread is a comment, or a list of one and its replies."""
    video = Video.objects.get_or_create(youtube_id=video_id, channel_id=channel)[0]
    snapshot = Snapshot.objects.create(video=video, finished_at=timezone.now())
    lists = [each if isinstance(each, list) else [each] for each in threads]
    records = [Thread(first, len(replies), replies) for first, *replies in lists]
    storing.add(storing.pack(snapshot, records))
    snapshot.thread_count = len(records)
    snapshot.save()
    return DownloadTask.objects.create(
        user=user,
        video=video,
        snapshot=snapshot,
        status=Status.SUCCESS,
        row_count=snapshot.row_count,
        task_conditions=Conditions(**conditions).to_json(),
    )


def arrive(task, *comments):
    snapshot = Snapshot.objects.get(pk=task.snapshot_id)
    threads = [Thread(each, 0, []) for each in comments]
    storing.add(storing.pack(snapshot, threads))
    snapshot.thread_count += len(threads)
    snapshot.save()


def selection_of(task, **conditions):
    return Selection.of(task, Conditions(**conditions))


def live_in(user, zone):
    Preferences.objects.update_or_create(user=user, defaults={"time_zone": zone})


def visit(client, address, **params):
    response = client.get(
        address if isinstance(address, str) else address.get_absolute_url(), params, follow=True
    )
    assert response.status_code == 200
    return response.text


def shown(page):
    return re.findall(r'data-comment="([^"]+)"', page)


def links(page, marker):
    """The addresses of the links that have `marker` in their tag."""
    tags = [tag for tag in re.findall(r"<a [^>]+>", page) if marker in tag]
    return [html.unescape(re.search(r'href="([^"#]+)', tag)[1]) for tag in tags]


def walk(client, page, way="next"):
    yield page
    while following := links(page, f'rel="{way}"'):
        yield (page := visit(client, following[0]))


def all_shown(client, task, **params):
    """Every comment that can be reached by "Next page" and "More replies"."""
    found = []
    for page in walk(client, visit(client, task, **params)):
        found += shown(page)
        for address in links(page, 'id="more-'):
            found += [id for more in walk(client, visit(client, address)) for id in shown(more)[1:]]
    return found


def charted(client, page):
    """How many comments the page's own chart counts."""
    [address] = links(page, "/summary/")
    return sum(
        map(
            int,
            re.findall(
                r'title="[-: \d]+: (\d+)"', visit(client, address).partition("</figure>")[0]
            ),
        )
    )


def press_export(client, page):
    """The page that says what the file will hold."""
    return visit(client, export_address(page), **filter_fields(page))


def confirm_export(client, export_page, **options):
    form = lxml.html.fromstring(export_page).get_element_by_id("export-form")
    fields = dict(form.form_values()) | {"format": "jsonl"}
    return client.post(form.get("action"), fields, **options)


def export_from(client, export_page):
    response = confirm_export(client, export_page)
    run_one_slice()
    return find(resolve(response.url).kwargs["key"])


def export_these(client, page):
    return export_from(client, press_export(client, page))


def export_address(page):
    return lxml.html.fromstring(page).get_element_by_id("export").get("formaction")


def filter_fields(page):
    return dict(lxml.html.fromstring(page).get_element_by_id("filters").form_values())
