"""Emoji and hashtags."""

import re
from collections import Counter

from django.utils.translation import gettext_lazy as _

from downloads.formats.export import N_
from downloads.search import contacts, scripts
from downloads.search.folding import CLOSING_TAG
from downloads.summaries import vocabulary, words
from downloads.summaries.base import Reading, Summary, Table, most_first, value_column

# Folding parts an emoji that is joined from several. Its skin tone, sex and hair are left out.
EMOJI = re.compile("[🇦-🇿]{2}|[‼⁉⌚⌛⏩-⏳☀-☿♁♃-❵➔-➿⬅-⬇⭐⭕🆎-🆚🌀-🏺🐀-🦯🦴-🫿]")
# It finds every emoji and a few other signs, several times as quickly.
SIGN = re.compile(f"[‼-⭕🆎-🫿](?:(?<=[🇦-🇿])[🇦-🇿](?={CLOSING_TAG}))?")
HASHTAG = re.compile(
    rf"(?<![a-z0-9&#])#(?!\d+\b)(?:{scripts.IN_A_WORD}|[_{scripts.UNSPACED}]){{2,40}}"
)


def _emoji(reading: Reading) -> Table:
    counts: Counter[str] = Counter()
    for passage in reading.passages():
        texts = passage.listed(passage.beyond_ascii())
        counts.update(each for found in map(SIGN.findall, texts) for each in set(found))
    return words.table_of(most_first(e for e in counts.items() if EMOJI.fullmatch(e[0]))[0])


def _hashtags(reading: Reading) -> Table:
    seen: Counter[str] = Counter()
    for passage in reading.passages():
        for text in passage.listed(passage.holding("#")):
            seen.update(set(HASHTAG.findall(contacts.without_addresses(text))))
    # A search for one also finds it at the start of a longer one that has no spaces.
    wanted = vocabulary.commonest_spellings(seen, words.MOST + 1)
    return words.table_of(words.counted(reading, wanted, holding="#")[0])


EMOJIS = Summary("emoji", _("Emoji"), _emoji, value_column(N_("Emoji"), 10))
HASHTAGS = Summary("hashtags", _("Hashtags"), _hashtags, value_column(N_("Hashtag")))
