"""Uses an installation of storage format 1, and notes in a JSON file what it leaves behind.

This script runs on that release's code, so its imports stay as they are when modules move.
"""

import sys

import django

django.setup()

# ruff: noqa: E402
import basics
from downloads.queue.claim import claim
from downloads.queue.run import run_slice
from steps import batches, downloads, export, finish, save_notes, submit, tasks, worker

from downloads.models import Batch, DownloadTask


def main(notes_file):
    worker.claim, worker.run_slice = claim_own, run_slice
    basics.install()
    basics.use()
    finish_short_copies()
    mix_tasks_with_batches()
    basics.run_out_of_quota()
    await_a_task_of_a_batch()
    basics.outlast_the_lease()
    save_notes(notes_file)


def claim_own(work):
    candidates = [type(work).objects.filter(pk=work.pk)]
    if isinstance(work, Batch):
        candidates.append(DownloadTask.objects.filter(entries__batch=work))
    return claim(only=candidates)


def finish_short_copies():
    """This release calls them complete."""
    short_copies = downloads["short_copies"]
    short_copies["no threads"] = finish(submit("oldNoPages1"))
    short_copies["few replies"] = finish(submit("oldNoReply1"))
    short_copies["batch"] = finish(submit("youtu.be/oldNoReply1 youtu.be/oldChannel1", "friend"))


def mix_tasks_with_batches():
    """A single download is taken into a batch, and another takes over the batch's task."""
    tasks["before a batch"] = submit("oldShared01", "outsider")
    batches["cut down"] = submit("youtu.be/oldShared01 youtu.be/oldShared02", "outsider")
    tasks["after a batch"] = submit("oldShared02", "outsider", newest=2)
    finish(batches["cut down"])
    batches["being cut down"] = submit("youtu.be/oldShared05 youtu.be/oldShared06", "outsider")
    finish(submit("oldShared06", "outsider", newest=2))


def await_a_task_of_a_batch():
    submit("youtu.be/oldShared07 youtu.be/oldShared08", "friend")
    export("taken.jsonl", "youtu.be/oldShared07", who="friend")
    tasks["awaited in a batch"] = DownloadTask.objects.get(
        video__youtube_id="oldShared07", awaited=True
    )


if __name__ == "__main__":
    main(sys.argv[1])
