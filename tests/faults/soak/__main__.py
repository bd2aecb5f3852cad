import argparse
import os
import sys
from contextlib import ExitStack

import django
from django.core.management import call_command

from tests import servers

KINDS = ["single", "batch", "refresh", "batch-refresh", "watch"]


def parse_arguments():
    parser = argparse.ArgumentParser(
        prog="python -m tests.faults.soak",
        description="Work off a queue while its processes are killed and the API misbehaves.",
    )
    parser.add_argument("--servers", action="store_true", help="on private MariaDB and Redis")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--tasks", type=int, default=150, help="how many videos there are")
    parser.add_argument(
        "--only", nargs="+", choices=KINDS, default=KINDS, help="leave out the rest"
    )
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--cap", type=int, default=3)
    parser.add_argument("--minutes", type=float, default=15, help="what is left then is lost")
    return parser.parse_args()


def main():
    options = parse_arguments()
    with ExitStack() as stack:
        if options.servers:
            os.environ["TEST_DATABASE_URL"] = stack.enter_context(servers.MySQL()).url
            os.environ["TEST_REDIS_URL"] = stack.enter_context(servers.Redis()).url
        os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
        django.setup()
        call_command("migrate", verbosity=0)
        from tests.faults.soak.run import soak

        return 0 if soak(options) else 1


if __name__ == "__main__":
    sys.exit(main())
