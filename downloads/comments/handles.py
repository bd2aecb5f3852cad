"""What a handle looks like in folded text, and which ones cannot be taken for ordinary words."""

import re

from downloads.search.scripts import CHINESE, UNSPACED

LONGEST = 30  # YouTube's limit.

MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u0dff"  # \w lacks them.
LETTER = rf"(?:[^\W{UNSPACED}]|[{MARKS}]|%[0-9a-f]{{2}})"
UNSPACED_LETTER = re.compile(f"[{UNSPACED}]")
# A handle goes on with more letters, or up to an ending like -x3k, which YouTube often adds.
MORE_OF_A_HANDLE = re.compile(
    rf"[.·-]{{,3}}{LETTER}|[{UNSPACED}]{{1,12}}-[a-z0-9]{{3,5}}(?![a-z0-9])"
)
REST_OF_A_HANDLE = re.compile(rf"(?:{MORE_OF_A_HANDLE.pattern}){{1,100}}")
HANDLE = re.compile(
    rf"[{UNSPACED}](?:[.·-]{{,3}}{LETTER}|[{UNSPACED}]){{,29}}|{REST_OF_A_HANDLE.pattern}"
)

# As many characters in a row as could be those of handles. An encoded slash may come before them.
RUN = re.compile(rf"(?:%2f)?([\w{MARKS}{UNSPACED}.·-]{{3,}})")
IN_A_WORD = rf"[^\W_{UNSPACED}]|[{MARKS}]"
WORD_EDGE = re.compile(rf"(?<!{IN_A_WORD})|(?!{IN_A_WORD})")

# As in tom77 and tom.lee, but not in mp3, 1080p and e.g.
LETTERS_AND_MORE = re.compile(r"(?=.{5})(?=.*[\d._])(?:.*?[^\W\d_]){3}")
CHINESE_CHARACTER = re.compile(f"[{CHINESE}]")
LONG_WORD = 9
# Those that are long enough to pass for a handle, and that comments often have.
COMMON_WORDS = frozenset(
    """
    absolutely adventure afternoon agreement algorithm animation anonymous apparently appreciate
    attention available awareness background basically basketball beautiful beautifully beginning
    brilliant brotherhood celebrate celebration challenge character childhood chocolate christian
    christmas classical collection comfortable commentary communication community competition
    completely confidence congratulations connection conversation countless creativity curiosity
    currently dangerous definitely delicious democracy depression description development
    difference different difficult direction disappointed discovery discussion documentary
    education educational emotional engineering entertainment environment equipment especially
    everybody everything everywhere excellent expensive experience experiment explained explanation
    extremely fantastic fascinating favourite following friendship generation gentleman geography
    government halloween happiness hilarious hopefully imagination important impossible impressive
    incredible independent information informative inspiration inspiring instagram intelligence
    intelligent interested interesting international interview knowledge languages legendary
    lifestyle listening literally literature marketing masterpiece mathematics meanwhile meditation
    minecraft motivation mysterious necessary nightmare nostalgia obviously opportunity outstanding
    perfection perfectly performance personality personally perspective philosophy photography
    political positivity president presentation production professional professor programming
    psychology questions recommend relationship religious respectful responsible revolution
    ridiculous satisfying scientist seriously situation something sometimes somewhere soundtrack
    spiritual strawberry subscribe subscribed subscriber subscribers successful technique
    technology television therefore thumbnail tradition translation tutorials underrated understand
    understanding unfortunately university well-known wholesome wonderful yesterday
    为什么 不知道 不喜欢 对不起 没关系 没问题 我爱你 谢谢你 好可爱 好喜欢 好厉害 太好了 太棒了
    有意思 有没有 是不是 怎么样 差不多 中国人 年轻人 小朋友 新年快乐 生日快乐
    了不起 為什麼 對不起 謝謝你
    """.split()  # noqa: SIM905
)


def is_distinctive(name: str) -> bool:
    """A distinctive name is likely to mean the person even with no sign before it."""
    if name in COMMON_WORDS:
        return False
    if LETTERS_AND_MORE.match(name) or len(name) - name.count("-") >= LONG_WORD:
        return any(map(str.isalpha, name))
    # Most Chinese words have two characters, and most full names three.
    return len(name) >= 3 and len(set(name)) > 1 and bool(CHINESE_CHARACTER.search(name))
