"""Where the web addresses in a piece of text begin and end."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from downloads.links.addresses import HANDLE_CHARACTER

_INVISIBLE = "\u00ad\u061c\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe0f\ufeff\ufffc"
_INVISIBLE_CHARACTER = re.compile(f"[{_INVISIBLE}]")
_ESCAPE = re.compile(r"\\(?=[_&=.:/?#!@-])")  # as Markdown, shells and JSON write them
_LIST_NUMBER = re.compile(r"[(（]?[0-9]{1,4}(?:[)）、．]|\.(?=\s|https?:|www\.))")
_LIST_MARK = re.compile(rf"\A(?:- |{_LIST_NUMBER.pattern})")
_WRAPPING = " \t\u00a0\u3000\"'`*<>()[]“”‘’「」《》（）【】,;.!，；。！、•"

# Accented, Greek and Cyrillic letters belong to the host, so that a look-alike is seen whole.
_LETTER = "a-z0-9\u00c0-\u052f"
_LABEL = f"[{_LETTER}][{_LETTER}-]{{0,62}}+"
# Repeats are bounded or possessive, which keeps the search linear.
_ADDRESS = re.compile(
    rf"""
    (?: https?://(?:[a-z0-9.:%_-]{{1,99}}+@)? | (?<![{_LETTER}@])(?<![{_LETTER}][.-]) )
    {_LABEL}(?:\.(?!https?://){_LABEL}){{1,8}}+ (?!@) (?::[0-9]{{1,5}})?
    (?: /(?:@|c/|user/) (?P<name>(?:(?!https?://){HANDLE_CHARACTER}|%)++) )?
    (?: (?=[/?\#]|&v=) (?: &amp; | \#! | =https?:// | (?!https?://)[a-z0-9_.~:/?\#@&=%+-] )++ )?
    """,
    re.IGNORECASE | re.VERBOSE,
)
# A host like YouTube's and the start of a page, plain or percent-encoded inside a redirect.
_YOUTUBE_PAGE = re.compile(r"youtu[\w-]{0,11}+[.%]\w{1,9}+[/?#!%:]{1,9}+[\w@]", re.IGNORECASE)
_LINE = re.compile("[^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+")
_LATIN_BEFORE_CHINESE = re.compile("[A-Za-z0-9_.-]{3,}+(?=[\u4e00-\u9fff])")
_MORE_ADDRESS = re.compile(r"/[a-z]|\?\w+=", re.ASCII)
_PLAINLY_AN_ADDRESS = re.compile(r"https?://|www\.|[^/]*\.[a-z]{2,}/", re.IGNORECASE)


def clean(text: str) -> str:
    """Drop what copying from a chat, a document or a terminal leaves inside a link."""
    return _ESCAPE.sub("", _INVISIBLE_CHARACTER.sub("", text))


def lines_of(text: str) -> Iterator[str]:
    """One at a time, as a list of millions of short lines takes hundreds of megabytes."""
    return (match[0] for match in _LINE.finditer(text))


def mentions_youtube_page(text: str) -> bool:
    return bool(_YOUTUBE_PAGE.search(clean(text)))


def unwrap(line: str) -> str:
    """Drop a bullet or a list's number, and the quotes, brackets and punctuation around a line."""
    return _LIST_MARK.sub("", line.strip()).strip(_WRAPPING)


def is_numbered(line: str) -> bool:
    return bool(_LIST_NUMBER.match(line.lstrip()))


def addresses_in(line: str) -> Iterator[tuple[int, str]]:
    """Yield each address with the place where it starts, unless none can lead to YouTube."""
    if "youtu" in unquote(line).lower():
        for match in _ADDRESS.finditer(line):
            yield match.start(), line[match.start() : _end_of(match)].rstrip(".:?")


def _end_of(match: re.Match[str]) -> int:
    """A handle may mix scripts, so Chinese ends it only where the writer uses no spaces."""
    before = match.string[match.start() - 1] if match.start() else " "
    if match["name"] and not before.isascii():
        latin = _LATIN_BEFORE_CHINESE.match(match["name"])
        if latin and not _MORE_ADDRESS.match(match.string, match.end("name")):
            return match.start("name") + latin.end()
    return match.end()


def is_lone_address(line: str) -> bool:
    """Whether the line is an address and no more. A file name or a price is not one."""
    text = unwrap(line)
    return bool(_PLAINLY_AN_ADDRESS.match(text)) and len(text.split(maxsplit=1)) == 1
