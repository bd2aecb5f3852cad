"""The name that a file is saved under. Files that hold different things get different names."""

import json
import re
from collections.abc import Iterator

from django.conf import settings
from django.utils.crypto import salted_hmac

from downloads.comments.pseudonyms import is_private
from downloads.models import DownloadTask
from downloads.models.conditions import ANY_CHANGE, Conditions, Filters, Layout

# Most file systems allow 255 bytes, and a Chinese character takes three.
NAME_BYTES, TITLE_BYTES, QUERY_BYTES = 240, 150, 30
# What Windows forbids, control characters, and marks that reverse the direction of text.
UNSAFE = re.compile(r'[\s<>:"/\\|?*\x00-\x1f\x7f-\x9f\u200e\u200f\u202a-\u202e\u2066-\u2069]+')
# To Windows these are devices, whatever follows the first dot.
DEVICE = re.compile(
    r"\A((?:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[0-9¹²³]) *)\.", re.IGNORECASE
)


def download_name(download: DownloadTask) -> str:
    """It keeps the title's own script."""
    if download.video:
        title, words = download.label or download.video.title, [f"[{download.video.youtube_id}]"]
    else:
        title, words = download.name, [f"[batch {download.key.number}]"]
    if conditions := download.readable_conditions:
        words += [*_scope(conditions), *_filters(conditions), *_writing(conditions)]
    words += ["made-up demo"] * settings.DEMO + ["partial"] * download.is_partial
    ending = (
        download.file.name.rpartition(".")[2] if download.file.name else download.conditions.format
    )
    rest = f"{' '.join(filter(None, words))}.{ending}"
    title = _tidy(title, min(TITLE_BYTES, NAME_BYTES - len(rest.encode())))
    return DEVICE.sub(r"\1_", f"{title} {rest}".lstrip())


def summary_name(download: DownloadTask, ending: str, *, is_partial: bool) -> str:
    words = [
        _tidy(download.name, TITLE_BYTES),
        "made-up demo" * settings.DEMO,
        "partial" * is_partial,
    ]
    return DEVICE.sub(r"\1_", " ".join(filter(None, [*words, ending])))


def _scope(conditions: Conditions) -> Iterator[str]:
    if conditions.newest:
        yield f"newest {conditions.newest}"
    if conditions.since:
        since = f"{conditions.since.astimezone(conditions.zone):%Y-%m-%d %H%M}"
        yield f"since {since.removesuffix(' 0000')}"
    if not conditions.replies:
        yield "no replies"


def _filters(conditions: Conditions) -> Iterator[str]:
    """A few words of the search for people, and a code that stands for all of the filters."""
    if conditions.asks_for_changes:
        yield "changes"
    if set(conditions.all_filters) - {Filters(changes=ANY_CHANGE)}:
        yield "filtered" * bool(conditions.without_changes().all_filters)
        if not any(is_private(each, conditions) for each in conditions.all_filters):
            wanted = (term for each in conditions.all_filters for term in each.text_query.wanted)
            yield _tidy(" ".join(term.text for term in wanted), QUERY_BYTES)
        stages = [each.to_json() for each in conditions.all_filters]
        # Under the pseudonyms' owner, or others could try names until they got the same code.
        salt = f"threadsheet.file-names.{conditions.pseudonyms_of}"
        yield salted_hmac(salt, json.dumps(stages)).hexdigest()[:6]


def _writing(conditions: Conditions) -> Iterator[str]:
    if conditions.pseudonyms_of:
        yield "pseudonyms"
    if conditions.layout == Layout.READING:
        yield "reading"
    if conditions.video_columns:
        yield "titles"
    if conditions.label_columns:
        yield "coders" if conditions.per_coder else "labels"
    if conditions.summaries:
        yield "summaries"
    if conditions.language != Conditions.language:
        yield conditions.language


def _tidy(text: str, most_bytes: int) -> str:
    cut = UNSAFE.sub(" ", text).encode()[:most_bytes].decode(errors="ignore")
    return cut.strip(" .-")
