"""Finds links, mail addresses and phone numbers in folded text.

Blocks keep what `is_in` gave, so a change needs a migration that deletes them.
"""

import re
from unicodedata import digit

LABELS = r"(?:[a-z0-9-]{1,63}\.){1,6}"
HOST = rf"{LABELS}[a-z][a-z0-9-]{{1,23}}"
# Without a scheme or a path, any other ending is more often a full stop that lacks its space.
USUAL_ENDINGS = "com|net|org|info|biz|io|xyz|app|dev|edu|gov|cn|ru|uk|jp|tv|gg|ly"
ENDINGS_BEFORE_A_PATH = "(?!js)[a-z]{2}|link|site|online|shop|store|top|vip|live|club|page"
BARE = rf"(?={LABELS}(?:(?:{ENDINGS_BEFORE_A_PATH})/[\w@+?#-]|(?:{USUAL_ENDINGS})(?![a-z0-9@-])))"
BEGINNING = r"(?<![a-z0-9@-])(?<![a-z0-9]\.)"
ANY_HOST = r"(?<=//)(?:[\w-]{1,63}\.){1,6}\w{1,24}"  # Such as an IP address, or one in Cyrillic.
LINK = re.compile(
    rf"(?:https?://(?:www\.)?|(?<![a-z0-9])www\.|{BEGINNING}{BARE})"
    rf"({HOST}|{ANY_HOST})(?:(?!https?://)[!-~])*"
)
MAIL = re.compile(rf"(?<=[a-z0-9])@{HOST}")
DOT_IN_A_WORD = re.compile(r"\.\w")  # This quick test spares most texts the two above.

CIRCLED = "⓪⓿❶❷❸❹❺❻❼❽❾➀➁➂➃➄➅➆➇➈➊➋➌➍➎➏➐➑➒⓵⓶⓷⓸⓹⓺⓻⓼⓽"  # Folding leaves these.
AS_DIGITS = str.maketrans({each: str(digit(each)) for each in CIRCLED} | {"\u20e3": ""})
STYLED_DIGIT = re.compile(f"[{CIRCLED}\u20e3]")
# A colon, a comma or a slash parts times, sums and dates, and a plus begins another number.
DIGITS = re.compile(r"\d(?:[^\w:,/+]{,3}\d){7,}")
NO_PHONE = re.compile(
    r"""(?x)
    [1-9]\d{,2} (?:[ ]000)+ | \d{1,3} (?:\.\d{3})+ | \d+0{6} | \d{,3}\.\d{8,}  # Sums
    | (?: (?:19|20)\d\d \W* )+                                               # Years
    | \d? (\d)\1+                                                            # 233333333
    | (?:10\W+)? 9\W+8\W+7\W+6 .*                                            # A countdown
    """
)
DATE = re.compile(r"(?:19|20)\d\d[.-]\d\d?[.-]\d\d?\b|\d\d?[.-]\d\d?[.-](?:19|20)\d\d\b")
FEWEST_DIGITS, MOST_DIGITS = 9, 15


def sites(folded: str) -> set[str]:
    """Return the hosts that the text links to, without their www."""
    return set(LINK.findall(folded)) if DOT_IN_A_WORD.search(folded) else set()


def without_addresses(folded: str) -> str:
    return MAIL.sub(",", LINK.sub(",", folded)) if DOT_IN_A_WORD.search(folded) else folded


def is_in(folded: str) -> bool:
    if DOT_IN_A_WORD.search(folded) and (LINK.search(folded) or MAIL.search(folded)):
        return True
    if not folded.isascii() and STYLED_DIGIT.search(folded):
        folded = folded.translate(AS_DIGITS)
    return bool(DIGITS.search(folded)) and any(map(_is_phone, DIGITS.finditer(folded)))


def _is_phone(run: re.Match[str]) -> bool:
    if NO_PHONE.fullmatch(run[0]) or DATE.match(run[0]):
        return False
    is_international = run.string[: run.start()].endswith("+")
    return FEWEST_DIGITS - is_international <= sum(map(str.isdecimal, run[0])) <= MOST_DIGITS
