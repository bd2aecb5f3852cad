"""Thread ids that look opaque, yet name their video and place, so that none need be stored."""

import re
from base64 import urlsafe_b64decode, urlsafe_b64encode

from .invent import opaque

THREAD_ID = re.compile(r"Ugx([\w-]{8})([\w-]{8})4AaABAg", re.ASCII)
# Scrambled, so that sorting by id cannot pass for sorting by time.
MODULUS = 2**48
SCRAMBLE = 0x9E3779B97F4B
UNSCRAMBLE = pow(SCRAMBLE, -1, MODULUS)


def video_tag(video_id: str) -> str:
    return opaque(video_id, 8)


def thread_id(tag: str, index: int) -> str:
    place = urlsafe_b64encode(((index + 1) * SCRAMBLE % MODULUS).to_bytes(6)).decode()
    return f"Ugx{place}{tag}4AaABAg"


def reply_id(parent_id: str, number: int) -> str:
    return f"{parent_id}.{opaque(f'{parent_id}/{number}', 22)}"


def locate(id: str) -> tuple[str, int]:
    """The video tag and the index in a thread id. No video has the tag of a foreign id."""
    if match := THREAD_ID.fullmatch(id):
        return match[2], int.from_bytes(urlsafe_b64decode(match[1])) * UNSCRAMBLE % MODULUS - 1
    return "", 0
