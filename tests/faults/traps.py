"""Faults at exact points of a real process. A test sets a trap by making a file in DATA_DIR."""

import os
import signal
from dataclasses import replace
from enum import StrEnum, auto
from pathlib import Path

from django.conf import settings
from django.core.files.storage import FileSystemStorage
from django.db.models.signals import post_save
from django.dispatch import receiver

from downloads.formats import jsonl

ROWS_BEFORE_THE_TRAP = 200
THREADS_BEFORE_THE_TRAP = 300


class Trap(StrEnum):
    # These freeze the first process that gets there.
    IN_CHECKPOINT = auto()
    HALF_WRITTEN = auto()
    BEFORE_PUBLISHING = auto()
    # These strike every time, until they are removed.
    DEADLY_FILE = auto()
    FULL_DISK = auto()

    @property
    def path(self):
        return Path(settings.DATA_DIR) / f"{self}.trap"

    def set(self):
        self.path.touch()

    def freeze_once(self):
        if self.path.exists():
            self.path.unlink()
            signal.raise_signal(signal.SIGSTOP)


def write(export, out):
    if Trap.DEADLY_FILE.path.exists():
        signal.raise_signal(signal.SIGKILL)
    if Trap.FULL_DISK.path.exists():
        with Path("/dev/full").open("wb") as full:
            os.dup2(full.fileno(), out.fileno())
    jsonl.write(replace(export, rows=_trapped(export.rows, out)), out)


def _trapped(rows, out):
    for number, row in enumerate(rows):
        if number == ROWS_BEFORE_THE_TRAP:
            out.flush()
            Trap.HALF_WRITTEN.freeze_once()
        yield row


class Storage(FileSystemStorage):
    def save(self, *args, **kwargs):
        name = super().save(*args, **kwargs)
        Trap.BEFORE_PUBLISHING.freeze_once()
        return name


@receiver(post_save, sender="downloads.Snapshot")
def _in_checkpoint(instance, **kwargs):
    if instance.thread_count >= THREADS_BEFORE_THE_TRAP:
        Trap.IN_CHECKPOINT.freeze_once()
