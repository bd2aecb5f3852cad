"""The released commits, and their code out of git's history."""

import os
import subprocess
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[2]

# Each storage format, and the commit that released it. `upgrade/writers/` has a script for each.
COMMITS = {
    1: "d833f37caf7b20c125dff22dc32019d8aac8ec16",
    2: "00b44d0a190e4ef8b8bdc5183dc97e0746fafbba",
}


def unpack(storage_format, folder):
    """Put that release's code into a new folder, and return the folder."""
    archive = _archive(COMMITS[storage_format])
    folder.mkdir()
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    return folder


def _archive(commit):
    try:
        git = subprocess.run(["git", "archive", commit], cwd=CHECKOUT, capture_output=True)
    except FileNotFoundError:
        cause = "git is not installed"
    else:
        if git.returncode == 0:
            return git.stdout
        cause = git.stderr.decode().strip()
    give_up = pytest.fail if os.environ.get("CI") else pytest.skip
    return give_up(f"Needs a full git clone, with the released commit {commit[:7]} ({cause}).")
