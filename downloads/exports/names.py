import re

from django.conf import settings

from downloads.models import DownloadTask, Work

# Most file systems allow 255 bytes, and a Chinese character takes three.
TITLE_BYTES = 150
# What Windows forbids, control characters, and marks that reverse the direction of text.
UNSAFE = re.compile(r'[\s<>:"/\\|?*\x00-\x1f\x7f-\x9f\u200e\u200f\u202a-\u202e\u2066-\u2069]+')


def download_name(work: Work) -> str:
    """The name that a finished file is saved under. It keeps the title's own script."""
    if isinstance(work, DownloadTask):
        words = [_tidy(work.video.title), f"[{work.video.youtube_id}]"]
    else:
        words = [_tidy(work.name), f"[batch {work.pk}]"]
    words += ["changes"] * bool(work.valid_conditions and work.valid_conditions.asks_for_changes)
    words += ["made-up demo"] * settings.DEMO + ["partial"] * work.is_partial
    ending = work.file.name.rpartition(".")[2] if work.file.name else work.conditions.format
    return f"{' '.join(filter(None, words))}.{ending}"


def _tidy(title: str) -> str:
    cut = UNSAFE.sub(" ", title).encode()[:TITLE_BYTES].decode(errors="ignore")
    return cut.strip(" .-")
