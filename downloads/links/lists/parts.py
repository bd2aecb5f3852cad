"""The parts of a zip archive. XML is read as a stream, so that it is never in memory as a whole."""

import io
import posixpath
import zipfile
from collections.abc import Callable, Iterator
from typing import IO, Any, NamedTuple, NoReturn
from xml.parsers import expat

from downloads import limits
from downloads.links.meter import Meter, Steps, check_row_length
from downloads.links.refusals import LinkError, LinkRefusal

Attributes = dict[str, str]
Opened = Callable[[str, Attributes], None]
Closed = Callable[[str, str], None]  # It gets the tag, and the text just before the tag's end.

_RELATIONSHIP = "http://schemas.openxmlformats.org/package/2006/relationships Relationship"
_CHUNK_BYTES = 64 * 1024
# Expat holds the open tags and all names, and reads an unfinished tag again with every chunk.
_DEEPEST = 100
_MOST_NAMES = 2_000
_LONGEST_TAG = limits.MEGABYTE
_LONGEST_NAMESPACE = 500  # It is copied into the name of every tag.
_BYTES_PER_STEP = 50
# Text is kept until its sheet has been read, at up to four bytes a character.
_SHORT_TEXT = 40
_KEPT_CHARACTERS_PER_STEP = 6


class Relationship(NamedTuple):
    kind: str  # Such as worksheet or hyperlink.
    target: str  # An address, or the path of another part.


class Parts:
    def __init__(self, data: bytes, meter: Meter) -> None:
        meter.spend(data.count(b"PK\x01\x02") * Steps.ADDRESS)  # Each entry of the directory.
        self._archive = zipfile.ZipFile(io.BytesIO(data))
        self._paths = set(self._archive.namelist())
        self._meter = meter
        self._unpacked = 0

    def __contains__(self, path: str) -> bool:
        return path in self._paths

    def __iter__(self) -> Iterator[str]:
        return iter(self._paths)

    def content(self, path: str) -> bytes:
        with self._open(path) as source:
            data = source.read(limits.UPLOAD_BYTES + 1)
        if len(data) > limits.UPLOAD_BYTES:
            raise LinkError(LinkRefusal.FILE_TOO_LARGE, size=limits.UPLOAD_BYTES // limits.MEGABYTE)
        return data

    def relationships(self, path: str = "") -> dict[str, Relationship]:
        """Return the relationships of a part, or without a path of the whole file, by their ids."""
        folder, name = posixpath.split(path)
        found = {}

        def note(tag: str, attributes: Attributes) -> None:
            if tag == _RELATIONSHIP:
                self._meter.spend(Steps.TEXT)
                target = attributes["Target"]
                if attributes.get("TargetMode") != "External":
                    target = posixpath.normpath(posixpath.join(folder, target)).lstrip("/")
                kind = attributes["Type"].rpartition("/")[2]
                found[attributes.get("Id", "")] = Relationship(kind, target)

        if (listing := posixpath.join(folder, "_rels", f"{name}.rels")) in self._paths:
            self.read(listing, note)
        return found

    def read(self, path: str, opened: Opened, closed: Closed = lambda tag, text: None) -> None:
        """A tag's name is its namespace, a space, and its own name."""
        pieces: list[str] = []
        names: dict[str, Any] = {}
        depth = 0

        def start(tag: str, attributes: Attributes) -> None:
            nonlocal depth
            depth += 1
            pieces.clear()
            opened(tag, attributes)

        def end(tag: str) -> None:
            nonlocal depth
            depth -= 1
            text = "".join(pieces)
            pieces.clear()
            if len(text) > _SHORT_TEXT:
                self._meter.spend(len(text) // _KEPT_CHARACTERS_PER_STEP)
            closed(tag, text)

        parser = expat.ParserCreate(namespace_separator=" ", intern=names)
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = start, end
        parser.CharacterDataHandler = pieces.append
        parser.StartDoctypeDeclHandler = _refuse  # Only there can entities be declared.
        parser.StartNamespaceDeclHandler = _check_namespace
        with self._open(path) as source:
            while chunk := source.read(_CHUNK_BYTES):
                self._meter.spend(_steps_for(chunk))
                parser.Parse(chunk)
                check_row_length(sum(map(len, pieces)))
                unfinished = source.tell() - parser.CurrentByteIndex
                if depth > _DEEPEST or len(names) > _MOST_NAMES or unfinished > _LONGEST_TAG:
                    _refuse()
        parser.Parse(b"", True)

    def _open(self, path: str) -> IO[bytes]:
        """A read stops at the size that its part declares, true or not."""
        part = self._archive.getinfo(path)
        if part.compress_type not in {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
            raise zipfile.BadZipFile("A workbook's parts are stored or deflated.")
        self._unpacked += part.file_size
        if self._unpacked > limits.UNPACKED_BYTES:
            size = limits.UNPACKED_BYTES // limits.MEGABYTE
            raise LinkError(LinkRefusal.WORKBOOK_TOO_LARGE, size=size)
        return self._archive.open(part)


def _steps_for(xml: bytes) -> int:
    tags, attributes = xml.count(b"<") - xml.count(b"</"), xml.count(b"=")
    return tags * Steps.XML_TAG + attributes // 4 + len(xml) // _BYTES_PER_STEP


def _check_namespace(prefix: str | None, address: str | None) -> None:
    if len(address or "") > _LONGEST_NAMESPACE:
        _refuse()


def _refuse(*details: object) -> NoReturn:
    raise LinkError(LinkRefusal.DAMAGED_WORKBOOK)
