"""What backups and restores leave in the data folder and in a checkout."""

import os
import shutil
import subprocess
from datetime import timedelta

import pytest
from django.utils import timezone

from downloads.housekeeping.expiry import expire_tasks
from tests.releases.history import CHECKOUT


def folder_with_a_file(data_dir, name):
    (folder := data_dir / name).mkdir()
    (folder / "comments.csv").touch()
    return folder


def test_a_site_that_was_set_aside_goes_once_all_its_comments_are_due(site, settings):
    def set_aside(days):
        name = f"before-restore-{timezone.now() - timedelta(days=days):%Y-%m-%d-%H%M%S}"
        return folder_with_a_file(settings.DATA_DIR, name)

    due, recent = set_aside(30), set_aside(29)
    renamed = folder_with_a_file(settings.DATA_DIR, "before-restore-keep")
    expire_tasks(dry_run=True)
    assert due.exists()

    expire_tasks()

    assert not due.exists()
    assert [os.listdir(each) for each in (recent, renamed)] == [["comments.csv"]] * 2  # noqa: PTH208


def test_what_a_killed_restore_had_unpacked_goes(site, settings):
    unpacked = folder_with_a_file(settings.DATA_DIR, "restoring")
    expire_tasks()
    assert unpacked.exists()  # That restore may still be running.

    os.utime(unpacked, (0, (timezone.now() - timedelta(days=1)).timestamp()))
    expire_tasks()
    assert not unpacked.exists()


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_git_ignores_backups_and_exports(tmp_path):
    names = [
        *("threadsheet-2026-03-09-180000.zip", "backup.zip", ".threadsheet-0a1b2c3d/draft"),
        *("backup/threadsheet.sql", "backup.new/threadsheet.sql", "data.old/secret_key"),
        *("talk.xlsx", "talk.csv", "talk.jsonl"),
    ]
    shutil.copy(CHECKOUT / ".gitignore", tmp_path)
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    git = subprocess.run(
        ["git", "check-ignore", *names], cwd=tmp_path, capture_output=True, text=True
    )
    assert git.stdout.split() == names
