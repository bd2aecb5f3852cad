"""No form takes many times its size in memory, whoever sends it."""

from unittest.mock import patch

import pytest
from django.urls import reverse

ESCAPED = "application/x-www-form-urlencoded"
NEW_LINES = "links=" + "%0A" * 400_000


@pytest.mark.parametrize("address", ["/", "/accounts/login/", "/admin/login/"])
def test_a_form_of_escapes_is_refused_undecoded(site, client, address):
    with patch("urllib.parse.unquote_to_bytes") as decode:
        page = client.post(address, NEW_LINES, ESCAPED)
    assert (page.status_code, "larger than 1 MB" in page.text, decode.called) == (413, True, False)


def test_only_the_link_box_takes_a_long_text(owner, signed_in):
    client, long = signed_in(owner), "soup and stew, and some bread\n" * 40_000
    assert client.post("/", {"links": f"{long}youtu.be/kJ7x_Qp2LmA"}).status_code == 302
    assert client.post("/", {"newest": long}).status_code == 413


def test_a_long_paste_is_no_trouble_before_it_is_sent(owner, signed_in):
    asking = {"HX-Request": "true"}
    answer = signed_in(owner).post(reverse("copy-choice"), NEW_LINES, ESCAPED, headers=asking)
    assert answer.status_code == 204
