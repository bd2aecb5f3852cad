import os
import subprocess
import sys

import pytest

from project.environment import SOURCE_DIR


@pytest.fixture
def manage(tmp_path):
    """Runs a command as a process, on an installation that has never been started."""

    def run(*arguments, stdout=subprocess.PIPE, text=True, **settings):
        own = {"DATA_DIR": str(tmp_path / "new/data"), "DJANGO_SETTINGS_MODULE": "project.settings"}
        blank = dict.fromkeys(["DATABASE_URL", "REDIS_URL", "SECRET_KEY"], "")
        env = os.environ | own | blank | settings
        command = [sys.executable, SOURCE_DIR / "manage.py", *arguments]
        return subprocess.run(
            command, env=env, cwd=tmp_path, stdout=stdout, stderr=subprocess.PIPE, text=text
        )

    return run
