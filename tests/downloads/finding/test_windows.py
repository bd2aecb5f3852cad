"""The cutting of a period, against a YouTube that is a few lines of arithmetic."""

from random import Random

import pytest

from downloads.youtube.records import SearchPage
from downloads.youtube.searching import Outcome, Search

START, SPAN = 1_740_787_200, 184 * 24 * 60 * 60
END = START + SPAN
SHAPES = {
    "even": lambda dice: dice.random(),
    "growing": lambda dice: dice.random() ** 0.3,
    "burst": lambda dice: (
        min(0.4 + dice.expovariate(60), 1) if dice.random() < 0.7 else dice.random()
    ),
}


def topic(count, shape="even"):
    dice = Random(1)
    return [(f"video{n}", START + int(SHAPES[shape](dice) * SPAN)) for n in range(count)]


def page_of(videos, window, size=50):
    ranked = sorted(videos, key=lambda each: -each[1]) if window.order == "date" else videos
    found = [each for each in ranked if each[1] in window][:500]
    start = int(window.token or 0)
    return SearchPage(found[start : start + size], str(start + size) * (start + size < len(found)))


def run(videos, wanted=5000, order="relevance", answer=page_of, period=(START, END)):
    search, calls = Search(), 0
    search.begin(*period, order, END + SPAN)
    while window := search.window:
        if not (search.take(answer(videos, window), END + SPAN, wanted) or window.begin_again()):
            break
        search = Search.from_json(search.to_json())
        calls += 1
        assert calls < 500
    return search, calls


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("order", ["relevance", "date"])
@pytest.mark.parametrize("wanted", [1801, 5000])
def test_1800_videos_are_found_in_70_calls_however_they_are_spread(shape, order, wanted):
    videos = topic(1800, shape)
    search, calls = run(videos, wanted, order)
    assert (sorted(search.ids), search.stopped_at_most) == (sorted(dict(videos)), False)
    assert calls <= 70


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("period", [(START, END), (None, None)])
def test_a_ranking_that_favours_new_videos_loses_none(shape, period):
    videos = sorted(topic(1800, shape), key=lambda each: -each[1])
    assert sorted(run(videos, period=period)[0].ids) == sorted(dict(videos))


def test_stopped_past_500_it_has_the_top_500_and_the_best_of_each_part():
    videos = topic(20_000)
    search, _ = run(videos, wanted=1000)
    assert (search.ids[:500], search.stopped_at_most) == (list(dict(videos))[:500], True)
    assert set(search.ids) <= set(dict(videos[:1500]))
    assert {(time - START) * 6 // SPAN for time in search.times[500:]} == set(range(6))


def test_by_date_it_has_exactly_the_newest():
    videos = topic(3000)
    search, _ = run(videos, wanted=1200, order="date")
    assert search.times == sorted(dict(videos).values(), reverse=True)[:1200]


@pytest.mark.parametrize(("count", "stopped"), [(199, False), (200, False), (201, True)])
def test_it_has_stopped_only_if_there_was_more(count, stopped):
    search, calls = run(topic(count), wanted=200)
    assert (len(search.ids), search.stopped_at_most, calls) == (min(count, 200), stopped, 4)


def test_a_second_with_more_than_500_videos_is_marked_as_full():
    search, _ = run([(f"video{n}", START + 5) for n in range(600)])
    assert (len(search.ids), search.runs[0].has(Outcome.FULL)) == (500, True)


@pytest.mark.parametrize(
    "answer",
    [
        lambda videos, window: SearchPage(videos[:50], "same"),
        lambda videos, window: SearchPage(videos[:40], f"{window.token}x"),
        lambda videos, window: SearchPage([], f"{window.token}x"),
        lambda videos, window: SearchPage([(id, 1) for id, _ in videos[:50]], f"{window.token}x"),
    ],
    ids=["one-token", "one-page", "empty-pages", "another-period"],
)
def test_tokens_without_end_cost_less_than_a_third_of_a_day(answer):
    assert run(topic(100), answer=answer)[1] <= 30


def test_windows_that_all_end_on_an_empty_page_are_doubted_once():
    def with_a_last_token(videos, window):
        page = page_of(videos, window) if window.token != "end" else SearchPage([], "")
        return page._replace(next_token=page.next_token or "end" * bool(page.hits))

    search, _ = run(topic(1800), answer=with_a_last_token)
    assert (search.found, search.is_cut_short) == (1800, False)
    after_short_pages = [e.misses for e in search.runs[0].windows if 0 < e.last_size < 45]
    assert (after_short_pages.count(1) > 3, after_short_pages.count(2) <= 1) == (True, True)


def test_a_window_is_full_at_ten_pages_even_if_some_were_lost():
    def losing_two_pages(videos, window):
        page = page_of(videos, window)
        is_lost = window.end - window.start == SPAN and window.token in ("100", "300")
        return page._replace(hits=[]) if is_lost else page

    assert run(topic(900), answer=losing_two_pages)[0].found == 900


def test_a_later_run_opens_only_what_the_last_could_not_see():
    search, day = run(topic(10))[0], 24 * 60 * 60
    search.begin(START, END, "date", END + 2 * SPAN)
    assert search.window is None
    search.begin(START, None, "date", END + 2 * SPAN)
    assert (search.window.start, search.window.end) == (END + SPAN - day, None)
