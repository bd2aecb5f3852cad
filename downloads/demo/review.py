"""A video with something for each summary to find. All of it is made up."""

from dataclasses import dataclass
from datetime import datetime
from random import Random

from downloads.demo.standin import FakeVideo, invent
from downloads.youtube.records import Comment

THREADS = 900
WAVE = range(4, 64, 2)  # The threads that are pasted, all in the last weeks.
SINCE_THE_UPDATE = 40  # So many of the newest threads.
WAVE_TEXTS = (
    "Congratulations! You have won our giveaway. Claim it at prizes.example.com 🎁",
    "CONGRATULATIONS!!! You have won our giveaway 🎁🎁 Claim it at prizes.example.com",
    "I doubled my savings in a week with Mrs Example. Why wait? +1 202 555 0147",
)
LOOKALIKES = ("@Thrеadsheet-Demo", "ᴛʜʀᴇᴀᴅsʜᴇᴇᴛ ᴅᴇᴍᴏ ✔", "@threadsheet_dem0-x7k")

OPENINGS = ("", "", "Honestly, ", "For me ", "After {n} weeks ", "On day {n} ", "My sister says ")
SUBJECTS = (
    "the battery life",
    "the battery",
    "the screen",
    "the camera",
    "the price",
    "the speaker",
)
VERDICTS = ("is great", "is a problem", "beats my old phone", "seems fine", "surprised me")
LATE_SUBJECTS = ("the heat since the update", "the overheating", "the new update")
ENDINGS = (
    ". {n} out of 100.",
    ", {n} days in.",
    " 😂 {n} times over",
    " 🔥 {n}%",
    ". #phonereview {n}",
    ". Is {n} hours normal?",
    ". Would you pay {n} more for it?",
)
ABOUT_MOMENTS = (
    *["3:42 the drop test, I have watched it {n} times"] * 3,
    *["Jump to 7:05 for the battery test, {n} hours!"] * 2,
    "The cat at 10:18 is worth {n} stars",
    "What is that at {m}:{n}?",
    "My figures differ by {n}%: https://charts.example.org/phone",
)
CHINESE = (
    "电池续航用了{n}天，还不错",
    "散热有点问题，{n}分钟就发热",
    "價格再便宜{n}元我就買",
    "请问屏幕能用{n}个月吗？",
)
COMMONPLACES = ("Thanks!", "First", "Great video", "谢谢分享")


@dataclass(frozen=True)
class Review(FakeVideo):
    def _comment(
        self, id: str, parent_id: str, text: str, time: datetime, dice: int, *, by_uploader: bool
    ) -> Comment:
        usual = super()._comment(id, parent_id, text, time, dice, by_uploader=by_uploader)
        _, index = invent.locate(id.partition(".")[0])
        chance = Random(dice)
        if by_uploader or parent_id:
            return usual._replace(text=f"{text} {_remark(chance, is_late=False)}")
        if index not in WAVE:
            return usual._replace(text=_remark(chance, is_late=index < SINCE_THE_UPDATE))
        pasted = usual._replace(text=chance.choice(WAVE_TEXTS), likes=chance.randint(40, 900))
        if pasted.text == WAVE_TEXTS[-1]:
            return pasted
        name = chance.choice(LOOKALIKES)
        return pasted._replace(author=name, author_channel_id=f"UC{invent.opaque(name, 22)}")


def _remark(chance: Random, *, is_late: bool) -> str:
    subject = chance.choice(LATE_SUBJECTS if is_late and chance.random() < 0.7 else SUBJECTS)
    opinion = (
        f"{chance.choice(OPENINGS)}{subject} {chance.choice(VERDICTS)}{chance.choice(ENDINGS)}"
    )
    kinds = ([opinion[0].upper() + opinion[1:]], ABOUT_MOMENTS, CHINESE, COMMONPLACES)
    [kind] = chance.choices(kinds, weights=(70, 14, 10, 6))
    return chance.choice(kind).format(n=chance.randint(10, 59), m=chance.randint(0, 11))
