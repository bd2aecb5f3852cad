"""The progress bar, for a terminal or a notebook. The commands use it too."""

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from shutil import get_terminal_size
from typing import Any

# It takes what the API calls a download's `progress`.
Show = Callable[[Mapping[str, Any]], None]

WITH_TOTAL = "{desc} |{bar:20}| {n:,} of about {total:,} comments, {elapsed}"
WITH_COUNT = "{desc} {n:,} comments, {elapsed}"
BARE = "{desc} {elapsed}"


def is_watched() -> bool:
    """Jupyter's standard error is no terminal, but it redraws a line as one does."""
    return "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())


@contextmanager
def progress_bar() -> Iterator[Show]:
    if not is_watched():
        yield lambda progress: None
        return
    from tqdm import tqdm

    width, height = get_terminal_size()  # tqdm would draw nothing where a terminal gives no size.
    with tqdm(desc="Starting", bar_format=BARE, leave=False, ncols=width - 1, nrows=height) as bar:

        def show(progress: Mapping[str, Any]) -> None:
            bar.n, bar.total = progress["comments"], progress["expected"]
            bar.bar_format = WITH_TOTAL if bar.total else WITH_COUNT if bar.n else BARE
            bar.set_description_str(progress["activity"])

        yield show
