"""What a person may be called, in any script, and which names are too alike to tell apart."""

import re
import unicodedata

from django.contrib.auth.models import User
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.core.exceptions import ValidationError
from django.db.models import Q
from django.utils.translation import gettext as _

# They have no shape of their own, but Persian, Sinhala and others cannot be spelled without them.
JOINERS = "\u200c\u200d"
VIRAMA = 9  # The combining class of the marks that bind consonants in the scripts of South Asia.

# Letters and marks that add nothing to see: fillers, variation selectors, and a dot on a dot.
INVISIBLE = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\ufe00-\ufe0f\U00016fe4\U000e0100-\U000e01ef]"
    "|[ij\u0131\u0237]\u0307"
)
# Over the letters that `_kind` gives. Burmese puts up to six marks on a letter.
SPELLING = re.compile(
    r"""(?>
        s
      | a m{0,6} j (?=a)
      | [al] (?: m | jv | vj? ){0,6}
    )+""",
    re.VERBOSE,
)


def allow_every_script() -> None:
    """Django's rule refuses combining marks. Every form and command asks this one field."""
    validators = User._meta.get_field("username").validators
    validators[:] = [
        validate if isinstance(each, UnicodeUsernameValidator) else each for each in validators
    ]


def as_stored(name: str) -> str:
    """A name is not always stored as typed: Thai's ำ, for one, becomes two characters."""
    return str(User.normalize_username(name))


def validate(name: str) -> None:
    name = as_stored(name)
    is_spelled = SPELLING.fullmatch("".join(map(_kind, name)))
    if not is_spelled or INVISIBLE.search(name) or _has_stray_mark(name):
        raise ValidationError(
            _("Use letters of any language, digits and @ . + - _, with no spaces or hidden marks."),
            code="invalid",
        )


def require_free(name: str, *, owner: int | None = None) -> None:
    """Refuse a name that a reader, or the database's collation, would take for someone else's."""
    alike = Q(username=name) | _reads_as(name)
    taken = User.objects.filter(alike).exclude(pk=owner or 0).values_list("username", flat=True)
    if any(other.casefold() == name.casefold() for other in taken):
        raise User().unique_error_message(User, ["username"])
    if taken:
        raise ValidationError(
            _("This site cannot tell that name from one that is taken. Add a letter or a digit."),
            code="alike",
        )


def find(name: str) -> User | None:
    """Return the one person whom a reader would take the name for, whether active or not."""
    name = as_stored(name)
    alike = list(User.objects.filter(_reads_as(name)))
    # Accounts from before `require_free` may differ only in case.
    found = [each for each in alike if each.username == name] or alike
    return found[0] if len(found) == 1 else None


def _reads_as(name: str) -> Q:
    return Q(username__iregex=f"^{pattern(name)}$")


def pattern(text: str) -> str:
    """Return a regular expression that finds the text in a name, whatever joiners either has."""
    visible = [char for char in text if char not in JOINERS] or text
    return "".join(f"{re.escape(char)}[{JOINERS}]?" for char in visible)


def _kind(char: str) -> str:
    """Classify as a joiner, virama, other mark, Arabic letter, other letter, or digit or sign."""
    if char in JOINERS:
        return "j"
    if _is_mark(char):
        return "v" if unicodedata.combining(char) == VIRAMA else "m"
    if char.isalpha():
        return "a" if _script(char) == "ARABIC" else "l"
    return "s" if char.isalnum() or char in "@.+-_" else "?"


def _has_stray_mark(name: str) -> bool:
    """A mark that is doubled, or lies on a letter of another script, may not show."""
    letter = previous = ""
    for char in name:
        if char.isalpha():
            letter = char
        elif _is_mark(char) and (
            char == previous or _script(char) not in ("COMBINING", _script(letter))
        ):
            return True
        previous = char
    return False


def _is_mark(char: str) -> bool:
    return unicodedata.category(char) in ("Mn", "Mc")


def _script(char: str) -> str:
    """Python has no table of scripts, but a character's name begins with its script's."""
    return unicodedata.name(char, "").partition(" ")[0]
