"""The package's README.md."""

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
PANDAS_TYPES = {Kind.NUMBER: "Int64", Kind.BOOLEAN: "boolean"}
READR_TYPES = {Kind.NUMBER: "d", Kind.BOOLEAN: "l", Kind.TIME: "T"}


def of(about: About, comments: Table, videos: Table, zone: ZoneInfo) -> str:
    def plain(value: Cell) -> str:
        """Titles and searches stay text, and on one line."""
        if isinstance(value, datetime):
            return iso_time(value.replace(microsecond=0), zone)
        return MARKUP.sub(r"\\\g<0>", " ".join(str("" if value is None else value).split()))

    tables = [
        {
            "name": table.name,
            "path": table.path,
            "codebook": [(e.name, TYPES[e.kind], gettext(e.meaning)) for e in table.columns],
            "pandas_types": {
                e.name: PANDAS_TYPES[e.kind] for e in table.columns if e.kind in PANDAS_TYPES
            },
            "times": [each.name for each in table.columns if each.kind is Kind.TIME],
            "readr_types": "".join(READR_TYPES.get(each.kind, "c") for each in table.columns),
        }
        for table in (comments, videos)
    ]
    short = [each for each in about.videos if not each.is_whole]
    context = {
        "title": plain(about.title),
        "facts": [(label, plain(value)) for label, value in about.facts],
        "missing": [(plain(each.video_id), plain(each.title), each.explanation) for each in short],
        "record": about.record,
        "tables": tables,
    }
    return render_to_string("package/README.md", context).lstrip()
