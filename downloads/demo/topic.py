"""A topic for the demo's search to find, with more videos than one search gives. It is made up."""

from datetime import UTC, datetime, timedelta
from random import Random

from downloads.demo.standin import FakeVideo

QUERY = "balcony solar"
FIRST_DAY = datetime(2025, 1, 1, tzinfo=UTC)
IDS = [f"demoSun{number:04}" for number in range(700)]  # One a day.

CHANNELS = (
    "Small Watts",
    "The Rented Roof",
    "Plug and Shine",
    "阳台能源实验室",
    "Honest Meter Readings",
    "Gadget Deals Daily",
)
TITLES = (
    "Balcony solar after {n} months: the real figures",
    "Mounting balcony solar without drilling, part {n}",
    "Is a battery worth it for balcony solar? Test {n}",
    "阳台光伏 balcony solar 第 {n} 个月实测",
    "{n} mistakes I made with balcony solar",
    "Balcony solar DISCOUNT CODE, only {n} left",
)
TEXTS = (
    "How long until it pays for itself?",
    "My landlord said no. Has anyone talked theirs round?",
    "We get about a third of our summer use from two panels.",
    "北向的阳台也能装吗？",
    "The battery doubled the price, and I would not buy it again.",
    "Does the inverter get hot in the afternoon?",
    "装了半年，电费确实少了。",
    "The bracket at 2:15 looks too weak for a storm.",
)


def videos() -> list[FakeVideo]:
    dice = Random(1)
    return [_video(day, id, dice) for day, id in enumerate(IDS)]


def _video(day: int, id: str, dice: Random) -> FakeVideo:
    kind, is_short = dice.randrange(len(CHANNELS)), dice.random() < 0.15
    threads = min(int(dice.paretovariate(1.1) * 4) - 4, 120)
    published = FIRST_DAY + timedelta(days=day, minutes=dice.randrange(24 * 60))
    return FakeVideo(
        id,
        threads,
        title=f"{TITLES[kind].format(n=dice.randint(2, 24))} (made up)",
        channel_id=f"UCdemoTopicChannel{kind:06}",
        channel_title=CHANNELS[kind],
        texts=TEXTS,
        published=published,
        newest=published + timedelta(days=threads / 8 + 1),
        seconds=dice.randint(20, 59) if is_short else dice.randint(240, 2400),
        tags=("balcony solar", "#balconysolar", "energy", "阳台光伏"),
        comments_off=dice.random() < 0.03,
    )
