"""Every figure equals what pandas counts in the exported file, by rules that are written anew."""

import io
import re
import unicodedata

import pandas as pd
import pytest

from downloads.demo import samples
from tests.downloads.refreshing.steps import file_of
from tests.helpers import content_of

from .steps import counts, rows

ZONE = "Asia/Shanghai"
SEARCHES = {"Battery": "battery OR 电池", "Heat": "heat"}


def frame_of(file):
    frame = pd.read_json(io.BytesIO(content_of(file)), lines=True, dtype=False)
    frame["time"] = pd.to_datetime(frame.published_at)
    frame["low"] = frame.text.map(lambda text: unicodedata.normalize("NFKC", text).lower())
    frame["who"] = frame.author_channel_id.where(frame.author_channel_id != "", frame.author)
    return frame


def having(frame, term):
    pattern = rf"(?<![a-z0-9]){re.escape(term)}(?![a-z0-9])" if term.isascii() else re.escape(term)
    return int(frame.low.map(lambda text: bool(re.search(pattern, text))).sum())


@pytest.mark.parametrize(
    "filters", [{}, {"top_level_only": True, "least_likes": 1}], ids=["all", "some"]
)
def test_each_summary(review, filters):
    frame = frame_of(file_of(review, **filters))
    assert len(frame) > 300

    def ours(kind):
        return counts(review, kind, zone=ZONE, **filters)

    letters = frame.low.map(lambda text: "".join(filter(str.isalnum, text)))
    is_long = letters.map(lambda text: sum(3 if each >= "\u3400" else 1 for each in text) >= 17)
    groups = (
        frame[is_long]
        .groupby(letters)
        .agg(
            comments=("who", "size"),
            accounts=("who", "nunique"),
            videos=("video_id", "nunique"),
            first_at=("time", "min"),
            last_at=("time", "max"),
        )
    )
    repeated = groups[groups.comments > 1]
    listed = [tuple(each[name] for name in groups) for each in rows(review, "repeats", **filters)]
    assert sorted(listed) == sorted(repeated.itertuples(index=False, name=None))
    assert listed[0][0] == repeated.comments.max() > 10

    words = ours("words")
    assert {"battery", "battery life", "电池"} <= words.keys()
    for kind in ("words", "emoji", "hashtags"):
        assert ours(kind) == {each: having(frame, each) for each in ours(kind)} != {}

    times = frame.text.str.findall(r"\b(\d+):(\d\d)\b")
    seconds = times.map(lambda found: {60 * int(m) + int(s) for m, s in found}).explode().dropna()
    assert ours("moments") == seconds[seconds <= samples.REVIEW.seconds].value_counts().to_dict()

    sites = frame.low.str.extract(r"(\w+\.example\.\w+)")[0]
    assert ours("links") == sites.value_counts().to_dict()
    assert sorted(ours("authors").values()) == sorted(frame.who.value_counts())
    likes = [each["likes"] for each in rows(review, "liked", **filters)]
    assert likes == list(frame.likes.nlargest(100))
    assert (
        ours("lookalikes")
        == frame[frame.low.str.contains("giveaway")].author.value_counts().to_dict()
    )

    local = frame.time.dt.tz_convert(ZONE).dt.tz_localize(None)
    weeks = local.dt.to_period("W").dt.start_time.dt.strftime("%Y-%m-%d").value_counts()
    assert {week: n for week, n in ours("time").items() if n} == weeks.to_dict()
    by_month = frame.low.str.contains("battery|电池").groupby(local.dt.strftime("%Y-%m"))
    months = rows(review, "months", zone=ZONE, searches=SEARCHES, **filters)
    assert [(e["value"], e["comments"], e["Battery: n"], e["Battery: %"]) for e in months] == [
        (month, len(some), some.sum(), round(100 * some.mean(), 1)) for month, some in by_month
    ]


def test_what_is_unusual_is_counted_against_the_other_comments(review):
    frame = frame_of(review)
    is_here = frame.low.str.contains("update")
    found = rows(review, "unusual", query="update")
    assert "heat" in [each["value"] for each in found[:5]]
    assert not any("update" in each["value"] for each in found)
    for each in found:
        here, others = frame[is_here], frame[~is_here]
        assert (each["comments"], each["of"]) == (having(here, each["value"]), len(here))
        assert (each["elsewhere"], each["elsewhere_of"]) == (
            having(others, each["value"]),
            len(others),
        )


def test_the_filter_parts_the_comments_as_the_summary_counts_them(review):
    only, rest = (frame_of(file_of(review, repeats=each)) for each in ("only", "hide"))
    assert len(only) == sum(each["comments"] for each in rows(review, "repeats"))
    assert sorted([*only.comment_id, *rest.comment_id]) == sorted(frame_of(review).comment_id)
    assert (rest.text == "Thanks!").sum() > 1
