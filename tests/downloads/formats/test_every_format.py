import errno
import tempfile
from hashlib import sha256
from io import BytesIO

import pytest

from .samples import ROW, write, written

STREAMED = ["xlsx", "reading", "csv", "jsonl", "zip"]
every_format = pytest.mark.parametrize("name", [*STREAMED, "html", "parquet"])


class Cancelled(Exception):
    pass


class Disk(BytesIO):
    def __init__(self, room):
        super().__init__()
        self.room = room
        self.errors = []

    def write(self, data):
        if self.tell() + len(data) > self.room:
            self.errors.append(OSError(errno.ENOSPC, "No space left on device"))
            raise self.errors[-1]
        return super().write(data)


@every_format
def test_the_file_stays_open(name):
    out = BytesIO()
    write(name, [ROW], out)
    assert not out.closed


@every_format
def test_no_temporary_file_is_needed(name, monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    assert written(name, [ROW])


@pytest.mark.parametrize("name", STREAMED)
def test_rows_are_written_as_they_come(name):
    out, sizes = BytesIO(), []

    def rows():
        for number in range(12_000):  # A workbook's compression may be 4,000 rows behind.
            sizes.append(out.tell())
            yield ROW._replace(likes=number, text=sha256(b"%d" % number).hexdigest())

    write(name, rows(), out)
    assert sizes[-1] > out.tell() / 2


@pytest.mark.parametrize("disk_fills_too", [False, True])
@every_format
def test_an_error_from_the_rows_comes_out_unchanged(name, disk_fills_too):
    disk, error = Disk(room=10**9), Cancelled()

    def rows():
        yield from [ROW] * 600
        if disk_fills_too:
            disk.room = 0
        raise error

    with pytest.raises(Cancelled) as raised:
        write(name, rows(), disk)
    assert raised.value is error


@pytest.mark.parametrize("share", [0, 0.1, 0.5, 0.8, 0.9, 0.99])
@every_format
def test_a_full_disk_raises_its_error(name, share):
    rows = [ROW] * 300
    disk = Disk(room=len(written(name, rows)) * share)
    with pytest.raises(OSError, match="No space left") as raised:
        write(name, rows, disk)
    assert raised.value in disk.errors
