"""The watch benchmark on a channel where most videos get comments every day."""

from tests.benchmarks.watch import DICE, VIDEOS, earlier_today, simulate

COMMENTED = 0.8  # Of the videos, each day.
REPLIES = 0.35  # Of the new comments.
EDITS, REMOVALS = 0.05, 0.03  # For each new comment.
RECENT_THREADS = 20
ON_RECENT_THREADS = 0.9  # Of replies. Half of the edits and removals are on any thread.
COUNT_IS_OFF = 0.05  # For a video on a day, by one or two either way.


def run():
    simulate(busy_day)


def busy_day():
    for video in VIDEOS:
        is_off = DICE.random() < COUNT_IS_OFF
        vars(video)["count_excess"] = DICE.choice([-2, -1, 1, 2]) * is_off
        if DICE.random() < COMMENTED:
            for _ in range(DICE.choice([1, 1, 2, 2, 3, 6])):
                comment_on(video)


def comment_on(video):
    if DICE.random() < REPLIES:
        video.reply(some_thread(video, ON_RECENT_THREADS).comment.id, at=earlier_today())
    else:
        video.post(at=earlier_today())
    if DICE.random() < EDITS:
        comment = some_comment(video)
        video.edit(comment.id, f"{comment.text} (edited)", at=earlier_today())
    if DICE.random() < REMOVALS:
        video.remove(some_comment(video).id)


def some_thread(video, on_recent):
    recent = DICE.random() < on_recent
    return video.thread(DICE.choice(video.indexes[:RECENT_THREADS] if recent else video.indexes))


def some_comment(video):
    thread = some_thread(video, 0.5)
    return DICE.choice([thread.comment, *thread.replies])
