"""Finds whom a text mentions. Nothing marks where a name ends, so the thread's names decide."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple
from urllib.parse import unquote

from downloads.search.folding import fold

LONGEST_NAME = 100

# Thai, Lao, Myanmar, Khmer, Korean, Japanese and Chinese, whose words follow a name at once.
UNSPACED = (
    "\u0e00-\u0eff\u1000-\u11ff\u1780-\u17ff\u3005\u3040-\u30ff\u3131-\u318e\u3400-\u9fff"
    "\uac00-\ud7af\U00020000-\U0003ffff"
)
MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u0dff"  # \w lacks them.
LETTER = rf"(?:[^\W{UNSPACED}]|[{MARKS}]|%[0-9A-Fa-f]{{2}})"
# A handle goes on with more letters, or up to an ending like -x3k, which YouTube often adds.
MORE_OF_A_HANDLE = re.compile(rf"[.·-]*{LETTER}|[{UNSPACED}]{{1,12}}-[a-z0-9]{{3,5}}(?![a-z0-9])")
HANDLE = re.compile(
    rf"[{UNSPACED}](?:[.·-]*{LETTER}|[{UNSPACED}]){{,29}}|(?:{MORE_OF_A_HANDLE.pattern}){{1,100}}"
)
NUMBER = re.compile(r"\d{1,4}(?:[.-]\d+)*")
MAIL_DOMAIN = re.compile(r"(?<=[a-z0-9]@)[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}", re.ASCII | re.IGNORECASE)

UNSEEN = "\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff"
# What a name follows: an at sign, the plus that old replies begin with, or a channel's address.
SIGN = re.compile(rf"[@＠]+[{UNSEEN}]*|\A[\s{UNSEEN}]*(?P<plus>\+)|youtube\.com/(?:c|user)/")
LEADING = re.compile(rf"[\s{UNSEEN}]*[@＠+]")


class Mention(NamedTuple):
    start: int  # Of the name, after its sign.
    end: int
    name: str  # As `plain` spells it.


def plain(name: str) -> str:
    """The spelling in which a mention equals its author's name."""
    return fold(name).strip().lstrip("@")


def may_mention(text: str) -> bool:
    """A quick test, which spares most comments the others."""
    return "@" in text or "＠" in text or (("+" in text or "/" in text) and bool(SIGN.search(text)))


class Names:
    """Those of one thread's authors."""

    def __init__(self, authors: Iterable[str] = ()) -> None:
        self._names = set(map(plain, authors)) - {""}
        self._lengths = sorted(set(map(len, self._names)), reverse=True)

    def mentions(self, text: str) -> Iterator[Mention]:
        end = 0
        for sign in SIGN.finditer(text):
            if sign.start() >= end and (mention := self._after(sign)):
                end = mention.end
                yield mention

    def leading(self, text: str) -> Mention | None:
        sign = SIGN.search(text) if LEADING.match(text) else None
        return self._after(sign) if sign else None

    def _after(self, sign: re.Match[str]) -> Mention | None:
        return self._known(sign.string, sign.end()) or _any_handle(sign)

    def _known(self, text: str, start: int) -> Mention | None:
        """The longest, so that @ann is not found in @anna."""
        ahead = text[start : start + LONGEST_NAME]
        folded = fold(ahead) if self._names else ""
        for length in self._lengths:
            name = folded[:length]
            if name in self._names and not MORE_OF_A_HANDLE.match(folded, length):
                for end in chain([len(name)], range(len(ahead))):  # Folding can change a length.
                    if fold(ahead[:end]) == name:
                        return Mention(start, start + end, name)
        return None


def _any_handle(sign: re.Match[str]) -> Mention | None:
    """It may as well be a time, as in @2:41, a number, as in +1, or a mail address."""
    text, start = sign.string, sign.end()
    if not (handle := HANDLE.match(text, start)) or MAIL_DOMAIN.match(text, start):
        return None
    name = plain(unquote(handle[0]))
    is_name = name[:1].isalpha() if sign["plus"] else not NUMBER.fullmatch(name)
    return Mention(start, handle.end(), name) if is_name else None
