"""Saves a sample with the record of how it was drawn, and puts that record into words."""

from dataclasses import replace

from django.conf import settings
from django.utils import translation
from django.utils.translation import gettext as _

from downloads import clock
from downloads.comments import labelled
from downloads.comments.selection import Selection
from downloads.exports import descriptions
from downloads.labels import codebooks, marking
from downloads.models import Codebook, Label
from downloads.models.codebook import Drawing
from downloads.models.conditions import PER_PHRASES, Conditions, Filters
from downloads.refusals import LabelRefusal, Refused


def can_be_saved(selection: Selection) -> bool:
    """It must be a whole sample, and not a part that something later has left of one."""
    last = (selection.conditions.all_filters or [Filters()])[-1]
    return bool(last.sample) and 0 < len(selection.matches) == selection.drawings[-1].drawn


def save(user_id: int, codebook: Codebook, name: str, selection: Selection) -> Label:
    """All members see a sample, so it cannot be one of what someone has labelled blind."""
    if not can_be_saved(selection):
        raise Refused(LabelRefusal.NOT_A_SAMPLE)
    conditions = selection.conditions
    if blind := labelled.blind_codebooks(labelled.for_a_file(conditions, user_id)).first():
        raise Refused(LabelRefusal.STILL_BLIND, name=blind.name)
    drawing = selection.drawings[-1]._replace(
        name=name,
        drawn_at=clock.now().isoformat(timespec="seconds"),
        among=_among(conditions),
        searches=[each.query for each in descriptions.stated_filters(conditions) if each.query],
    )
    return codebooks.save_sample(user_id, codebook, drawing, marking.all_of(selection))


def _among(conditions: Conditions) -> dict[str, str]:
    """A codebook never expires. Like a saved search it keeps a query, but no author or line."""
    *earlier, last = (replace(each, query="") for each in conditions.all_filters)
    stages = [*earlier, replace(last, sample=None, sample_per="", seed="")]
    said = {}
    for language, _name in settings.LANGUAGES:
        with translation.override(language):
            kept = map(descriptions.without_typed_text, stages)
            limited = replace(conditions, filters=Filters(), fixed_filters=tuple(kept))
            said[language] = "; ".join(descriptions.limits(limited))
    return said


def in_words(drawing: Drawing) -> str:
    values = {
        "drawn": f"{drawing.drawn:,}",
        "population": f"{drawing.drawn_from:,}",
        "size": " ".join([f"{drawing.size:,}", str(PER_PHRASES.get(drawing.per, ""))]).strip(),
        "seed": drawing.seed,
        "videos": f"{drawing.videos:,}",
    }
    said = [
        _(
            "%(drawn)s of %(population)s comments were drawn: those with the smallest SHA-256 of "
            "“%(seed)s:comment_id” (size: %(size)s; videos: %(videos)s)."
        )
        % values
    ]
    if drawing.is_partial:
        said.append(_("Not all of their comments had been fetched."))
    if drawing.name:
        saved = {"name": drawing.name, "day": drawing.drawn_at[:10]}
        said.append(_("It was saved as “%(name)s” on %(day)s.") % saved)
    limits = [_("text matches %(value)s") % {"value": each} for each in drawing.searches or ()]
    limits += filter(
        None, [(drawing.among or {}).get(translation.get_language() or settings.LANGUAGE_CODE)]
    )
    if limits:
        said.append(_("The comments were limited to: %(limits)s.") % {"limits": "; ".join(limits)})
    return " ".join(said)
