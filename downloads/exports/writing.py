"""Hands a file's contents to its format."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from io import BytesIO
from itertools import chain
from tempfile import TemporaryFile
from typing import IO, BinaryIO

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.utils import translation

from downloads import formats, queue
from downloads.exports.about import about
from downloads.exports.contents import Contents
from downloads.models import OutdatedFile, Status, Work
from downloads.models.conditions import Layout
from downloads.models.task import ROWS_ON_DEMAND
from downloads.reasons import Reason
from downloads.refusals import Refusal, Refused
from project.files import discard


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
    if work.is_written_on_demand:
        write(Contents.of(work), out := BytesIO())
        out.seek(0)
        return out
    if work.valid_conditions and OutdatedFile.objects.filter(name=work.file.name).exists():
        if (work.row_count or 0) > ROWS_ON_DEMAND:
            raise Refused(Refusal.BEING_REWRITTEN)
        write_again(work)
    return work.file.open("rb")


def write_again(work: Work) -> None:
    """The new file is of the same selection, and as whole or as partial as the old one."""
    old = str(work.file.name)
    stem, _, ending = old.rpartition(".")
    shortfall = work.reason if work.status == Status.SUCCESS else Reason.UNFINISHED
    contents = replace(Contents.of(work), shortfall=shortfall)
    with TemporaryFile(dir=settings.DATA_DIR) as draft:
        write(contents, draft)
        with queue.locked():  # Or clean-up could take the new file for an orphan.
            unchanged = type(work)._default_manager.filter(pk=work.pk, file=old)
            if unchanged.exists():
                new = default_storage.save(f"{stem}-2.{ending}", File(draft))
                unchanged.update(file=new, row_count=contents.row_count)
    discard(default_storage, old)
    OutdatedFile.objects.filter(name=old).delete()
    work.refresh_from_db(fields=["file"])
    if not work.file:  # It has expired meanwhile.
        raise FileNotFoundError(old)
