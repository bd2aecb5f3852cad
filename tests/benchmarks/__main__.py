"""`make bench`. Each benchmark runs in a process of its own, on a new, empty installation."""

import argparse
import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack

from tests import servers

BENCHMARKS = [
    "export",
    "playlist",
    "workbook",
    "files",
    "python",
    "search",
    "paging",
    "summaries",
    "labels",
    "watch",
    "busy_watch",
    "finding",
    "large_batch",
    "large_video",
    "busy_site",
    "start_delay",
    "many_tasks",
    "social",
    "workers",
    "write_ahead_log",
]


def run(name, database):
    with ExitStack() as stack:
        settings = {
            "DJANGO_SETTINGS_MODULE": "project.settings",
            "ENV_FILE": os.devnull,
            "DATA_DIR": stack.enter_context(tempfile.TemporaryDirectory(prefix="threadsheet-")),
            "YOUTUBE_API_KEY": "key-for-benchmarks",
            "YOUTUBE_API_URL": "http://127.0.0.1:0",
            "DAILY_QUOTA": "1000000",
            "DATABASE_URL": "",
            "REDIS_URL": "",
            # Run from bytecode, as a package that pip installed does.
            "PYTHONDONTWRITEBYTECODE": "",
        }
        if database == "mariadb":
            settings["DATABASE_URL"] = stack.enter_context(servers.MySQL()).url
            settings["REDIS_URL"] = stack.enter_context(servers.Redis()).url
        print(f"\n== {name} on {database} ==", flush=True)
        command = [sys.executable, "-m", "tests.benchmarks.run_one", name]
        return subprocess.run(command, env=os.environ | settings).returncode


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=BENCHMARKS, default=BENCHMARKS)
    parser.add_argument("--database", choices=["sqlite", "mariadb"])
    options = parser.parse_args()
    databases = [options.database] if options.database else ["sqlite", "mariadb"]
    if "mariadb" in databases and (missing := servers.missing()):
        print(f"NOT RUN on MariaDB and Redis. Not installed: {', '.join(missing)}.")
        databases.remove("mariadb")
    return max((run(name, each) for each in databases for name in options.only), default=1)


if __name__ == "__main__":
    sys.exit(main())
