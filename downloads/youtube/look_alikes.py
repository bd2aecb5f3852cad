"""Text that is shaped like a video's link, though it is no address on YouTube."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from downloads.youtube.bare_ids import Shape, shape_of
from downloads.youtube.scanning import unwrap

# Chinese, which needs no spaces around a link, ends a word too.
_WORD = re.compile(r"""[^\s"'<>()\[\]|，；、（）\u3040-\u30ff\u4e00-\u9fff]{12,}""")
_VIDEO_SHAPE = re.compile(
    r"""
    watch\W{1,3}v=
    | (?: [?&]v= | /(?:watch|shorts|live|embed|video|v)/
        | (?: youtu | y\w{0,3}t\w{0,2}\W?b )[\w.,]{0,12}/ | \bbe/  # YouTube's name, mistyped
      ) (?P<id>[\w-]{11}) (?![\w-])
    """,
    re.ASCII | re.IGNORECASE | re.VERBOSE,
)


def look_alikes_in(text: str) -> Iterator[str]:
    return (unwrap(word) for word in _WORD.findall(text) if _has_video_shape(word))


def _has_video_shape(word: str) -> bool:
    return any(
        not match["id"] or shape_of(match["id"]) != Shape.WORD
        for match in _VIDEO_SHAPE.finditer(unquote(word))
    )
