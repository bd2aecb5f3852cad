"""A stored query finds what it found before quotation marks meant whole words."""

from importlib import import_module

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from downloads.models.conditions import Filters
from downloads.search.folding import fold
from downloads.search.query import BadQuery, Query

upgrade = import_module("downloads.migrations.0020_whole_words")

PARTS = [*"ab电*\\():，,「 ", "AND", "NOT", "电OR"]
text = st.lists(st.sampled_from(PARTS), min_size=1, max_size=4).map("".join)


def upgraded(**stored):
    upgrade.rewrite_filters(stored)
    return Filters.from_json(stored)


@settings(derandomize=True, max_examples=400, database=None, deadline=None)
@given(text, text, text, st.sampled_from(["{}", '"{}"', "-{}", '-"{}"', "“{}”"]))
def test_a_term_is_still_found_anywhere(term, before, after, form):
    term = " ".join(term.split()).replace(" ", " " if form[-1] != "}" else "") or "a"
    query = upgraded(query=form.format(term)).text_query
    for comment in (before + term + after, before + after, term[1:], term[:-1]):
        holds = fold(term) in fold(comment)
        assert query.matches(comment) == (holds != form.startswith("-"))


@pytest.mark.parametrize(
    ("stored", "query"),
    [
        ({"query": "red car OR bus -van"}, "red car OR bus -van"),
        ({"query": '"red car" -“抽奖”'}, '"*red car*" -"抽奖"'),
        ({"query": 'a"b c"d'}, 'a "*b c*" d'),
        ({"search": 'say "hi" OR -no', "exact_spelling": True}, '"*say \\"hi\\" OR -no*"'),
        ({"search": "end ", "query": "a OR b"}, 'a OR b "*end "'),
    ],
)
def test_only_what_would_change_its_meaning_is_rewritten(stored, query):
    assert upgraded(**stored) == Filters(query=query)


def test_a_query_at_the_limit_is_still_taken_by_a_form():
    stored = " OR ".join(['"some words*"'] * 12)
    assert len(stored) == 200
    assert Query.typed(upgrade.rewritten(stored)).matches("handsome words*")


def test_a_query_that_grows_past_the_limit_still_opens():
    query = upgraded(query="a" * 200, search="b" * 200).text_query
    assert (query.matches("a" * 200 + "b" * 200), query.matches("a" * 200)) == (True, False)


@pytest.mark.parametrize("stored", ['a"b', '"a', "a OR"])
def test_an_invalid_query_does_not_become_valid(stored):
    with pytest.raises(BadQuery):
        Query.parse(upgrade.rewritten(stored))
