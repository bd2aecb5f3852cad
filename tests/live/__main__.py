import argparse
import os
import sys
from urllib.parse import urlsplit

from django.conf import settings

from downloads.youtube import proxies
from downloads.youtube.client import Client
from tests.live.assumptions import Assumptions

MOST_UNITS = 19
FIRST_VIDEO_ON_YOUTUBE = "jNQXAC9IVRw"


def parse_arguments():
    parser = argparse.ArgumentParser(
        prog="python -m tests.live",
        description=f"Check what the client assumes of the API, for {MOST_UNITS} units at most, "
        "and one search.",
    )
    parser.add_argument(
        "--video",
        default=FIRST_VIDEO_ON_YOUTUBE,
        help="an id. It needs over 200 threads, and a popular one with 101 to 300 replies",
    )
    return parser.parse_args()


def connect(key):
    """Errors are not retried, since that would hide what the API answered."""
    proxy = proxies.in_force(settings.YOUTUBE_API_URL, environment=settings.HTTPS_PROXY)
    return Client(settings.YOUTUBE_API_URL, key, proxy=proxy, retry_waits=())


def main():
    options = parse_arguments()
    # A name of its own, so that the site's key in `.env` is never spent by accident.
    if not (key := os.environ.get("LIVE_API_KEY")):
        print("Not run: set LIVE_API_KEY to a YouTube API key.", file=sys.stderr)
        return 2
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "project.settings")
    print(f"Checking {urlsplit(settings.YOUTUBE_API_URL).hostname}.")
    with connect(key) as client, connect("not-a-key") as stranger:
        client.budget.allow(MOST_UNITS, final=True)
        failures = 0
        for claim, failure in Assumptions(client, stranger, options.video).check():
            print(f"FAILED  {claim}: {failure}" if failure else f"ok      {claim}")
            failures += bool(failure)
    print(f"{failures} failed. {client.units} units were spent, and {client.searches} search.")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
