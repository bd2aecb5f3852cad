"""What happens to a video between two fetches."""

from datetime import UTC, datetime, timedelta
from itertools import count

MOST_CHANGES = 20
# A quick refresh sees no change among the replies that it carries over, so it is given none.
SEEN_BY_A_QUICK_REFRESH = ("post", "reply", "like", "edit", "remove", "remove a reply")
ALL = (*SEEN_BY_A_QUICK_REFRESH, "like a reply", "edit a reply")
TOP_THREADS = 55  # They are on the first page, whatever is posted above them.


def seen_by_a_refresh(quick):
    return lambda video, index: SEEN_BY_A_QUICK_REFRESH if quick else ALL


def seen_by_a_check(video, index):
    """Further down, a check is sure to look only for what the count has gained."""
    if index not in video.indexes[:TOP_THREADS]:
        return ("post", "reply")
    is_long = video.reply_count(index) > video.inline_replies
    return [each for each in SEEN_BY_A_QUICK_REFRESH if each != "like"] if is_long else ALL


def change(video, dice, kinds_for):
    """Its count always moves, since a watch goes by that. No thread changes twice."""
    counted, moments = video.comment_count, _moments(video)
    long = [each for each in video.indexes if video.reply_count(each) > video.inline_replies]
    # Long threads are few, and theirs are the replies that can be carried over wrongly.
    chosen = {*_some(video.indexes, dice), *_some(long[::2], dice)}
    for index in sorted(chosen):
        thread, kind = video.thread(index), dice.choice(kinds_for(video, index))
        is_of_a_reply = kind.endswith(" a reply") and thread.replies
        comment = dice.choice(thread.replies) if is_of_a_reply else thread.comment
        match kind.split()[0]:
            case "post":
                video.post(at=next(moments))
            case "reply":
                video.reply(comment.id, at=next(moments))
            case "like":
                video.like(comment.id, comment.likes + 1)
            case "edit":
                video.edit(comment.id, f"{comment.text} (edited)", at=next(moments))
            case "remove":
                video.remove(comment.id)
    video.post(at=next(moments))
    if video.comment_count == counted:
        video.post(at=next(moments))


def _some(indexes, dice):
    return dice.sample(indexes, min(dice.randint(1, MOST_CHANGES), len(indexes)))


def _moments(video):
    """From now on, and each in a second of its own, so that their order is beyond doubt."""
    times = (each.published_at for t in video.truth() for each in (t.comment, *t.replies))
    latest = max([datetime.now(UTC), *times])
    return (latest + timedelta(seconds=number) for number in count(1))
