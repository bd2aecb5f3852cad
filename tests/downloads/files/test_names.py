from datetime import UTC, datetime

import pytest

from downloads.exports.names import download_name
from downloads.models import DownloadTask, Video
from downloads.models.conditions import Conditions, Filters
from downloads.options.fields import LARGEST_NUMBER

MARCH = datetime(2026, 3, 9, tzinfo=UTC)


def name_of(title="Talk", **conditions):
    video = Video(youtube_id="testVideo01", title=title)
    return download_name(
        DownloadTask(video=video, task_conditions=Conditions(**conditions).to_json())
    )


@pytest.mark.parametrize(
    ("conditions", "words"),
    [
        ({}, ""),
        ({"order": "likes", "time_zone": "Asia/Shanghai"}, ""),
        ({"filters": Filters(changes="any")}, " changes"),
        (
            {"newest": 50, "since": MARCH, "replies": False},
            " newest 50 since 2026-03-09 no replies",
        ),
        (
            {"layout": "reading", "language": "zh-hans", "pseudonyms_of": 1},
            " pseudonyms reading zh-hans",
        ),
    ],
)
def test_it_says_what_the_file_holds(conditions, words):
    assert name_of(**conditions) == f"Talk [testVideo01]{words}.xlsx"


def test_other_filters_give_another_name():
    stages = [
        Filters(),
        Filters(query="a/b"),
        Filters(query="a:b"),
        Filters(author="ada"),
        Filters(questions=True),
        Filters(until=MARCH),
        Filters(changes="any"),
        Filters(changes="new"),
        Filters(changes="any", changed_after=MARCH),
    ]
    names = [name_of(filters=each) for each in stages]
    assert len(set(names)) == len(stages)
    assert names[1].startswith("Talk [testVideo01] filtered a b ")
    assert "cats" not in name_of(filters=Filters(query="-cats"))
    assert name_of(fixed_filters=(stages[1],)) == names[1]


def test_the_longest_name_fits_a_file_system(settings):
    settings.DEMO = True
    name = name_of(
        "字" * 200,
        newest=LARGEST_NUMBER,
        since=MARCH.replace(hour=1),
        replies=False,
        filters=Filters(query="字" * 200, changes="new"),
        layout="reading",
        language="zh-hans",
        pseudonyms_of=1,
    )
    assert name.startswith("字字字")
    assert len(name.encode()) <= 240


@pytest.mark.parametrize(
    ("title", "start"),
    [
        ("Aux. cables", "Aux_ cables"),
        ("COM1 .x", "COM1 _x"),
        ("Null. x", "Null. x"),
        ("Con", "Con"),
    ],
)
def test_it_is_no_device_to_windows(title, start):
    assert name_of(title) == f"{start} [testVideo01].xlsx"
