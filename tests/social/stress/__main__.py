"""Counts stale reads under single delete, plain double delete and our scheme.

python -m tests.social.stress [--on servers|embedded] [--operations N] [--seed N]

It exits with 1 if ours gave a stale read, or if any scheme left a count wrong.
"""

import argparse
import sys

from tests.social.installation import PAIRS, installation


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--on", choices=PAIRS, default="servers")
    parser.add_argument("--operations", type=int, default=100_000, help="for each scheme")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with installation(options.on):
        from tests.social.stress.run import compare

        return 0 if compare(options.operations, options.seed) else 1


if __name__ == "__main__":
    sys.exit(main())
