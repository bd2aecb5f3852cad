"""The package's README.md."""

import json
import re
from datetime import datetime
from zoneinfo import ZoneInfo

from django.template.loader import render_to_string
from django.utils.translation import gettext

from ..export import About, Cell, Kind
from ..values import iso_time
from .descriptor import TYPES, Table

# An underscore inside a word, and an ampersand that begins no entity, mean nothing there.
MARKUP = re.compile(r"[\\`*\[\]<>|~$]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)")
READR_TYPES = {Kind.NUMBER: "d", Kind.BOOLEAN: "l", Kind.TIME: "T"}


def of(about: About, comments: Table, videos: Table, zone: ZoneInfo) -> str:
    def plain(value: Cell) -> str:
        """Titles and searches stay text, and on one line."""
        if isinstance(value, datetime):
            return iso_time(value.replace(microsecond=0), zone)
        return MARKUP.sub(r"\\\g<0>", " ".join(str("" if value is None else value).split()))

    short = [each for each in about.videos if not each.is_whole]
    context = {
        "title": plain(about.title),
        "facts": [(label, plain(value)) for label, value in about.facts],
        "missing": [(plain(each.video_id), plain(each.title), each.explanation) for each in short],
        "record": about.record,
        "tables": [_described(comments), _described(videos)],
    }
    return render_to_string("package/README.md", context).lstrip()


def _described(table: Table) -> dict[str, object]:
    def named(kind: Kind) -> str:
        return json.dumps([each.name for each in table.columns if each.kind is kind])

    return {
        "name": table.name,
        "path": table.path,
        "codebook": [
            (name, TYPES[kind], gettext(meaning)) for name, kind, _, meaning in table.columns
        ],
        "numbers": named(Kind.NUMBER),
        "flags": named(Kind.BOOLEAN),
        "times": named(Kind.TIME),
        "readr_types": "".join(READR_TYPES.get(each.kind, "c") for each in table.columns),
    }
