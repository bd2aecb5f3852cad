"""Keeps the machine's other accounts out of the site's data."""

import stat
from contextlib import suppress
from pathlib import Path

GROUP_AND_OTHERS = stat.S_IRWXG | stat.S_IRWXO


def make_private(path: Path) -> None:
    """Leave alone a folder that is meant for everyone, as /tmp is, and what is not ours to change.

    The umask is no way to do this, since it would also apply to the files that `export` writes.
    """
    with suppress(OSError):
        mode = path.stat().st_mode
        if mode & GROUP_AND_OTHERS and not mode & stat.S_ISVTX:
            path.chmod(stat.S_IMODE(mode) & ~GROUP_AND_OTHERS)
