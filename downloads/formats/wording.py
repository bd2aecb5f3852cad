"""Words that the formats for reading share."""

from collections.abc import Iterator

from django.utils.translation import pgettext

from downloads.formats.export import CODER_COLUMNS, GIVEN_BY, LABELS, NOTES, Export


def label_headings(export: Export) -> Iterator[tuple[str, str]]:
    """Yield the name and the heading of each column that is about labels."""
    if CODER_COLUMNS[0] in export.columns:
        yield "coder", pgettext("heading", "Coder")
        yield "labelled_at", pgettext("heading", "Labelled")
    words = {
        LABELS: pgettext("heading", "Labels"),
        GIVEN_BY: pgettext("heading", "Given by"),
        NOTES: pgettext("heading", "Notes"),
    }
    for name in export.names:
        for start in filter(name.startswith, words):
            yield name, f"{words[start]}: {name.removeprefix(start)}"


def change_in_words(code: str) -> str:
    words = {
        "new": pgettext("comments", "New"),
        "edited": pgettext("comments", "Edited"),
        "removed": pgettext("comments", "Removed"),
    }
    return words[code]
