"""A body is counted before it is parsed."""

import json
from unittest.mock import patch

import pytest

from downloads import limits
from downloads.api.inputs import NewDownload

VIDEO = "youtu.be/kJ7x_Qp2LmA"
MANY = 30_000


@pytest.mark.parametrize(
    "request_line", ["post /downloads", "post /watches", "patch /watches/1"], ids=str
)
@pytest.mark.parametrize(
    ("body", "code"),
    [
        ({"links": [1] * MANY}, "too_many_links"),
        ({"links": [[[[[]]]]] * (MANY // 4)}, "too_many_links"),
        (dict.fromkeys(range(MANY), 1), "too_many_links"),
        ({"a" * (limits.ROW_CHARACTERS + 1): 1}, "row_too_long"),
    ],
    ids=["numbers", "lists", "keys", "text"],
)
def test_too_much_is_refused_unparsed(script, request_line, body, code):
    with patch("json.loads", wraps=json.loads) as loads:
        response = script.send(*request_line.split(), body)
    assert not [call for call in loads.call_args_list if len(call.args[0]) > MANY]
    assert (response.status_code, response.json()["code"]) == (422, code)


def test_another_encoding_is_counted_too(script):
    body = json.dumps({"links": ["∀", *[1] * MANY]}, ensure_ascii=False).encode("utf-16")
    assert script.refusal("post", "/downloads", body) == (422, "too_many_links")


def test_a_full_submission_with_every_option_is_taken_whatever_its_entries_hold(script):
    links = [f'youtu.be/{n:011} "a, [b], {{c}}" {"soup " * 72}' for n in range(5_000)]
    options = NewDownload(links=[]).model_dump(mode="json", exclude={"links"})
    assert script.submit(*links, **options)["left_out"] == []


def test_long_entries_are_refused_before_they_are_read(script):
    with patch("downloads.links.submission.scan_text") as scan:
        refusal = script.refusal(
            "post", "/downloads", {"links": [VIDEO + " " * 9 + "a" * 1_500] * 5_000}
        )
    assert (refusal, scan.call_count) == ((422, "too_much_to_read"), 0)
