"""Quick, loose tests that spare a large, wrong text the real reading. They err towards yes."""

import re

from downloads.youtube.bare_ids import parse_bare_list
from downloads.youtube.id_shapes import Shape, shape_of
from downloads.youtube.scanning import INVISIBLE, clean

# Matches every line or cell that can give a link or a refusal.
FINDING_HINT = re.compile(
    rf"""
    [^a-z]*? (?: [@＠] | (?<!\w) (?![0-9]{{11}}) [\w-]{{11}} (?![\w-]) )  # a handle or an id
    | [^a-z]*+ (?:UC|PL|UU|FL|OL) [\w-]{{11}}
    | .*? (?: [=／\\{INVISIBLE}] | %[0-9a-f]{{2}} | youtu | www\.
        | / (?! (?<=[0-9]/) [0-9]{{1,4}} (?![\w-]) ) )  # any slash but a date's
    """,
    re.ASCII | re.DOTALL | re.IGNORECASE | re.VERBOSE,
)
_HANDLE_START = re.compile(r"[@＠](?<!\w.)", re.ASCII)
_LONG_TOKEN = re.compile(r"(?<![\w/-])[\w-]{11,}+", re.ASCII)


def may_hold_link(text: str) -> bool:
    text = clean(text)
    if "youtu" in text.lower() or _HANDLE_START.search(text):
        return True
    return any(map(_is_bare_id, set(_LONG_TOKEN.findall(text))))


def _is_bare_id(token: str) -> bool:
    return shape_of(token) != Shape.WORD if len(token) == 11 else bool(parse_bare_list(token))
