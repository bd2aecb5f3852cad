"""What a person can ask for. Each option and filter is declared once, here or in `video_scope`.

The forms, the API, the commands, the JSON in `task_conditions` and About all follow from it.
A new filter is a field of `Filters`, and a predicate in `downloads.comments.scanning`.
"""
# ruff: noqa: RUF009 - `declare` returns a dataclass's field.

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, Self
from zoneinfo import ZoneInfo

from django import forms
from django.conf import settings
from django.db.models import TextChoices
from django.utils.translation import gettext, ngettext_lazy, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from downloads import formats, limits
from downloads.models.memberships import Memberships
from downloads.models.video_scope import VIDEO_OPTIONS
from downloads.options import Option, by_key, declare, declared_in, fields
from downloads.options.stored import InvalidConditions as InvalidConditions
from downloads.options.stored import Stored
from downloads.reasons import Reason
from downloads.refusals import Refused
from downloads.search import lines
from downloads.search.query import BadQuery, Query, unquoted
from downloads.search.terms import Term
from downloads.youtube.scope import Scope
from project import derived_data


class Order(TextChoices):
    TIME = "time", _("Newest first")
    OLDEST = "oldest", _("Oldest first")
    LIKES = "likes", _("Most liked first")
    RELEVANCE = "relevance", _("YouTube's ranking (YouTube cuts it short)")


class Layout(TextChoices):
    READING = "reading", _("For reading")
    DATA = "data", _("For programs")


class Change(TextChoices):
    NEW = "new", pgettext_lazy("comments", "New")
    EDITED = "edited", pgettext_lazy("comments", "Edited")
    REMOVED = "removed", pgettext_lazy("comments", "Removed")


class Keep(TextChoices):
    HIDE = "hide", _("Hide them")
    ONLY = "only", _("Only them")


class Per(TextChoices):
    VIDEO = "video", _("For each video")
    MONTH = "month", _("For each month")


PER_PHRASES = {Per.VIDEO.value: _("for each video"), Per.MONTH.value: _("for each month")}
USUAL_SEED = "1"
REPEAT_PHRASES = {
    Keep.HIDE.value: _("without repeated texts"),
    Keep.ONLY.value: _("repeated texts only"),
}
MUTED_PHRASES = {
    Keep.HIDE.value: _("without muted comments"),
    Keep.ONLY.value: _("muted comments only"),
}
ANY_CHANGE = "any"
CHANGE_PHRASES = {
    ANY_CHANGE: _("changes only"),
    Change.NEW.value: _("new comments only"),
    Change.EDITED.value: _("edited comments only"),
    Change.REMOVED.value: _("removed comments only"),
}
STAYS = "It stays for the download's later files. Default: the account's."


def is_allowed(format: str) -> bool:
    needs = formats.named(format).needs
    return formats.Need.DERIVED_DATA not in needs or derived_data.is_allowed()


def require_allowed(format: str) -> None:
    if not is_allowed(format):
        raise Refused(Reason.NEEDS_DERIVED_DATA)


def _author_phrase(author: str) -> str:
    if (whole_name := unquoted(author)) is None:
        return gettext("author matches %(value)s") % {"value": author}
    return gettext("author is %(value)s") % {"value": whole_name}


@dataclass(frozen=True)
class Filters(Stored):
    """Narrows stored comments down, at no cost in quota. Both ends of the period are inside it.

    The code in a file's name is a hash of the JSON, so the fields must keep their order.
    """

    author: str = declare(
        fields.TextField(label=_("Author (part of a name)")),
        "Part of a name, a whole name in quotation marks, or a channel's id.",
        _author_phrase,
    )
    start: datetime | None = declare(
        fields.MomentField(label=_("From")),
        "Only comments from this day or minute on, such as 2026-03-09 or 2026-03-09T16:30.",
        _("from %(value)s"),
    )
    until: datetime | None = declare(
        fields.MomentField(label=_("Until"), is_end=True),
        "Only comments up to the end of this day or minute.",
        _("until %(value)s"),
    )
    least_likes: int | None = declare(
        fields.NumberField(label=_("At least … likes"), least=0),
        "Only comments with at least so many likes.",
        ngettext_lazy("at least %(value)s like", "at least %(value)s likes", "value"),
    )
    top_level_only: bool = declare(
        forms.BooleanField(label=_("Top-level comments only")),
        "Leave out the replies.",
        _("top-level comments only"),
    )
    one_per_author: bool = declare(
        forms.BooleanField(label=_("One comment an author")),
        "Only each author's earliest comment among those that pass the other filters.",
        _("each author's first comment only"),
    )
    without_uploader: bool = declare(
        forms.BooleanField(label=_("Without the uploader")),
        "Leave out what the video's own channel wrote.",
        _("without the uploader"),
    )
    query: str = declare(
        fields.QueryField(_("Search the comments")),
        f'All words, "whole words", (a OR b), -word. At most {limits.QUERY_CHARACTERS} characters.',
        _("text matches %(value)s"),
        name="q",
        flags=("--search",),
    )
    unanswered: bool = declare(
        forms.BooleanField(label=_("Not answered by the uploader")),
        "Only top-level comments that the uploader neither wrote nor replied to.",
        _("threads that the uploader has not answered"),
    )
    questions: bool = declare(
        forms.BooleanField(label=_("Questions only")),
        "Only comments that ask a question.",
        _("questions only"),
    )
    changes: str = declare(
        forms.ChoiceField(choices=CHANGE_PHRASES, widget=forms.HiddenInput),
        "In a refresh or a watch, only what has changed.",
        CHANGE_PHRASES.get,
        flags=(),  # `export --changes` takes no value, and refreshes too.
    )
    changed_after: datetime | None = declare(
        fields.InstantField(),
        "With changes, only those that were found after this time.",
        _("found after %(value)s"),
        flags=(),  # Only a watch spans several refreshes.
    )
    repeats: str = declare(
        forms.ChoiceField(label=_("Repeated texts"), choices=Keep),
        "Hide the comments whose text is repeated, or keep only those.",
        REPEAT_PHRASES.get,
    )
    with_link: bool = declare(
        forms.BooleanField(label=_("With a link or a phone number")),
        "Only comments with a link, a mail address or a phone number, in the text or the name.",
        _("with a link, an address or a phone number"),
    )
    lookalikes: bool = declare(
        forms.BooleanField(label=_("Names like the uploader's")),
        "Only comments from other channels whose name is like the uploader's.",
        _("names like the uploader's"),
    )
    muted: str = declare(
        forms.ChoiceField(choices=Keep, widget=forms.HiddenInput),
        "Hide the comments that the account has muted, or keep only those.",
        MUTED_PHRASES.get,
    )
    line: str = declare(
        fields.LineField(),
        "Only the comments that a line of a summary counts. The line's link has the value.",
        lines.in_words,
        flags=(),  # Its codes belong to a page's pseudonyms.
    )
    label: str = declare(
        fields.NameField(label=_("With the label")),
        "Only comments with this label, in this saved sample, or with any label of this codebook.",
        _("with the label %(value)s"),
    )
    without_label: str = declare(
        fields.NameField(label=_("Without the label")),
        "Only comments without this label, or with no label of this codebook.",
        _("without the label %(value)s"),
    )
    labelled_by: str = declare(
        fields.NameField(label=_("Labels given by")),
        "Count only this person's labels. By itself, keep what they have labelled.",
        _("labelled by %(value)s"),
    )
    disputed: str = declare(
        fields.NameField(widget=forms.HiddenInput),
        "Only comments to which the coders of this codebook gave different labels.",
        _("disagreements in %(value)s"),
    )
    sample: int | None = declare(
        fields.NumberField(
            label=_("A sample of … comments"), least=1, most=limits.LABELLED_AT_ONCE
        ),
        "Of what passes the other filters, the N with the smallest SHA-256 of SEED:comment_id.",
        _("a sample of %(value)s"),
    )
    sample_per: str = declare(
        forms.ChoiceField(label=_("Draw so many"), choices=Per),
        "Draw so many for each video, or for each month in UTC.",
        PER_PHRASES.get,
    )
    seed: str = declare(
        fields.SeedField(label=_("Seed")),
        f"Any text. The same seed gives the same sample. Default: {USUAL_SEED}.",
        _("seed %(value)s"),
    )
    # A file's filters by label go by these. See `downloads.comments.labelled`.
    kept_answers: str = ""
    # What `muted` goes by: the keys of authors and texts, as they were.
    mutes: tuple[int, ...] = ()
    # Set if the filters were typed on a page with pseudonyms. They are then applied to the
    # pseudonyms, since a search of the real names would tell whom those stand for.
    pseudonyms_of: int | None = None
    erased: bool = False  # It had a search or an author, until its download expired.

    def __bool__(self) -> bool:
        return self != Filters()

    def without_changes(self) -> Self:
        return replace(self, changes="", changed_after=None)

    def takes(self, change: Change) -> bool:
        return self.changes in ("", ANY_CHANGE, change)

    @property
    def reads_names(self) -> bool:
        return self.with_link or self.lookalikes or any(getattr(self, key) for key in TYPED_FILTERS)

    @property
    def compares_comments(self) -> bool:
        """Whether a comment passes or not depends on the others, under any video."""
        return self.one_per_author or bool(self.repeats or self.sample)

    @property
    def reads_labels(self) -> bool:
        named = (self.label, self.without_label, self.labelled_by, self.disputed)
        return any(named) or bool(lines.labels_in(self.line))

    @property
    def reads_present_labels(self) -> bool:
        return not self.kept_answers and self.reads_labels

    def as_typed(self) -> Self:
        """Leave out the mutes and the labels that they went by at the time."""
        return replace(self, mutes=(), kept_answers="")

    @property
    def wanted_terms(self) -> list[Term]:
        searches = (each.value for each in lines.parse(self.line) if each.by == lines.By.SEARCH)
        return [term for query in (self.text_query, *searches) for term in query.wanted]

    def unmuted(self) -> Self:
        return replace(self, muted="", mutes=()) if self.muted == Keep.HIDE else self

    @property
    def text_query(self) -> Query:
        return Query.parse(self.query)

    @classmethod
    def from_json(cls, data: object) -> Self:
        filters = super().from_json(data)
        try:
            Query.parse(filters.query)
            lines.parse(filters.line)
        except (BadQuery, ValueError) as error:
            raise InvalidConditions(f"query cannot be {filters.query or filters.line!r}") from error
        return filters


@dataclass(frozen=True)
class Conditions(Stored):
    order: str = declare(
        forms.ChoiceField(label=_("Order of threads"), choices=Order),
        "The order of threads. YouTube cuts relevance short.",
        default=Order.TIME.value,
    )
    format: str = declare(
        forms.ChoiceField(label=_("Format"), choices=formats.choices),
        "The file's format.",
        default=formats.DEFAULT,
    )
    time_zone: str = "UTC"
    newest: int | None = declare(
        fields.NumberField(label=_("Only the newest … threads"), least=1),
        "Only the newest so many threads.",
        ngettext_lazy(
            "only the newest %(value)s thread", "only the newest %(value)s threads", "value"
        ),
    )
    since: datetime | None = declare(
        fields.SinceField(label=_("Only threads since")),
        "Only threads since this day or minute, such as 2026-03-09 or 2026-03-09T16:30.",
        _("only threads since %(value)s"),
    )
    replies: bool = declare(
        fields.NegatedField(label=_("No replies")),
        "Fetch only top-level comments.",
        _("no replies"),
        name="no_replies",
    )
    filters: Filters = field(default_factory=Filters)
    # The filters of the shared exports that it was made from. They apply first, and always.
    fixed_filters: tuple[Filters, ...] = ()
    layout: str = declare(
        forms.ChoiceField(label=_("Layout"), choices=Layout),
        "The layout of a workbook.",
        _("for reading"),
        default=Layout.DATA.value,
    )
    summaries: bool = declare(
        forms.BooleanField(label=_("Add the summaries as sheets (for reading)")),
        "In the reading layout, add a sheet for each summary.",
        _("with summaries"),
    )
    video_columns: bool = declare(
        forms.BooleanField(label=_("Add each video's title and channel as columns")),
        "Add the video's title, and its channel's id and name, to each row.",
        _("with the videos' titles"),
    )
    label_columns: tuple[int, ...] = ()  # The keys of codebooks.
    # A file that is asked for again is another file if any label has changed.
    labels_state: str = ""
    per_coder: bool = declare(
        forms.BooleanField(label=_("One row for each comment and coder")),
        "With label columns, one row for each comment and coder.",
        _("a row for each coder"),
    )
    language: str = "en"
    pseudonyms_of: int | None = None  # The person whose key makes them, who alone can undo this.
    # These two are set if the submission itself named them. See `localized`.
    named_time_zone: str = declare(
        fields.ZoneField(),
        f"The zone of the file's times, such as Asia/Shanghai. {STAYS}",
        name="time_zone",
        compare=False,
    )
    named_language: str = declare(
        forms.ChoiceField(choices=settings.LANGUAGES),
        f"The language of the reading layout, a web page or a research package. {STAYS}",
        name="language",
        compare=False,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.language not in dict(settings.LANGUAGES):
            raise InvalidConditions(f"unknown language {self.language!r}")
        if not fields.is_zone(self.time_zone):
            raise InvalidConditions(f"unknown time zone {self.time_zone!r}")
        if self.newest is not None and not 0 < self.newest <= fields.LARGEST_NUMBER:
            raise InvalidConditions(f"newest cannot be {self.newest}")
        if self.scope.relevance and self.scope.has_cutoff:
            raise InvalidConditions("the order relevance cannot be limited by number or date")
        # What makes no difference to the file is not kept, so that the same file compares equal.
        if not self.file_format.has_layouts:
            object.__setattr__(self, "layout", Conditions.layout)
        if self.layout != Layout.READING:
            object.__setattr__(self, "summaries", False)
        if self.layout == Layout.READING or not self.file_format.is_table:
            object.__setattr__(self, "video_columns", False)
        if not self.label_columns:
            object.__setattr__(self, "per_coder", False)
        if not self.is_translated:
            object.__setattr__(self, "language", Conditions.language)

    @property
    def scope(self) -> Scope:
        return Scope(self.order == Order.RELEVANCE, self.newest, self.since, self.replies)

    @property
    def file_format(self) -> formats.Format:
        return formats.named(self.format)

    @property
    def is_translated(self) -> bool:
        """Whether people read its file. What programs read is always in English."""
        return self.layout == Layout.READING or formats.Need.LANGUAGE in self.file_format.needs

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    @property
    def all_filters(self) -> tuple[Filters, ...]:
        return tuple(filter(None, (*self.fixed_filters, self.filters)))

    @property
    def is_indivisible(self) -> bool:
        """Whether its fixed filters would pass other comments if some videos were left out."""
        return any(each.compares_comments for each in self.fixed_filters)

    @property
    def asks_for_changes(self) -> bool:
        return any(each.changes for each in self.all_filters)

    def without_changes(self) -> Self:
        fixed = filter(None, map(Filters.without_changes, self.fixed_filters))
        return replace(self, filters=self.filters.without_changes(), fixed_filters=tuple(fixed))

    def unmuted(self) -> Self:
        fixed = filter(None, map(Filters.unmuted, self.fixed_filters))
        return replace(self, filters=self.filters.unmuted(), fixed_filters=tuple(fixed))

    def with_typed_filters(self, filters: Filters) -> Self:
        """Replace its filters with those that someone typed while looking at its comments."""
        names = self.pseudonyms_of if filters.reads_names else None
        return replace(self, filters=replace(filters, pseudonyms_of=names))

    def has_others_pseudonyms(self, user_id: int | None) -> bool:
        return self.pseudonyms_of not in (None, user_id)

    def with_options(self, cleaned: Mapping[str, Any], user_id: int) -> Self:
        """Apply a form's values. What was not given stays, except for the layout and the labels."""
        given: dict[str, Any] = {"layout": Conditions.layout} | by_key(STORED_OPTIONS, cleaned)
        memberships = Memberships(user_id)
        codebooks = {memberships.codebook(each).pk for each in cleaned.get("label_columns") or ()}
        given["label_columns"] = tuple(sorted(codebooks))
        given["labels_state"] = memberships.state() if codebooks else ""
        if cleaned.get("pseudonyms") is not None and not self.has_others_pseudonyms(user_id):
            given["pseudonyms_of"] = user_id if cleaned["pseudonyms"] else None
        chosen = replace(self, **given)
        require_allowed(chosen.format)
        return chosen

    def localized(self, time_zone: str, language: str | None) -> Self:
        """Take the person's zone and language for a new file, unless the download names its own."""
        return replace(
            self,
            time_zone=self.named_time_zone or time_zone or self.time_zone,
            language=self.named_language or language or self.language,
        )

    def with_filters_fixed(self) -> Self:
        return replace(self, filters=Filters(), fixed_filters=self.all_filters)

    def to_json(self) -> dict[str, Any]:
        return {"order": str(self.order), "format": self.format} | super().to_json()

    @classmethod
    def from_json(cls, data: object) -> Self:
        if not (isinstance(data, dict) and data.get("order") and data.get("format")):
            raise InvalidConditions("the order or the format is missing")
        return super().from_json(data)


# These options are not fields of the conditions. `with_options` or the download takes them.
OTHER_OPTIONS = [
    Option(
        forms.NullBooleanField(
            label=_("Replace names with pseudonyms"), widget=fields.ExplicitCheckbox
        ),
        "Replace commenters' names and ids.",
        _("pseudonyms"),
        name="pseudonyms",
    ),
    Option(
        fields.NamesField(label=_("Add the labels and notes of")),
        "Add columns for this codebook's labels and notes.",
        _("with labels"),
        name="label_columns",
    ),
    Option(
        fields.TextField(label=_("Words to search YouTube for")),
        "The videos that YouTube's search gives. a|b means either word, and -a without it.",
        name="find",
    ),
    Option(
        forms.BooleanField(label=_("List the videos first, and let me choose")),
        "Only list the videos, to choose from before any comment is fetched.",
        name="choose",
        flags=(),  # The command `videos` does that.
    ),
    Option(
        forms.BooleanField(),
        "Refresh: fetch now, even if there is a recent copy, and say what has changed.",
        name="fresh",
        flags=("--refresh", "--fresh"),
    ),
    Option(
        forms.BooleanField(),
        "Refresh for less quota: carry over the replies of threads that look unchanged.",
        name="quick",
    ),
]
STORED_OPTIONS = declared_in(Conditions)
OPTIONS = {each.name: each for each in STORED_OPTIONS + VIDEO_OPTIONS + OTHER_OPTIONS}
SCOPE_OPTIONS = [OPTIONS[name] for name in ("newest", "since", "no_replies")]
COLUMN_OPTIONS = [OPTIONS[name] for name in ("video_columns", "label_columns", "per_coder")]
FILE_OPTIONS = [
    OPTIONS[name]
    for name in ("format", "layout", "summaries", "pseudonyms", "language", "time_zone")
] + COLUMN_OPTIONS
FILTERS = declared_in(Filters)
TYPED_FILTERS = [each.key for each in FILTERS if each.is_free_text]


def with_typed_text_erased(stored: Any) -> Any:
    """Take and return the JSON of conditions, since invalid ones must lose their text too."""
    if isinstance(stored, list):
        return list(map(with_typed_text_erased, stored))
    if not isinstance(stored, dict):
        return stored
    kept = {name: each for name, each in stored.items() if name not in TYPED_FILTERS}
    mark = {"erased": True} if any(map(stored.get, TYPED_FILTERS)) else {}
    return {name: with_typed_text_erased(each) for name, each in kept.items()} | mark
