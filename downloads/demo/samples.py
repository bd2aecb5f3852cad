"""The demo's videos. All of it is made up."""

from datetime import UTC, datetime
from functools import partial

from downloads.demo import review, topic
from downloads.demo.standin import ChangingVideo, FakeChannel, FakePlaylist, FakeVideo
from downloads.demo.standin.catalog import Catalog
from downloads.demo.standin.service import Server

CHANNEL_ID = "UCdemoThreadsheetChannel"
CHANNEL_TITLE = "Threadsheet Demo"
LATENCY = 0.04  # slow enough to watch the large video's progress

MULTILINGUAL_TEXTS = (
    "我要参加抽奖活动",
    "讲得太清楚了，周末就试着做一次！",
    "抽奖抽奖！希望这次能中 🍀",
    "The subtitles were a great help, thank you!",
    "شرح رائع، شكرًا جزيلًا",
    "とても分かりやすかったです。次回も楽しみ！",
    "=SUM(1,2) bowls of noodles, please",
    "请问面粉和水的比例是多少？",
    "정말 맛있어 보여요 😋",
    "Count me in for the giveaway 🎁",
    "סרטון מעולה, תודה רבה!",
    "+1 支持一下",
    "¡Qué buena pinta! Saludos desde Valparaíso.",
    "第一次留言，我也要参加抽奖 🙋‍♀️",
    "Спасибо, всё получилось с первого раза.",
    "👨‍👩‍👧‍👦 全家一起看的 ❤️",
    "@everyone 3:20 是重点",
    "बहुत बढ़िया वीडियो!",
    "材料：\n面粉 500 克\n水 250 克\n盐 5 克",
    "-10/10 for making me hungry at midnight",
    "謝謝分享，從台北來報到。",
    "007",
    "อร่อยมากเลยค่ะ",
)
MULTILINGUAL_REPLIES = (
    "同问！",
    "祝你好运 🍀",
    "谢谢支持",
    "Me too!",
    "私もです",
    "بالتوفيق",
    "+1",
)
# As people type: both apostrophes, hearts with and without a variation selector, few accents.
PROJECT_TEXTS = (
    "Which tools do I really need for this?",
    "I don’t have a workshop, so I did it in the kitchen ❤️",
    "Finished it in one weekend. I don't know why I waited so long.",
    "请问新手大概要花多少时间",
    "How much did the materials cost?",
    "Rainy weekend, perfect project ❤",
    "Is there a cheaper way to do the last step?",
    "Cheaper than buying one, and far more fun.",
    "Watching from a café in Porto, and taking notes.",
    "周末照着做了一遍，成功了！",
    "The music is a bit loud, but I don’t mind.",
    "Could you list the measurements somewhere?",
    "Next weekend's plan is settled 👍🏽",
)
PROJECT_REPLIES = (
    "Good question. It is all at 4:10.",
    "About one weekend, with breaks.",
    "I don’t think it matters much.",
    "谢谢支持 ❤️",
    "Second-hand parts are cheaper, and just as good.",
)


def _day(month: int, day: int) -> datetime:
    return datetime(2025, month, day, 18, 30, tzinfo=UTC)


_video = partial(FakeVideo, channel_id=CHANNEL_ID, channel_title=CHANNEL_TITLE)
_project = partial(
    _video,
    texts=PROJECT_TEXTS,
    reply_texts=PROJECT_REPLIES,
    replies=lambda index: (0, 1, 0, 2, 0, 0, 7)[index % 7],
    uploader_writes_one_in=2,
)

SMALL = _video(
    "demoSmall01", 120, title="Your first sourdough loaf (made up)", pinned=True, newest=_day(6, 20)
)
LARGE = _video("demoLarge01", 25_000, title="We built a boat in our garage (made up)", pinned=True)
MULTILINGUAL = _video(
    "demoWorld01",
    300,
    title="手工拉面教程 🍜 评论区抽奖（虚构示例 / made up）",
    texts=MULTILINGUAL_TEXTS,
    reply_texts=MULTILINGUAL_REPLIES,
    newest=_day(6, 15),
)
COMMENTS_OFF = _video(
    "demoClosed1",
    0,
    title="A quiet walk, comments off (made up)",
    comments_off=True,
    newest=_day(4, 20),
)
REVIEW = review.Review(
    "demoPhone01",
    review.THREADS,
    title="A phone after three months (made up)",
    channel_id=CHANNEL_ID,
    channel_title=CHANNEL_TITLE,
    replies=lambda index: (0, 0, 1, 0, 0, 0, 2)[index % 7],
    uploader_writes_one_in=5,
    newest=_day(6, 29),
    seconds=725,
)
SAMPLES = (SMALL, LARGE, MULTILINGUAL, REVIEW, COMMENTS_OFF)

BICYCLE = _project("demoBikeFix", 210, title="Fixing an old bicycle (made up)", newest=_day(4, 10))
TOMATOES = _project("demoGarden1", 85, title="Tomatoes on a balcony (made up)", newest=_day(2, 20))
SHELVES = _project("demoShelves", 40, title="Shelves from scrap wood (made up)", newest=_day(1, 25))
SAMPLE_PLAYLIST = FakePlaylist(
    "PLdemoWeekend", (BICYCLE, TOMATOES, SHELVES), "Weekend projects (made up)"
)

SAMPLE_CHANNEL = FakeChannel(
    CHANNEL_ID,
    (
        SMALL,
        MULTILINGUAL,
        COMMENTS_OFF,
        BICYCLE,
        _video("demoPrivate", 0, private=True, newest=_day(3, 1)),
        TOMATOES,
        SHELVES,
    ),
    title=CHANNEL_TITLE,
    handle="threadsheet-demo",
    shorts=(TOMATOES, SHELVES),
    streams=(MULTILINGUAL,),
)

# The comments of these keep changing. See `downloads.demo.timeline`.
DIARY_ID = "PLdemoAllotment"
DIARY_TITLES = {
    "demoDiary02": "Allotment diary: the first harvest (made up)",
    "demoDiary01": "Allotment diary: digging the beds (made up)",
}

# All that a link may name in the demo.
NAMES = {
    SAMPLE_CHANNEL.id,
    SAMPLE_CHANNEL.handle,
    SAMPLE_PLAYLIST.id,
    DIARY_ID,
    *DIARY_TITLES,
    *topic.IDS,
    *(video.id for video in (*SAMPLES, *SAMPLE_CHANNEL.videos)),
}


def diary() -> list[ChangingVideo]:
    """Return the diary's videos as they were before any comment changed."""
    return [
        ChangingVideo(id, 260, title=title, channel_id=CHANNEL_ID, channel_title=CHANNEL_TITLE)
        for id, title in DIARY_TITLES.items()
    ]


def demo_api(latency: float = LATENCY) -> Server:
    return Server(Catalog(SAMPLE_CHANNEL, SAMPLE_PLAYLIST, *SAMPLES, *topic.videos()), latency)
