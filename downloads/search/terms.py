"""One word or phrase of a search, and where a folded text has it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, takewhile
from operator import eq

from downloads.search import scripts

ANY_ENDING = "\0"  # In a term's text, the rest of a word. Folded text never has it.
REST_OF_A_WORD = rf"[\w*{scripts.MARKS}]{{,40}}"  # The bound keeps a long run of letters quick.
KINDS_OF_WORD = (scripts.IN_A_WORD, f"[{scripts.KOREAN_SYLLABLES}]")
OPTIONAL_MARKS = f"[{scripts.HEBREW_POINTS}{scripts.ARABIC_MARKS}]"
TAKES_MARKS = re.compile("[\u05d0-\u05f2\u0620-\u064a\u0671-\u06d3]")
TAKES_A_SKIN_TONE = re.compile("[☝⛹✊-✍🎅-🏌👂-🖖🙅-🫸]")
HEBREW = re.compile("[\u05d0-\u05ea]")
# Most keyboards lack Hebrew's own apostrophe, quotation mark and hyphen.
HEBREW_PUNCTUATION = ("'׳", '"״', "-־")


@dataclass(frozen=True)
class Term:
    text: str  # Folded.
    begins_word: bool = False
    ends_word: bool = False
    is_wanted: bool = True

    def __post_init__(self) -> None:
        """What makes no difference is not kept, so that terms with the same matches are equal."""
        text = re.sub(OPTIONAL_MARKS, "", self.text).strip(ANY_ENDING)
        vars(self).update(
            text=text,
            begins_word=self.begins_word and bool(_kind_of_word(text[:1])),
            ends_word=self.ends_word and bool(_kind_of_word(text[-1:])),
        )

    @cached_property
    def is_literal(self) -> bool:
        """A literal term is in a text exactly when its very characters are."""
        return all(each == re.escape(self.text) for each in self._sources.values())

    @cached_property
    def patterns(self) -> dict[str, re.Pattern[str]]:
        """Each pattern also takes the rest of a text and its NUL, so it matches once a text."""
        return {first: re.compile(f"{each}[^\\0]*\\0?") for first, each in self._sources.items()}

    def is_in(self, folded: str) -> bool:
        return any(each.search(folded) for each in self.patterns.values())

    def is_all_of(self, folded: str) -> bool:
        return (0, len(folded)) in self.spans(folded)

    def spans(self, folded: str) -> Iterator[tuple[int, int]]:
        for each in self._sources.values():
            yield from (found.span() for found in re.finditer(each, folded))

    @cached_property
    def _sources(self) -> dict[str, str]:
        """Give a pattern for each form of the first character: a fixed start is far quicker."""
        if not (text := self.text):
            return {}
        steps = [_marks_after(each) + self._pattern_of(after) for each, after in pairwise(text)]
        fixed = len(list(takewhile(bool, map(eq, steps, map(re.escape, text[1:])))))
        rest = "".join(steps[fixed:])
        if self.begins_word:
            rest = f"(?<!{_kind_of_word(text[0])}.{{{1 + fixed}}}){rest}"
        if self.ends_word:
            rest += f"{_marks_after(text[-1])}(?!{_kind_of_word(text[-1])})"
        beginnings = {each: each + text[1 : 1 + fixed] for each in self._forms_of(text[0])}
        return {first: re.escape(each) + rest for first, each in beginnings.items()}

    def _pattern_of(self, character: str) -> str:
        if character == ANY_ENDING:
            return REST_OF_A_WORD
        forms = self._forms_of(character)
        return f"[{re.escape(''.join(forms))}]" if len(forms) > 1 else re.escape(character)

    def _forms_of(self, character: str) -> list[str]:
        for forms in HEBREW_PUNCTUATION:
            if character in forms and HEBREW.search(self.text):
                return list(forms)
        return scripts.forms_of(character)


def _marks_after(character: str) -> str:
    if TAKES_A_SKIN_TONE.match(character):
        return "[🏻-🏿]?"
    return f"{OPTIONAL_MARKS}*" if TAKES_MARKS.match(character) else ""


def _kind_of_word(character: str) -> str:
    """Return a pattern for what continues the character's word. Signs and Chinese have none."""
    return next((kind for kind in KINDS_OF_WORD if re.match(kind, character)), "")
