"""Parquet, for programs: typed columns, with the file's provenance in its metadata."""

import json
from base64 import b64encode
from collections.abc import Sequence
from itertools import islice
from typing import Any, BinaryIO
from zoneinfo import ZoneInfo

import pyarrow as pa
from pyarrow.parquet import ParquetWriter

from downloads.formats import jsonl
from downloads.formats.archives import closing
from downloads.formats.export import VIDEO_COLUMNS, About, Column, Export, Kind
from downloads.formats.values import iso_time, well_formed

ROWS_PER_GROUP = 20_000
TYPES = {Kind.NUMBER: pa.int64(), Kind.DECIMAL: pa.float64(), Kind.BOOLEAN: pa.bool_()}
# Every reader loads all of the metadata, and these can be 5 kB a video.
LONG_COLUMNS = ("tags", "description")


def write(export: Export, out: BinaryIO) -> None:
    schema = pa.schema([_field(each, export.zone) for each in export.columns])
    unread = iter(export.rows)
    with closing(ParquetWriter(out, schema, compression="zstd", store_schema=False)) as writer:
        while rows := list(islice(unread, ROWS_PER_GROUP)):
            arrays = map(_array, zip(*rows, strict=True), export.columns, schema.types)
            writer.write_batch(pa.record_batch(list(arrays), schema=schema))
        # Arrow reads zones and metadata from its own schema, which can only now be complete.
        metadata = {"threadsheet": _provenance(export.about(), export.zone)}
        stored = b64encode(schema.with_metadata(metadata).serialize()).decode()
        writer.add_key_value_metadata({**metadata, "ARROW:schema": stored})


def _field(column: Column, zone: ZoneInfo) -> pa.Field:
    kinds = TYPES | {Kind.TIME: pa.timestamp("us", zone.key)}
    return pa.field(column.name, kinds.get(column.kind, pa.string()))


def _array(values: Sequence[Any], column: Column, kind: pa.DataType) -> pa.Array:
    if column.kind is Kind.OPTIONAL_TEXT:
        values = [each or None for each in values]
    if kind == pa.string():
        values = [each and well_formed(each) for each in values]
    return pa.array(values, kind)


def _provenance(about: About, zone: ZoneInfo) -> str:
    videos = [
        {name: value for name, value in each.items() if name not in LONG_COLUMNS}
        for each in jsonl.records(about.videos, VIDEO_COLUMNS, zone)
    ]
    told = {"about": about.facts} | ({**about.record, "videos": videos} if about.record else {})
    return json.dumps(told, default=lambda moment: iso_time(moment, zone))
