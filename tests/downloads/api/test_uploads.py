import json
from io import BytesIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from openpyxl import Workbook

from downloads import limits
from downloads.models import DownloadTask, Watch
from tests.helpers import all_batches

LINKS = b"youtu.be/testVideo01\nyoutu.be/otherVideo1\n"


def listed(content=LINKS, name="links.txt"):
    return SimpleUploadedFile(name, content)


def upload(script, address="/downloads", headers=None, **parts):
    response = script.client.post(f"/api/v1{address}", parts, headers=headers)
    return response.status_code, response.json()


def videos_of(batch):
    return [each.value for each in batch.sources]


@pytest.mark.parametrize("as_part", [str, lambda text: listed(text.encode(), "blob")])
def test_a_workbook_becomes_a_batch_of_its_name_with_the_options(script, as_part):
    book, content = Workbook(), BytesIO()
    for link in ["youtu.be/testVideo01", "https://vimeo.com/1", "youtu.be/otherVideo1"]:
        book.active.append([link])
    book.save(content)
    options = as_part(json.dumps({"format": "csv", "links": ["thirdVideo1"]}))
    status, made = upload(script, file=listed(content.getvalue(), "拉面.xlsx"), options=options)
    assert (status, made["options"]["format"]) == (202, "csv")
    assert [each["text"] for each in made["left_out"]] == ["https://vimeo.com/1"]
    batch = all_batches().get()
    assert batch.label == "拉面.xlsx"
    assert videos_of(batch) == ["thirdVideo1", "testVideo01", "otherVideo1"]


def test_a_watch_takes_a_list(script):
    status, made = upload(script, "/watches", file=listed(), options='{"every": "week"}')
    assert (status, made["every"]) == (201, "week")
    assert videos_of(Watch.objects.get().task) == ["testVideo01", "otherVideo1"]


def test_a_key_stands_for_the_files_bytes(script):
    key = {"Idempotency-Key": "one"}
    first, again = (upload(script, headers=key, file=listed()) for _ in range(2))
    assert first == again
    status, error = upload(script, headers=key, file=listed(LINKS.replace(b"01", b"02")))
    assert (status, error["code"]) == (422, "key_reused")


def test_without_a_key_the_same_list_gives_the_same_download(script):
    assert len({upload(script, file=listed())[1]["id"] for _ in range(2)}) == 1


@pytest.mark.parametrize(
    ("parts", "status", "code", "words"),
    [
        ({"file": listed(b"")}, 422, "empty_file", "empty"),
        ({"file": listed(b"soup")}, 422, "no_links_in_file", "link"),
        ({"file": listed(b"PK\x03\x04", "a.xlsx")}, 422, "damaged_workbook", "workbook"),
        ({"file": listed(b" " * limits.UPLOAD_BYTES + LINKS)}, 413, "too_large", "10 MB"),
        ({"file": listed(), "format": "csv"}, 422, "invalid_input", "the part options"),
        ({"file": "links.txt"}, 422, "invalid_input", "file=@"),
        ({"options": "{}"}, 422, "invalid_input", "file: "),
        ({"file": [listed(), listed()]}, 422, "invalid_input", "only once"),
        ({"file": [listed()] * 101}, 422, "invalid_input", "multipart"),
        ({"file": listed(), "options": "format=csv"}, 422, "invalid_input", "options: "),
        ({"file": listed(), "options": "[]"}, 422, "invalid_input", "options: "),
        ({"file": listed(), "options": '{"format": "pdf"}'}, 422, "invalid_input", "format: "),
        ({"file": listed(), "options": '{"file": "a"}'}, 422, "invalid_input", "file: "),
        ({"file": listed(), "options": str([1] * 30_000)}, 422, "too_many_links", "5,000"),
    ],
    ids=lambda value: ascii(value)[:50],
)
def test_a_bad_upload_gets_a_code_and_queues_nothing(script, parts, status, code, words):
    answered, error = upload(script, **parts)
    assert (answered, error["code"]) == (status, code)
    assert words in error["message"]
    assert not DownloadTask.objects.exists()


def test_no_other_address_takes_an_upload(script):
    status, error = upload(script, "/codebooks", file=listed(), options='{"name": "Tone"}')
    assert (status, error["code"]) == (400, "bad_json")


@pytest.mark.parametrize("address", ["/downloads", "/watches"])
def test_the_schema_describes_both_bodies(script, address):
    bodies = script.get("/openapi.json")["paths"][f"/api/v1{address}"]["post"]["requestBody"]
    plain, form = (
        bodies["content"][e]["schema"] for e in ("application/json", "multipart/form-data")
    )
    assert (form["required"], form["properties"]["options"]) == (["file"], plain)
