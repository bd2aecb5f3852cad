"""Why something that was asked for is not done: a code for programs, and a sentence for people."""

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _


class Refused(Exception):
    """`refusal` is a member of any table like `Refusal`, and `values` fill in its sentence."""

    def __init__(self, refusal: TextChoices, **values: object) -> None:
        super().__init__(str(refusal.label) % values)
        self.code: str = refusal.value


class Refusal(TextChoices):
    TOO_MANY_TASKS = (
        "too_many_tasks",
        _("You can have %(limit)s unfinished downloads. Wait for some, or cancel some."),
    )
    ALREADY_QUEUED = "already_queued", _("Another download of this video is already in the queue.")
    ALREADY_FINISHED = "already_finished", _("It has already finished.")
    ALREADY_EXPIRED = "already_expired", _("It has already expired.")
    NOT_RETRYABLE = (
        "not_retryable",
        _("It is unfinished or complete, or a retry could add nothing to it."),
    )
    OWNER_DEACTIVATED = "owner_deactivated", _("Its owner's account is deactivated.")
    NOTHING_FAILED = "nothing_failed", _("None of its videos has failed.")
    INVALID_CONDITIONS = (
        "invalid_conditions",
        _("This download's options are missing or invalid. Submit the link again."),
    )
    FILTER_ERASED = (
        "filter_erased",
        _("Its search or author was erased when it expired. Submit the link again."),
    )
    NO_STORED_COMMENTS = "no_stored_comments", _("This download has no stored comments.")
    NOT_RANKED = (
        "not_ranked",
        _("YouTube's ranking was not fetched. Submit the link again for that."),
    )
    BAD_FILE_OPTIONS = "bad_file_options", _("A file cannot be made with these options.")
    INDIVISIBLE = (
        "indivisible",
        _("This export compares its videos' comments, so a file of it must cover them all."),
    )
    PART_OF_A_BATCH = (
        "part_of_a_batch",
        _("This video is part of a batch, and is deleted with it."),
    )
    NEEDS_A_SEARCH = (
        "needs_a_search",
        _(
            "A maximum of videos, and a search's order, language and region, go with a search. "
            "Of a channel or a playlist, ask for the newest videos."
        ),
    )
    NEEDS_A_CHANNEL = (
        "needs_a_channel",
        _("Kinds of video go with a whole channel, and the newest with a channel or a playlist."),
    )
    ONLY_A_LIST = "only_a_list", _("This is only a list of videos. Get their comments first.")
    NOT_A_LIST = "not_a_list", _("This is no list of videos to choose from, or it has expired.")
    NOT_IN_THE_LIST = "not_in_the_list", _("The list has no video %(id)s.")
    NOTHING_TICKED = "nothing_ticked", _("Tick at least one video.")
    CHOICE_CHANGED = (
        "choice_changed",
        _("The choice has changed since that page was shown. Check the cost, and press again."),
    )
    STILL_FETCHING = "still_fetching", _("It has not finished, so there is nothing to refresh yet.")
    PART_OF_A_WATCH = "part_of_a_watch", _("This belongs to a watch, whose next check fetches it.")
    TOO_MANY_WATCHES = (
        "too_many_watches",
        _("You can have %(limit)s watches. Remove one, or watch several links as one."),
    )
    NOTHING_TO_CHANGE = "nothing_to_change", _("That was already so, and nothing was changed.")
    WATCH_PAUSED = "watch_paused", _("This watch is paused.")
    CHECKED_MEANWHILE = (
        "checked_meanwhile",
        _(
            "A check has changed the comments since that page was shown, so no file was made. "
            "Here they are as they stand now."
        ),
    )
    PAUSED_BY_STAFF = (
        "paused_by_staff",
        _("Staff have paused the watch of this link, and only they can resume or remove it."),
    )
    BEING_REWRITTEN = (
        "being_rewritten",
        _("This file has to be written again after an upgrade. Try again in a few minutes."),
    )
    NOT_POOLED = (
        "not_pooled",
        _(
            "These comments are from several channels. YouTube's terms allow counts across "
            "channels only to some projects, so nothing is pooled unless DERIVED_DATA is set."
        ),
    )
    NAMES_HIDDEN = "names_hidden", _("Names are pseudonyms here, so they cannot be compared.")
    NEEDS_A_PERIOD = "needs_a_period", _("This summary needs a period with a start and an end.")
    NOT_COUNTED = "not_counted", _("The counting has failed. Try it again in an hour.")
    COMMENT_GONE = "comment_gone", _("That comment is no longer in this copy.")
    TOO_MANY_MUTES = "too_many_mutes", _("You can mute %(limit)s authors and texts. Unmute some.")
    TOO_MANY_SEARCHES = "too_many_searches", _("You can save %(limit)s searches. Remove one.")
    NOT_SHAREABLE = "not_shareable", _("Only a finished export can be shared.")
    SELF_FOLLOW = "self_follow", _("You cannot follow yourself.")


class LabelRefusal(TextChoices):
    NO_SUCH_CODEBOOK = "no_such_codebook", _("You have no codebook named “%(name)s”.")
    NO_SUCH_LABEL = "no_such_label", _("You have no label named “%(name)s”.")
    AMBIGUOUS_LABEL = "ambiguous_label", _("Say which label you mean: %(names)s")
    NO_SUCH_PERSON = "no_such_person", _("There is nobody named “%(name)s” here.")
    LABEL_GONE = "label_gone", _("That label is deleted, or you have left its codebook.")
    OWNER_ONLY = "owner_only", _("Only a codebook's owner can do that.")
    LAST_MEMBER = "last_member", _("You are its only member. Delete the codebook instead.")
    RENAME_FIRST = (
        "rename_first",
        _("Everyone has a codebook of this name. Rename it before you add members."),
    )
    NAME_TAKEN = "name_taken", _("The name “%(name)s” is taken.")
    STILL_BLIND = "still_blind", _("“%(name)s” is blind until its owner opens it.")
    BLIND_EXPORT = (
        "blind_export",
        _("This export tells of labels in a blind codebook, so it cannot be shared yet."),
    )
    HAS_SEVERAL_LABELS = (
        "has_several_labels",
        _("Some comments already have several labels from one member."),
    )
    PAGE_OUTDATED = (
        "page_outdated",
        _("The comments or labels have changed since that page was shown, so nothing was done."),
    )
    BAD_NOTE = "bad_note", _("A note is a text of at most %(limit)s characters.")
    NOTHING_FILLED_IN = "nothing_filled_in", _("The file's column of labels is empty.")
    NEEDS_A_CODEBOOK = "needs_a_codebook", _("A row for each coder needs a codebook's labels too.")
    NOT_A_SAMPLE = "not_a_sample", _("Give the sample's size among the filters first.")
    TOO_MANY_CODEBOOKS = "too_many_codebooks", _("A person can be in %(limit)s codebooks.")
    TOO_MANY_LABELS = "too_many_labels", _("A codebook can have %(limit)s labels and samples.")
    TOO_MANY_CHANGES = (
        "too_many_changes",
        _("An upload can change %(limit)s labels. Split the file."),
    )
    TOO_MANY_TO_LABEL = (
        "too_many_to_label",
        _("At most %(limit)s comments can be labelled at once. Narrow the filters."),
    )
