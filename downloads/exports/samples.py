"""Saves a sample with the record of how it was drawn, and puts that record into words."""

from dataclasses import replace

from django.conf import settings
from django.utils import translation
from django.utils.translation import gettext as _

from downloads import clock
from downloads.comments.selection import Selection
from downloads.exports import descriptions
from downloads.labels import codebooks, marking
from downloads.models import Codebook, Label
from downloads.models.codebook import Colour, Drawing
from downloads.models.conditions import PER_PHRASES, Conditions, Filters
from downloads.refusals import LabelRefusal, Refused
from downloads.search import lines


def can_be_saved(selection: Selection) -> bool:
    """It must be a whole sample, and not a part that later filters have left of one."""
    last = (selection.conditions.all_filters or [Filters()])[-1]
    return bool(last.sample and not lines.around_sample(last.line)[1] and selection.matches)


def save(user_id: int | None, codebook: Codebook, name: str, selection: Selection) -> Label:
    if not can_be_saved(selection):
        raise Refused(LabelRefusal.NOT_A_SAMPLE)
    members = marking.all_of(selection)
    drawing = selection.drawings[-1]._replace(
        drawn_at=clock.now().isoformat(timespec="seconds"), among=_among(selection.conditions)
    )
    with marking.as_coder(user_id, codebook.pk):
        label = codebooks.add_label(
            codebook, name=name, colour=Colour.GREY, drawing=drawing._asdict()
        )
    marking.give(user_id, label, members)
    return label


def _among(conditions: Conditions) -> dict[str, str]:
    """A codebook never expires, so it keeps no commenter's name and no line of a summary."""
    *earlier, last = conditions.all_filters
    stages = [*earlier, replace(last, sample=None, sample_per="", seed="")]
    said = {}
    for language, _name in settings.LANGUAGES:
        with translation.override(language):
            kept = [descriptions.withheld(each, ["author", "line"]) for each in stages]
            limited = replace(conditions, filters=Filters(), fixed_filters=tuple(kept))
            said[language] = "; ".join(descriptions.limits(limited))
    return said


def in_words(drawing: Drawing) -> str:
    values = {
        "drawn": f"{drawing.drawn:,}",
        "population": f"{drawing.drawn_from:,}",
        "size": " ".join([f"{drawing.size:,}", str(PER_PHRASES.get(drawing.per, ""))]).strip(),
        "seed": drawing.seed,
    }
    said = [
        _(
            "%(drawn)s of %(population)s comments were drawn: those with the smallest SHA-256 of "
            "“%(seed)s:comment_id” (size: %(size)s)."
        )
        % values
    ]
    if drawing.name:
        saved = {"name": drawing.name, "day": drawing.drawn_at[:10]}
        said.append(_("It was saved as “%(name)s” on %(day)s.") % saved)
    if among := (drawing.among or {}).get(translation.get_language() or settings.LANGUAGE_CODE):
        said.append(_("The comments were limited to: %(limits)s.") % {"limits": among})
    return " ".join(said)
