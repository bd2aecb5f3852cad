"""Zip archives that are written as their contents come."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import BinaryIO, Protocol, TypeVar
from zipfile import ZIP_DEFLATED, ZipFile


class HasClose(Protocol):
    def close(self) -> None: ...


Closable = TypeVar("Closable", bound=HasClose)


def new_archive(out: BinaryIO) -> AbstractContextManager[ZipFile]:
    return closing(ZipFile(out, "w", ZIP_DEFLATED, compresslevel=1))


@contextmanager
def closing(file: Closable) -> Iterator[Closable]:
    """Closing writes too, and on a full disk that must not hide the error that came first."""
    try:
        yield file
    except BaseException:
        with suppress(OSError):
            file.close()
        raise
    file.close()
