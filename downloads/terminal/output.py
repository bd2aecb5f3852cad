"""Where the file goes. The place is checked before any quota is spent."""

import os
import shutil
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, NamedTuple

from django.conf import settings
from django.core.management import CommandError, CommandParser

from downloads import formats
from downloads.exports.names import download_name
from downloads.models import DownloadTask
from downloads.terminal import FAILED, bad_input


class Result(NamedTuple):
    open: Callable[[], IO[bytes]]
    is_partial: bool
    name: str = ""  # For a file that is given none.

    @classmethod
    def of(cls, download: DownloadTask) -> "Result":
        return cls(lambda: download.file.open("rb"), download.is_partial, download_name(download))


@dataclass(frozen=True)
class File:
    path: Path | None  # Without one, the file is named after what it holds.

    @property
    def ending(self) -> str:
        return self.path.suffix.lower().removeprefix(".") if self.path else ""

    def require_writable(self, format: str) -> None:
        path = self.path
        try:
            if path and path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
                raise bad_input(f"Cannot write {path}: it is a folder, a device or read-only.")
            if path and path.exists():
                path.rename(path)  # Like replacing it, Windows refuses this while it is open.
            # tempfile would try other names without end in a folder that Windows protects.
            draft = _draft_for(path or Path("here"))
            draft.touch()
            draft.unlink()
        except OSError as error:
            raise bad_input(f"Cannot write {path or 'here'}: {_cause(error, path)}.") from error

    @property
    def _whole_and_partial(self) -> list[Path]:
        """The name that was given only ever holds a whole file."""
        path = self.path
        return [path, path.with_name(f"{path.stem}.partial{path.suffix}")] if path else []

    def holds_something(self) -> bool:
        return any(each.is_file() and each.stat().st_size for each in self._whole_and_partial)

    def save(self, result: Result, *, replaces_partial: bool = True) -> str:
        whole, partial = self._whole_and_partial or _names_for(result)
        target = partial if result.is_partial else whole
        draft = _draft_for(target)
        try:
            with result.open() as source, draft.open("wb") as out:
                if earlier := next(filter(Path.is_file, [target, whole, partial]), None):
                    shutil.copymode(earlier, draft)
                shutil.copyfileobj(source, out)
            draft.replace(target.resolve())
        except OSError as error:
            raise _not_written(target, error) from error
        finally:
            draft.unlink(missing_ok=True)
        if replaces_partial and target != partial:
            with suppress(OSError):  # There is none, or Excel has it open.
                partial.unlink()
        return str(target)


class StandardOutput:
    name = "standard output"
    ending = ""

    def require_writable(self, format: str) -> None:
        if sys.stdout is None:
            raise bad_input(f"Cannot write {self.name}: it is closed.")
        if formats.named(format).is_binary and sys.stdout.isatty():
            raise bad_input(
                f"A terminal cannot show .{format}. Redirect the output, or add --format csv."
            )

    def holds_something(self) -> bool:
        return False

    def save(self, result: Result, *, replaces_partial: bool = True) -> str:
        # Bytes left in sys.stdout's own buffer would meet a closed pipe again as Python exits.
        try:
            with (
                result.open() as source,
                open(sys.stdout.fileno(), "wb", closefd=False) as out,
            ):
                shutil.copyfileobj(source, out)
        except OSError as error:
            raise _not_written(self.name, error) from error
        return self.name


Output = File | StandardOutput


def named(name: str | Path | None) -> Output:
    return StandardOutput() if name == "-" else File(None if name is None else Path(name))


def format_of(output: Output, chosen: str | None, default: str = formats.DEFAULT) -> str:
    ending = output.ending
    if "parquet" in (ending, (chosen or "").lower()) and "parquet" not in settings.EXPORT_FORMATS:
        raise bad_input("Parquet needs the extra threadsheet[parquet]. Run: pip install pyarrow")
    if ending and ending not in settings.EXPORT_FORMATS:
        known = ", ".join(f".{name}" for name in settings.EXPORT_FORMATS)
        raise bad_input(f"There is no format .{ending}. End the file's name in one of {known}.")
    if ending and chosen and ending != chosen:
        raise bad_input(f"--format {chosen} does not match the file's ending .{ending}.")
    return ending or chosen or default


def add_table_arguments(parser: CommandParser) -> None:
    """These are for a command that writes some other table than comments."""
    add, plain = parser.add_argument, "|".join(formats.plain())
    add("-o", "--output", metavar="FILE", default="-", help="Default: standard output.")
    add("--format", type=str.lower, metavar=plain, help="Default: the file's ending, or csv.")


def table_format_of(output: Output, chosen: str | None, what: str) -> str:
    if (format := format_of(output, chosen, default="csv")) not in (plain := formats.plain()):
        raise bad_input(f"{what} cannot be written as .{format}. Use one of {', '.join(plain)}.")
    return format


def _names_for(result: Result) -> list[Path]:
    """The locale's encoding is also that of file names, and it may lack the title's script."""
    encoding = sys.getfilesystemencoding()
    name = Path(result.name.encode(encoding, "ignore").decode(encoding).lstrip(" .-"))
    return [name, name if result.is_partial else name.with_stem(f"{name.stem} partial")]


def _draft_for(target: Path) -> Path:
    return target.resolve().with_name(f".threadsheet-{os.getpid()}.tmp")


def _cause(error: OSError, place: Path | str | None) -> str:
    may_be_open = isinstance(error, PermissionError) and isinstance(place, Path) and place.is_file()
    return f"{error.strerror}{'. If Excel has it open, close it there' * may_be_open}"


def _not_written(place: Path | str, error: OSError) -> CommandError:
    message = f"Cannot write {place}: {_cause(error, place)}. The comments stay stored for a rerun."
    return CommandError(message, returncode=FAILED)
