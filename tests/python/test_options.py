"""The package declares its options apart, since it loads no Django. They must be the commands'."""

import inspect
from typing import Literal, get_args, get_origin

import numpy as np
import pytest

import threadsheet
from downloads.models.conditions import FILTERS, OPTIONS
from downloads.queue.pauses import Cause, Pause
from tests.project.test_reference import commands
from threadsheet import options, site

# Links stand for a list, a result is no file, and `refresh` has a second spelling.
ONLY_IN_COMMANDS = {"from", "o", "output", "format", "layout", "summaries", "language"}
ONLY_IN_COMMANDS |= {"no_wait", "fresh"}


@pytest.mark.parametrize(
    ("command", "function", "declared"),
    [
        ("export", threadsheet.comments, options.CommentOptions),
        ("videos", threadsheet.videos, options.VideoOptions),
        ("summary", threadsheet.summary, options.SummaryOptions),
    ],
)
def test_each_function_has_its_commands_flags(command, function, declared):
    flags = {each.strip("-").replace("-", "_") for each in commands()[command]}
    taken = {*declared.__annotations__, *inspect.signature(function).parameters}
    assert taken - {"kind", "links", "options", "demo", "allow_partial"} == flags - ONLY_IN_COMMANDS


def test_the_filters_and_the_choices_are_the_sites():
    flags = {each.command_flags[0] for each in FILTERS if each.command_flags} | {"--changes"}
    assert {f"--{name.replace('_', '-')}" for name in options.Filters.__annotations__} == flags
    declared = {each.name: each for each in FILTERS} | OPTIONS
    hints = options.CommentOptions.__annotations__.items()
    choices = {name: list(get_args(hint)) for name, hint in hints if get_origin(hint) is Literal}
    assert choices == {name: declared[name].choices for name in choices}


def test_the_client_knows_which_pauses_are_for_quota():
    pauses = [Pause(each) for each in Cause if each != Cause.WATCH_SHARE]
    assert {each.code for each in pauses if each.is_for_quota} == site.QUOTA_PAUSES


def test_a_misspelt_option_is_an_error_at_once():
    with pytest.raises(TypeError, match="no option 'serach'"):
        threadsheet.comments("testVideo01", serach="battery")


@pytest.mark.parametrize(
    "wrong", [{"search": ["a", "b"]}, {"author": np.nan}, {"changes": "removed"}, {"newest": 2.5}]
)
def test_a_value_of_another_type_is_not_spelled_as_text(wrong):
    with pytest.raises(TypeError, match="cannot be"):
        threadsheet.comments("testVideo01", **wrong)


def test_numpys_values_count_as_pythons():
    typed = {"questions": np.True_, "no_replies": np.False_, "newest": np.int64(5), "sample": 2.0}
    typed |= {"video_kinds": "Videos, shorts", "label_columns": "A, B", "least_likes": 0}
    assert options.given(typed, options.CommentOptions) == {
        "questions": True,
        "newest": "5",
        "sample": "2",
        "video_kinds": ["videos", "shorts"],
        "label_columns": ["A, B"],
        "least_likes": "0",
    }
