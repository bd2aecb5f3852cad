import pytest

from downloads.refusals import Refused
from social.services import NotShareable, SelfFollow


@pytest.mark.parametrize(
    ("refusal", "code", "sentence"),
    [
        (NotShareable, "not_shareable", "Only a finished export can be shared."),
        (SelfFollow, "self_follow", "You cannot follow yourself."),
    ],
)
def test_a_refusal_carries_a_code_beside_its_sentence(refusal, code, sentence):
    error = refusal()
    assert isinstance(error, Refused)
    assert isinstance(error, ValueError)
    assert (error.code, str(error)) == (code, sentence)
