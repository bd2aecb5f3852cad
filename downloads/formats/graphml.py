"""GraphML, for Gephi, networkx and igraph: who answers whom."""

import json
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, BinaryIO
from urllib.parse import quote
from xml.sax.saxutils import escape

from downloads.formats.export import About, Export
from downloads.formats.networks import Networks, networks_of

START = """<?xml version="1.0" encoding="UTF-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
"""
# The attributes and their types. A node's are in the order of `Networks.people`.
GRAPH = {
    "video_ids": "string",
    "status": "string",
    "unmatched_replies": "long",
    "threadsheet": "string",
}
NODE = {
    "label": "string",
    **dict.fromkeys(["comments", "replies_written", "replies_received", "likes", "videos"], "long"),
    "is_uploader": "boolean",
}
EDGE = {"weight": "long"}

NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
# A parser would turn these blanks into others.
ENTITIES = {'"': "&quot;", "\t": "&#9;", "\n": "&#10;", "\r": "&#13;"}


def write(export: Export, out: BinaryIO) -> None:
    with networks_of(export.names) as networks:
        deque(networks.noting(export.rows), maxlen=0)
        out.writelines(map(str.encode, _lines(networks, export.about())))


def _lines(networks: Networks, about: About) -> Iterator[str]:
    yield START
    for part, attributes in {"graph": GRAPH, "node": NODE, "edge": EDGE}.items():
        for name, kind in attributes.items():
            yield f'<key id="{name}" for="{part}" attr.name="{name}" attr.type="{kind}"/>\n'
    facts = [
        " ".join(each.video_id for each in about.videos),
        "partial" if about.shortfall else "complete",
        networks.count_unmatched(),
        json.dumps(about.record),
    ]
    yield f'<graph edgedefault="directed">{_data(GRAPH, facts)}\n'
    for person, name, *counts, is_uploader in networks.people():
        values = [name or person, *counts, "true" if is_uploader else "false"]
        yield f'<node id="{_id(person)}">{_data(NODE, values)}</node>\n'
    for source, target, weight, *_names in networks.replies():
        ends = f'source="{_id(source)}" target="{_id(target)}"'
        yield f"<edge {ends}>{_data(EDGE, [weight])}</edge>\n"
    yield "</graph>\n</graphml>\n"


def _data(names: Iterable[str], values: Sequence[Any]) -> str:
    return "".join(
        f'<data key="{name}">{_text(value) if isinstance(value, str) else value}</data>'
        for name, value in zip(names, values, strict=True)
    )


def _text(text: str) -> str:
    return escape(NOT_IN_XML.sub("\ufffd", text), ENTITIES)


def _id(person: str) -> str:
    """A channel's id stays as it is. A name in its place must stay apart from all others."""
    return quote(person, safe="@")
