"""`make test`: the suite on SQLite, then again on private MariaDB and Redis servers.

Arguments go to pytest. Without any, the second half has only the tests that can differ there.
With --servers-only, the first half is left out.
"""

import os
import subprocess
import sys

from tests import servers

# Many tests mostly wait. Each process needs one of Redis's 16 numbered databases.
PROCESSES = min(2 * os.cpu_count(), 16)
IN_PARALLEL = ["-q", "-n", str(PROCESSES)]


class UnsyncedMySQL(servers.MySQL):
    """Its commits do not wait for the disk."""

    def command(self):
        return [*super().command(), "--innodb-flush-log-at-trx-commit=0"]


def run_pytest(title, arguments, **env):
    print(f"\n== {title} ==", flush=True)
    command = [sys.executable, "-m", "pytest", *arguments]
    return subprocess.run(command, env=os.environ | env).returncode


def run_on_servers(arguments):
    if missing := servers.missing():
        print(f"\nNOT RUN on MariaDB and Redis. Not installed: {', '.join(missing)}.")
        return 1 if os.environ.get("CI") else 0
    with UnsyncedMySQL() as mysql, servers.Redis() as redis:
        title = f"{'MySQL' if mysql.mysqld else 'MariaDB'} and Redis"
        return run_pytest(title, arguments, TEST_DATABASE_URL=mysql.url, TEST_REDIS_URL=redis.url)


def main():
    arguments = [each for each in sys.argv[1:] if each != "--servers-only"]
    embedded = "--servers-only" not in sys.argv and run_pytest("SQLite", arguments or IN_PARALLEL)
    return max(embedded, run_on_servers(arguments or [*IN_PARALLEL, "-m", "not sqlite_only"]))


if __name__ == "__main__":
    sys.exit(main())
