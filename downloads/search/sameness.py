"""When two comments count as the same text.

Blocks and people's mutes hold the keys that this gives, so a change loses every muted text.
"""

import re
from collections.abc import Iterable
from hashlib import blake2b
from string import punctuation

from downloads.search.scripts import CHINESE, KOREAN_SYLLABLES, MARKS, SPACELESS

# A shorter text is a commonplace. "Thank you very much" has sixteen letters.
LEAST_LETTERS = 17
MENTION = re.compile(rf" ?@+[\w{MARKS}{SPACELESS}.·-]+")
ASCII_SIGNS = f"{punctuation} ".encode()
OTHER_SIGNS = re.compile(rf"[^\w{MARKS}{SPACELESS}]+|[ℹ・]")
WORTH_THREE_LETTERS = re.compile(f"[{CHINESE}{KOREAN_SYLLABLES}]")


def bare(folded: str, names: Iterable[str] = ()) -> str:
    """Keep only letters and digits, and no leading mention. `names` tell where that ends."""
    if mention := MENTION.match(folded):
        rest = folded.lstrip(" @")
        known = max(filter(rest.startswith, names), key=len, default="")
        folded = rest[len(known) :] if known else folded[mention.end() :]
    letters = folded.encode().translate(None, ASCII_SIGNS).decode()
    return letters if letters.isascii() else OTHER_SIGNS.sub("", letters)


def key(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), signed=True)


def has_letters(letters: str, least: int = LEAST_LETTERS) -> bool:
    """A Chinese character or a Korean syllable says as much as three letters."""
    length = len(letters)
    return length >= least or length + 2 * len(WORTH_THREE_LETTERS.findall(letters)) >= least
