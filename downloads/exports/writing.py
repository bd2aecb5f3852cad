"""Hands a file's contents to its format."""

from collections import namedtuple
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from io import BytesIO
from itertools import chain
from tempfile import TemporaryFile
from typing import IO, Any, BinaryIO

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.http import FileResponse
from django.utils import translation

from downloads import formats, limits, queue
from downloads.comments.selection import Selection
from downloads.exports import summary_files
from downloads.exports.about import about
from downloads.exports.contents import Contents
from downloads.exports.names import download_name
from downloads.models import DownloadTask, OutdatedFile, Status
from downloads.models.conditions import Layout, require_allowed
from downloads.models.task import ROWS_ON_DEMAND
from downloads.reasons import Reason
from downloads.refusals import Refusal, Refused
from project import derived_data
from project.files import discard


def require_writable(selection: Selection) -> None:
    conditions = selection.conditions
    require_allowed(conditions.format)
    has_a_limit = formats.Need.FEW_COMMENTS in conditions.file_format.needs
    if has_a_limit and selection.count() > limits.COMMENTS_PER_HTML:
        raise Refused(Reason.TOO_LARGE_FOR_HTML)


def write(contents: Contents, out: BinaryIO, check: Callable[[], None] = lambda: None) -> None:
    """`check` is called between chunks of rows, and abandons the file by raising."""

    def chunks() -> Iterator[list[formats.Row]]:
        for chunk in contents.row_chunks():
            check()
            yield chunk

    def told() -> formats.About:
        usual = about(contents)
        return summary_files.added_to(usual, contents, check) if conditions.summaries else usual

    require_writable(contents.selection)
    conditions = contents.selection.conditions
    combined = contents.selection.excerpts if contents.download.is_batch else []
    columns = contents.row_maker.columns
    export = formats.Export(
        _with_names(chain.from_iterable(chunks()), columns),
        told,
        conditions.zone,
        columns,
        for_reading=conditions.layout == Layout.READING,
        titles={each.video.youtube_id: each.video.name for each in combined},
        has_networks=derived_data.is_allowed(),
    )
    with translation.override(conditions.language):
        formats.writer(conditions.format)(export, out)


def _with_names(rows: Iterable[Any], columns: Sequence[formats.Column]) -> Iterable[Any]:
    """An added format reads a row's values by their names, whatever columns follow them."""
    if columns == formats.ROW_COLUMNS:
        return rows
    longer = namedtuple("Row", [each.name for each in columns], rename=True)  # type: ignore[misc]
    return map(longer._make, rows)


def attachment(download: DownloadTask) -> FileResponse:
    name = download_name(download)
    kind = formats.named(name.rpartition(".")[2]).media_type
    return FileResponse(open_file(download), as_attachment=True, filename=name, content_type=kind)


def open_file(download: DownloadTask) -> IO[bytes]:
    """The file of a download that `has_file`. One that is written on demand is not kept."""
    if download.is_written_on_demand:
        write(Contents.of(download), out := BytesIO())
        out.seek(0)
        return out
    if download.valid_conditions and OutdatedFile.objects.filter(name=download.file.name).exists():
        if (download.row_count or 0) > ROWS_ON_DEMAND:
            raise Refused(Refusal.BEING_REWRITTEN)
        write_again(download)
    return download.file.open("rb")


def write_again(download: DownloadTask) -> None:
    """The new file is of the same selection, and as whole or as partial as the old one."""
    old = str(download.file.name)
    stem, _, ending = old.rpartition(".")
    shortfall = download.reason if download.status == Status.SUCCESS else Reason.UNFINISHED
    contents = replace(Contents.of(download), shortfall=shortfall)
    with TemporaryFile(dir=settings.DATA_DIR) as draft:
        write(contents, draft)
        with queue.locked():  # Or clean-up could take the new file for an orphan.
            unchanged = DownloadTask.objects.filter(pk=download.pk, file=old)
            if unchanged.exists():
                new = default_storage.save(f"{stem}-2.{ending}", File(draft))
                unchanged.update(file=new, row_count=contents.row_count)
    discard(default_storage, old)
    OutdatedFile.objects.filter(name=old).delete()
    download.refresh_from_db(fields=["file"])
    if not download.file:  # It has expired meanwhile.
        raise FileNotFoundError(old)
