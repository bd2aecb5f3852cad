"""The sheets of an .xlsx file, with their hyperlinks."""

import io
import posixpath
import shutil
import zipfile
from collections.abc import Iterator

from django.utils.translation import gettext as _
from openpyxl.packaging.relationship import get_dependents
from openpyxl.reader.excel import ExcelReader

from downloads import limits
from downloads.links.lists.cells import Row
from downloads.links.lists.sheets import Sheet
from downloads.links.text import LinkError


def read_sheets(data: bytes) -> Iterator[list[Row]]:
    try:
        yield from _read_sheets(_unpack(data))
    except LinkError:
        raise
    except Exception as error:  # The zip, XML and workbook readers share no error class.
        raise LinkError(
            _("This file is damaged or is not a workbook. Open it and save it again as .xlsx.")
        ) from error


def _unpack(data: bytes) -> io.BytesIO:
    """Inflate in small reads, which stop at the size that each part declares, true or not."""
    unpacked = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(unpacked, "w") as target:
        _check_parts(source.infolist())
        for name in dict.fromkeys(source.namelist()):
            with source.open(name) as packed, target.open(name, "w") as plain:
                shutil.copyfileobj(packed, plain)
    return unpacked


def _check_parts(parts: list[zipfile.ZipInfo]) -> None:
    if any(part.compress_type not in {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED} for part in parts):
        raise zipfile.BadZipFile("A workbook's parts are stored or deflated.")
    if sum(part.file_size for part in parts) > limits.UNPACKED_BYTES:
        message = _("This workbook unpacks to over %(size)s MB. Copy the links to a new one.")
        raise LinkError(message % {"size": limits.UNPACKED_BYTES // limits.MEGABYTE})


def _read_sheets(file: io.BytesIO) -> Iterator[list[Row]]:
    reader = ExcelReader(file, read_only=True, keep_links=False)
    reader.read_manifest()
    reader.read_strings()
    reader.read_workbook()
    for path in dict.fromkeys(relation.target for _sheet, relation in reader.parser.find_sheets()):
        sheet = Sheet(reader.shared_strings, _hyperlink_targets(reader.archive, path))
        with reader.archive.open(path) as source:
            yield sheet.read(source)


def _hyperlink_targets(archive: zipfile.ZipFile, sheet_path: str) -> dict[str, str]:
    folder, name = posixpath.split(sheet_path)
    path = posixpath.join(folder, "_rels", f"{name}.rels")
    if path not in archive.namelist():
        return {}
    return {str(relation.Id): relation.Target for relation in get_dependents(archive, path)}
