"""Hands a file's contents to its format."""

from collections.abc import Callable, Iterator
from functools import partial
from io import BytesIO
from itertools import chain
from typing import IO, BinaryIO

from django.utils import translation

from downloads import formats
from downloads.exports.about import about
from downloads.exports.contents import Contents
from downloads.models import Work
from downloads.models.conditions import Layout


def write(contents: Contents, out: BinaryIO, check: Callable[[], None] = lambda: None) -> None:
    """`check` is called between chunks of rows, and abandons the file by raising."""

    def chunks() -> Iterator[list[formats.Row]]:
        for chunk in contents.row_chunks():
            check()
            yield chunk

    conditions = contents.selection.conditions
    videos = [each.video for each in contents.selection.excerpts] if contents.batch else []
    export = formats.Export(
        chain.from_iterable(chunks()),
        partial(about, contents),
        conditions.zone,
        contents.columns,
        for_reading=conditions.layout == Layout.READING,
        titles={video.youtube_id: video.name for video in videos},
    )
    with translation.override(conditions.language):
        formats.writer(conditions.format)(export, out)


def open_file(work: Work) -> IO[bytes]:
    """The file of work that `has_file`. One that is written on demand is not kept."""
    if not work.is_written_on_demand:
        return work.file.open("rb")
    write(Contents.of(work), out := BytesIO())
    out.seek(0)
    return out
