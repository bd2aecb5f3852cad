import io

import pytest
from django.utils import translation

from downloads import limits
from downloads.links import LinkError, find_links, gather_links
from downloads.refusals import Refused

CLIP = "youtube.com/clip/Ugk123"


def refusal_of(text, file=None):
    with pytest.raises(LinkError) as caught:
        gather_links(text, file)
    return caught.value


def test_with_no_usable_link_the_first_one_left_out_gives_the_reason():
    text = f"{CLIP}\nyoutube.com/c/Soup"
    error = refusal_of(text)
    assert isinstance(error, Refused)
    assert find_links(text).refused[0] == (CLIP, str(error), error.code)
    assert (error.code, "This is a clip" in str(error)) == ("clip", True)


def test_the_code_is_the_same_in_every_language():
    english = refusal_of(CLIP)
    with translation.override("zh-hans"):
        chinese = refusal_of(CLIP)
    assert chinese.code == english.code
    assert str(chinese) != str(english)


def test_a_list_without_links_is_refused_even_beside_a_pasted_link():
    file = io.BytesIO(b"title,views")
    file.name = "list.csv"
    assert refusal_of("youtu.be/kJ7x_Qp2LmA", file).code == "no_links_in_file"


def test_a_limit_is_named_in_the_sentence(monkeypatch):
    monkeypatch.setattr(limits, "LINKS_PER_SUBMISSION", 1)
    error = refusal_of("@ann\n@bob")
    assert (error.code, "more than 1 links" in str(error)) == ("too_many_links", True)
