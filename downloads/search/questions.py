"""Whether a comment asks a question. It goes by signs, not by meaning.

Stored blocks hold the answer, so a change here needs a migration that deletes them.
"""

import re

MARK = re.compile("[?¿؟‽⁉❓❔]")
ADDRESS = re.compile(r"[a-z0-9]\.[a-z]{2,12}/[!-~]*\?[\w%.-]+=[!-~]*", re.ASCII)
# These languages often ask without a mark.
ASKING_WORDS = re.compile(r"请问|請問|[吗嗎]\b|ですか\b|ますか\b|나요\b|까요\b")


def asks(folded: str) -> bool:
    if not folded.isascii() and ASKING_WORDS.search(folded):
        return True
    return bool(MARK.search(ADDRESS.sub("", folded) if "=" in folded else folded))
