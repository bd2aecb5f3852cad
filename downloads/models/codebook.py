"""A set of labels that some people give to comments. It belongs to no download."""

from typing import ClassVar, NamedTuple, Self

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from downloads.models.fields import ExactCharField
from downloads.refusals import LabelRefusal, Refused


class Codebook(models.Model):
    name = ExactCharField(_("Name"), max_length=60)
    takes_one = models.BooleanField(_("A comment takes only one label"), default=False)
    is_blind = models.BooleanField(
        _("Blind: members see only their own labels and notes"), default=False
    )
    # It is set until the codebook that a person starts with is renamed. Being unique, it keeps
    # two pages that are opened at once from each making one.
    first_of = models.OneToOneField(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, editable=False, related_name="+"
    )

    title = ""  # Its name among one person's codebooks. `Memberships` sets it.

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"codebook {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("codebook", args=[self.pk])

    def opened(self) -> Self:
        """Whatever compares coders asks for this first."""
        if self.is_blind:
            raise Refused(LabelRefusal.STILL_BLIND, name=self.title)
        return self

    @property
    def choices(self) -> list["Label"]:
        return [each for each in self.labels.all() if not each.drawing]

    @property
    def samples(self) -> list["Label"]:
        return [each for each in self.labels.all() if each.drawing]


class Role(models.TextChoices):
    OWNER = "owner"
    MEMBER = "member"
    FORMER = "former"


class CoderQuerySet(models.QuerySet["Coder"]):
    def current(self) -> Self:
        return self.exclude(role=Role.FORMER).exclude(user=None)


class Coder(models.Model):
    """A person in a codebook. It outlasts their account, so that agreement can tell them apart."""

    codebook = models.ForeignKey(Codebook, models.CASCADE, related_name="coders")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    role = models.CharField(max_length=6, choices=Role, default=Role.MEMBER)
    labelled_at = models.DateTimeField(null=True)  # Pages offer the codebook that was last used.

    objects: ClassVar = CoderQuerySet.as_manager()

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["codebook", "user"], name="coder_once")]

    def __str__(self) -> str:
        return f"coder {self.pk}"

    @property
    def name(self) -> str:
        if self.user:
            return self.user.username
        return gettext("(former member %(number)s)") % {"number": self.pk}

    @property
    def is_owner(self) -> bool:
        return self.role == Role.OWNER


class Colour(models.TextChoices):
    GREEN = "green", _("Green")
    YELLOW = "yellow", _("Yellow")
    BLUE = "blue", _("Blue")
    RED = "red", _("Red")
    PURPLE = "purple", _("Purple")
    ORANGE = "orange", _("Orange")
    TEAL = "teal", _("Teal")
    GREY = "grey", _("Grey")


class Drawing(NamedTuple):
    """How a sample was drawn. Only a saved one has what follows `is_partial`."""

    size: int
    seed: str
    per: str
    drawn_from: int
    drawn: int
    videos: int
    is_partial: bool  # Some of their comments had not been fetched.
    name: str = ""
    drawn_at: str = ""
    among: dict[str, str] | None = None  # Its filters in words, by language.
    searches: list[str] | None = None

    def shown(self, *, has_pseudonyms: bool) -> Self:
        """Any search may be a name, and beside the rows that it found it would undo a pseudonym."""
        withheld = [gettext("(withheld)")] if self.searches else None
        return self._replace(searches=withheld) if has_pseudonyms else self


class Label(models.Model):
    """A saved sample is a label too, which its comments were given when it was drawn."""

    codebook = models.ForeignKey(Codebook, models.CASCADE, related_name="labels")
    name = ExactCharField(_("Name"), max_length=40)
    colour = models.CharField(_("Colour"), max_length=6, choices=Colour, default=Colour.GREY)
    definition = models.TextField(_("Definition"), max_length=2000, blank=True)
    drawing = models.JSONField(null=True, editable=False)  # Of a sample. See `Drawing`.

    class Meta:
        default_permissions = ()
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["codebook", "name"], name="label_once")]

    def __str__(self) -> str:
        return f"label {self.pk}"

    @property
    def title(self) -> str:
        """Filters, commands and the API know it by this."""
        return f"{self.codebook.title}: {self.name}"

    @property
    def drawn(self) -> Drawing:
        assert self.drawing
        return Drawing(**self.drawing)._replace(name=self.name)
