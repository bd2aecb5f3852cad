"""minet is GPL, so it has an environment and a process of its own."""

import csv
import subprocess
import sys
from pathlib import Path

from django.conf import settings

from tests.benchmarks.measuring import run_process

MINET = "minet==4.2.1"
MINET_VENV = Path(sys.prefix) / "minet"
MINET_SCRIPT = """
import sys
from minet.youtube.urls import YouTubeAPIURLFormatter
YouTubeAPIURLFormatter.BASE_URL = sys.argv.pop(1)
from minet.cli.__main__ import main
main()
"""


def export_with_minet(videos, expected):
    """Return the seconds that it takes."""
    ids, output = settings.DATA_DIR / "ids.csv", settings.DATA_DIR / "minet.csv"
    ids.write_text("\n".join(["video", *(each.id for each in videos)]))
    python = [MINET_VENV / "bin/python", "-c", MINET_SCRIPT, settings.YOUTUBE_API_URL]
    usage = run_process(*python, "yt", "comments", "video", "-i", ids, "-k", "key", "-o", output)
    with output.open(newline="") as file:
        assert {row["comment_id"] for row in csv.DictReader(file)} == set(expected)
    return usage.seconds


def install_minet():
    if not (MINET_VENV / "bin/minet").exists():
        subprocess.run([sys.executable, "-m", "venv", MINET_VENV], check=True)
        subprocess.run([MINET_VENV / "bin/pip", "install", "--quiet", MINET], check=True)
