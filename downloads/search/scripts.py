"""What belongs to a word in each script, as parts of regular expressions for folded text."""

# Thai, Lao, Myanmar, Khmer, Japanese and Chinese have no spaces between their words.
SPACELESS = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff"
)
KOREAN_SYLLABLES = "\uac00-\ud7af"
# Korean has spaces, but its endings follow a foreign word or a name at once.
UNSPACED = f"{SPACELESS}\u1100-\u11ff\u3131-\u318e{KOREAN_SYLLABLES}"

HEBREW_POINTS = "\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7"
ARABIC_MARKS = "\u064b-\u065f\u0670\u06d6-\u06ed"
MARKS = f"\u0300-\u036f{HEBREW_POINTS}{ARABIC_MARKS}\u0900-\u0963\u0966-\u0dff"  # \w lacks them.
# \w takes the emoji ℹ for a letter.
IN_A_WORD = rf"(?:[^\W_ℹ{UNSPACED}]|[{MARKS}])"
