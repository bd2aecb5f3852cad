"""What a restore leaves in the data folder. It holds comments, so it must expire too."""

import logging
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from django.conf import settings
from django.utils import timezone

from project import backups, environment

logger = logging.getLogger(__name__)

SET_ASIDE, UNPACKED = "before-restore-%Y-%m-%d-%H%M%S", "restoring"
LONGEST_RESTORE = timedelta(hours=12)


def expire(cutoff: datetime) -> None:
    """Delete the sites set aside before `cutoff`, and expire what is due in later ones."""
    for folder, set_aside_at in _sites_set_aside():
        if set_aside_at <= cutoff:
            shutil.rmtree(folder, ignore_errors=True)
        elif backups.has_accounts(folder / backups.DATABASE):
            _expire_tasks_in(folder)
    unpacked = settings.DATA_DIR / UNPACKED
    with suppress(FileNotFoundError):
        if unpacked.stat().st_mtime < (timezone.now() - LONGEST_RESTORE).timestamp():
            shutil.rmtree(unpacked, ignore_errors=True)


def _sites_set_aside() -> Iterator[tuple[Path, datetime]]:
    for folder in settings.DATA_DIR.iterdir():
        with suppress(ValueError):
            yield folder, datetime.strptime(folder.name, SET_ASIDE).replace(tzinfo=UTC)


def _expire_tasks_in(folder: Path) -> None:
    """The folder is a data folder itself. Its process must reach none of this site's servers."""
    cut_off = ("DATABASE_URL", "REDIS_URL", "STORAGE_BACKEND", environment.DEMO_VARIABLE)
    own = dict.fromkeys(cut_off, "") | {
        "DATA_DIR": str(folder),
        "ENV_FILE": os.devnull,
        "SECRET_KEY": settings.SECRET_KEY,
    }
    command = subprocess.run(
        [sys.executable, "-m", "django", "expire_tasks", "--settings", "project.settings"],
        cwd=environment.SOURCE_DIR,
        env=os.environ | own,
        capture_output=True,
    )
    if command.returncode:
        cause = command.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        logger.warning("Nothing can expire in %s, so delete it: %s", folder, cause)
