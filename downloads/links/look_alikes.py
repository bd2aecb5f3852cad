"""Text that is shaped like a video's link, though it is no address on YouTube."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import pairwise
from unicodedata import normalize
from urllib.parse import unquote

from downloads.links.bare_ids import could_be_video_id
from downloads.links.id_shapes import Shape, shape_of
from downloads.links.scanning import unwrap

# Chinese, which needs no spaces around a link, ends a word too.
_WORD = re.compile(r"""[^\s"'<>()\[\]|，；、（）\u3040-\u30ff\u4e00-\u9fff]{12,}""")
_HOST = re.compile(r"\A(?:[^/]*//)?[^/?]*")
_WATCH_PAGE = re.compile(r"watch\W{1,3}v=", re.IGNORECASE)
_ID = r"([\w-]{11})(?![\w-])"
_ID_AFTER_HOST = re.compile(f"/{_ID}", re.ASCII)
_MARKED_ID = re.compile(
    rf"(?:[?&]v=|/(?:watch|shorts|live|embed|video|v)/|youtu[\w.]{{0,12}}/){_ID}",
    re.ASCII | re.IGNORECASE,
)
_LEAST_LIKENESS = 0.8  # youtoo.be reaches it, and rutube.ru does not.
_LONGEST_HOST = 253


def look_alikes_in(text: str) -> Iterator[str]:
    return (unwrap(word) for word in _WORD.findall(text) if _has_video_shape(word))


def is_meant_for_youtube(word: str) -> bool:
    """Whether its host is a near miss of YouTube's, as against another site's own."""
    host, _rest = _split(_plain(word))
    return _resembles_youtube(host[-_LONGEST_HOST:].lower())


def _has_video_shape(word: str) -> bool:
    plain = _plain(word)
    _host, rest = _split(plain)
    ids = _MARKED_ID.findall(plain)
    # Other sites have such paths too, so there only the id itself can tell.
    if any(could_be_video_id(token) and shape_of(token) == Shape.RANDOM for token in ids):
        return True
    if first := _ID_AFTER_HOST.match(rest):
        ids.append(first[1])
    names_video = _WATCH_PAGE.search(rest) or any(shape_of(token) != Shape.WORD for token in ids)
    return bool(names_video) and is_meant_for_youtube(word)


def _split(plain: str) -> tuple[str, str]:
    """Return all up to the end of the host, and the rest."""
    rest = _HOST.sub("", plain)
    return plain.removesuffix(rest), rest


def _plain(word: str) -> str:
    """Undo percent signs, and the full-width letters of a Chinese or Japanese keyboard."""
    return normalize("NFKC", unquote(word))


@lru_cache(maxsize=1_000)
def _resembles_youtube(host: str) -> bool:
    labels = re.findall(r"\w+", host)
    names = [*labels, *map("".join, pairwise(labels))]  # youtu.be spells the name with two.
    return any(SequenceMatcher(None, name, "youtube").ratio() >= _LEAST_LIKENESS for name in names)
