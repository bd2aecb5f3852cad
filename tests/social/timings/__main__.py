"""The cache's timings: python -m tests.social.timings [--on servers|embedded]"""

import argparse

from tests.social.installation import PAIRS, installation
from tests.standin import StandIn


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--on", choices=PAIRS, default="servers")
    pair = parser.parse_args().on
    with StandIn(key="key-for-tests") as api, installation(pair, api.url) as redis:
        from tests.social.timings.measures import measure_all

        measure_all(api, redis)


if __name__ == "__main__":
    main()
