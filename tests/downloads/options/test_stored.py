"""File names, repeated requests and series go by this JSON, so even its order must stay."""

import json

from downloads.api.inputs import FileOptions, NewDownload
from downloads.models.conditions import Conditions

FILTERS = {
    "author": "ada",
    "start": "2024-03-01T00:00:00+00:00",
    "until": "2024-03-09T16:30:59.999999+00:00",
    "least_likes": 2,
    "top_level_only": True,
    "one_per_author": True,
    "without_uploader": True,
    "query": "cats",
    "unanswered": True,
    "questions": True,
    "changes": "new",
    "changed_after": "2024-03-05T10:00:00+00:00",
    "pseudonyms_of": 7,
    "erased": True,
}
CONDITIONS = {
    "order": "likes",
    "format": "xlsx",
    "time_zone": "Asia/Shanghai",
    "newest": 5,
    "since": "1970-01-01T00:00:00+00:00",
    "replies": False,
    "filters": FILTERS,
    "fixed_filters": [FILTERS],
    "layout": "reading",
    "language": "zh-hans",
    "pseudonyms_of": 7,
    "named_time_zone": "Asia/Shanghai",
    "named_language": "zh-hans",
}


def test_conditions_are_written_as_they_were_read():
    assert json.dumps(Conditions.from_json(CONDITIONS).to_json()) == json.dumps(CONDITIONS)


def test_a_body_is_spelled_as_when_its_idempotency_key_was_stored():
    file = '"format":"xlsx","layout":"data","pseudonyms":null,"language":null,"time_zone":'
    assert FileOptions(time_zone="asia/tokyo").spelled() == f'{{{file}"Asia/Tokyo"}}'
    assert NewDownload(links=["a"], since="2025-03-09").spelled() == (
        '{"links":["a"],"newest":null,"since":"2025-03-09","no_replies":false,'
        f'"newest_videos":null,{file}null,"order":"time","fresh":false}}'
    )
