"""Uses an installation of storage format 2, and notes in a JSON file what it leaves behind.

This script runs on that release's code, so its imports stay as they are when modules move.
"""

import re
import sys
from urllib.request import urlopen

import django

django.setup()

# ruff: noqa: E402
import basics
from django.conf import settings
from django.contrib.auth.models import User
from steps import (
    account,
    advance,
    batches,
    browsers,
    downloads,
    finish,
    notes,
    post,
    press,
    save_notes,
    submit,
    tasks,
    worker,
)

from downloads import queue
from downloads.models import DownloadTask, Notice, Watch
from downloads.notices.wording import message_for
from downloads.slices.run import run_slice
from project import api_key
from project.accounts import invitations
from project.models import Invitation

watches = downloads["watches"]  # A watch's page is that of its batch.


def main(notes_file):
    worker.claim, worker.run_slice = queue.claim, run_slice
    basics.install()
    store_the_key()
    basics.use()
    make_and_share_files()
    retry_a_partial_batch()
    invite()
    use_a_token()
    subscribe()
    refresh_and_watch()
    basics.run_out_of_quota()
    basics.outlast_the_lease()
    save_notes(notes_file)


def store_the_key():
    api_key.store(api_key.Credentials(settings.YOUTUBE_API_KEY))
    settings.YOUTUBE_API_KEY = ""
    notes["has_stored_key"] = True


def make_and_share_files():
    whole, hidden = tasks["workbook"], {"format": "jsonl", "pseudonyms": "on"}
    tasks["package"] = finish(press("another-file", whole, format="zip"))
    post("/language/", "friend", language="zh-hans")
    reading = {"format": "xlsx", "layout": "reading"}
    tasks["reading"] = finish(press("another-file", tasks["reused"], "friend", **reading))
    tasks["searched"] = finish(press("export", whole, format="jsonl", q="unicode OR plain"))
    basics.share(tasks["searched"], "EVERYONE")
    from_a_share = press("export", tasks["searched"], "outsider", format="jsonl", q="-plain")
    tasks["from a share"] = finish(from_a_share)
    tasks["a phrase"] = finish(press("export", whole, format="csv", q='"wo line" OR "nicod"'))
    tasks["pseudonyms"] = finish(press("another-file", whole, **hidden))
    basics.share(tasks["pseudonyms"], "EVERYONE")
    press("rename", batches["finished"], name="旧的 name")
    batches["pseudonyms"] = finish(press("export", batches["finished"], q="plain", **hidden))
    basics.share(batches["pseudonyms"], "FRIENDS")


def retry_a_partial_batch():
    batches["retried"] = press("retry", finish(submit("youtu.be/oldLooping2 youtu.be/oldRetried1")))


def invite():
    basics.sign_in(User.objects.create_user("clerk", "clerk@example.org", is_staff=True))
    post("/accounts/invitations/", "staff", invitee="A newcomer")
    post("/accounts/invitations/", "clerk", invitee="invited@example.org")
    notes["invitations"] = {
        each.invitee: invitations.link_of(each, "") for each in Invitation.objects.all()
    }


def use_a_token():
    page = browsers["owner"].post("/accounts/", {"label": "A script"}).text
    [notes["token"]] = set(re.findall(r"threadsheet_[0-9a-f]{48}", page))
    headers = {"Authorization": f"Bearer {notes['token']}", "Idempotency-Key": "an old key"}
    asked = {"links": ["oldScript01"], "format": "jsonl"}
    answer = browsers["owner"].post("/api/v1/downloads", asked, "application/json", headers=headers)
    assert answer.status_code == 202, answer.content
    notes["api_request"] = {"body": answer.wsgi_request.body.decode(), "headers": headers}
    tasks["from a script"] = DownloadTask.objects.get(video__youtube_id="oldScript01")


def subscribe():
    settings.EMAIL_URL = "smtp://127.0.0.1:0"  # No job runs here, so nothing is sent.
    post("/accounts/mails/", address="owner@example.org", downloads="on", digests="on")


def refresh_and_watch():
    """Each video is fetched, then changes, and is then asked for again."""
    links = {
        "refreshed": "oldChanged1",
        "half refreshed": "oldChanged2",
        "not yet refreshed": "oldChanged3",
        "unseen": "@oldWatched",
        "half checked": "oldChanged6",
        "paused": "oldPaused01",
    }
    first = {name: finish(submit(link)) for name, link in links.items()}
    for name, every in [("unseen", "day"), ("half checked", "day"), ("paused", "week")]:
        watches[name] = finish(press("watch", first[name], every=every))
    on_watch("change", "unseen", every="day", mails="on", mail_query='"new"')
    on_watch("pause", "paused")

    urlopen(f"{settings.YOUTUBE_API_URL}/timePasses?key={api_key.current().key}").close()

    tasks["refreshed"] = finish(press("refresh", first["refreshed"]))
    tasks["changes"] = finish(press("export", tasks["refreshed"], format="jsonl", changes="any"))
    batches["refreshed"] = finish(press("refresh", first["unseen"]))
    tasks["half refreshed"] = advance(press("refresh", first["half refreshed"]), steps=2)
    tasks["not yet refreshed"] = press("refresh", first["not yet refreshed"])
    finish(on_watch("check", "unseen"))
    check = on_watch("check", "half checked")
    while not check.tasks.filter(status="WAITING", snapshot__thread_count=200):
        advance(check, steps=1)

    notes["watch_units"] = {
        watch.batch.get_absolute_url(): [watch.units, watch.last_units]
        for watch in Watch.objects.all()
    }
    digest = Notice.objects.get(subscription__user=account("owner"))
    notes["digest"] = digest.facts
    link = message_for(digest).extra_headers["List-Unsubscribe"]
    notes["mails_off"] = link.removeprefix("<http://localhost").removesuffix(">")


def on_watch(button, name, **fields):
    post(f"/watches/{watches[name].watch.pk}/{button}/", **fields)
    return watches[name]


if __name__ == "__main__":
    main(sys.argv[1])
