from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.core.management import CommandParser

from downloads.comments.selection import Selection
from downloads.exports import samples
from downloads.labels import agreement, codebooks, filled_in, importing, marking
from downloads.labels.forms import CodebookForm, LabelForm
from downloads.models import Memberships
from downloads.refusals import LabelRefusal, Refused
from downloads.terminal import arguments, bad_input, export_arguments
from downloads.terminal.selecting import SelectingCommand
from project.server import first_run


class Command(SelectingCommand):
    help = (
        "Work with an account's codebooks and labels. What takes links fetches and exits as "
        "`export` does, and has its filters."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        verbs = parser.add_subparsers(dest="action", required=True)

        def verb(name: str, help: str, *names: str, takes_links: bool = True) -> Any:
            own = verbs.add_parser(name, help=help, allow_abbrev=False)
            for each in names:
                own.add_argument(f"named_{each}", metavar=each.upper())
            if takes_links:
                export_arguments.add_comments(own)
            else:
                own.add_argument("--user", metavar="NAME", help="the account")
                own.add_argument("--demo", action="store_true", help="use the demo's data")
            return own.add_argument

        verb("list", "show the codebooks, with their labels and samples", takes_links=False)
        add = verb("new", "make a codebook", "codebook", takes_links=False)
        add("names", nargs="+", metavar="LABEL")
        add("--takes-one", action="store_true", help="a comment takes only one label")
        verb("give", "label all that pass the filters", "label")
        add = verb("undo", "take back what one `give` gave", takes_links=False)
        add("code", type=int, metavar="CODE", help="as `give` printed it")
        verb("sample", "save the sample that the filters draw", "codebook", "name")
        add = verb("import", "show what a filled-in export would change", "codebook", "file")
        add("--save", action="store_true", help="change it")
        add("--copied", action="store_true", help="also give what colleagues have given already")
        verb("agreement", "show how far the coders agree", "codebook")

    def handle(self, *args: Any, action: str, **options: Any) -> None:
        first_run.prepare_database()
        user = arguments.owner(options["user"])
        getattr(self, f"_{action}")(user, Memberships(user.pk), options)

    @contextmanager
    def _selection(self, options: dict[str, Any]) -> Iterator[Selection]:
        """The download's own file is not what was asked for, so it is in the quickest format."""
        request = export_arguments.read_request(options | {"format": "jsonl", "output": "-"})
        fetched = self.fetch(request, options)
        yield fetched.selection
        self.end(fetched)

    def _list(self, user: User, memberships: Memberships, options: dict[str, Any]) -> None:
        for label, comments in memberships.holders(memberships.labels.values()).items():
            what = samples.in_words(label.drawn) if label.drawing else label.definition
            self.stdout.write(f"{label.title}\t{len(comments)}\t{' '.join(what.split())}")

    def _new(self, user: User, memberships: Memberships, options: dict[str, Any]) -> None:
        settings = _cleaned(CodebookForm(options | {"name": options["named_codebook"]}))
        labels = [_cleaned(LabelForm({"name": each})) for each in options["names"]]
        self.stdout.write(f"Made {codebooks.create_with(user, labels, [], **settings).name}.")

    def _give(self, user: User, memberships: Memberships, options: dict[str, Any]) -> None:
        label = memberships.label(options["named_label"])
        with self._selection(options) as selection:
            bulk = marking.give_to_all(user.pk, label, selection)
            self.stdout.write(
                f"Comments labelled: {bulk.comments:,}. To undo it: labels undo {bulk.code}"
            )

    def _undo(self, user: User, memberships: Memberships, options: dict[str, Any]) -> None:
        self.stdout.write(f"Labels taken off: {marking.undo(user.pk, abs(options['code'])):,}")

    def _sample(self, user: User, memberships: Memberships, options: dict[str, Any]) -> None:
        codebook = memberships.codebook(options["named_codebook"])
        name = _cleaned(LabelForm({"name": options["named_name"]}))["name"]
        if not options["sample"]:
            raise Refused(LabelRefusal.NOT_A_SAMPLE)
        with self._selection(options) as selection:
            self.stdout.write(
                samples.in_words(samples.save(user.pk, codebook, name, selection).drawn)
            )

    def _import(self, user: User, memberships: Memberships, options: dict[str, Any]) -> None:
        codebook = memberships.codebook(options["named_codebook"])
        try:
            with Path(options["named_file"]).open("rb") as file:
                rows = filled_in.read(file, codebook.title)
        except OSError as error:
            raise bad_input(f"Cannot read {options['named_file']}: {error.strerror}.") from error
        with self._selection(options) as selection:
            plan = importing.Plan.of(rows, codebook, selection, memberships)
            self.say(*(f"Row {row.number}: {why.label} [{why}]" for row, why in plan.unused))
            self.stdout.write(
                "Labels to give: {given:,}. To take off: {taken:,}. "
                "Given by colleagues already, and copied only with --copied: {copied:,}.".format(
                    **plan.totals
                )
            )
            if options["save"]:
                importing.apply(plan.steps(), memberships, with_copied=options["copied"])
            self.stdout.write("Saved." if options["save"] else "Nothing is saved without --save.")

    def _agreement(self, user: User, memberships: Memberships, options: dict[str, Any]) -> None:
        codebook = memberships.codebook(options["named_codebook"]).opened()
        with self._selection(options) as selection:
            if not (found := agreement.measure(selection, codebook, memberships)):
                self.say("None of these comments has two coders.")
                return
            self.say(
                f"With two coders or more: {found.comments:,}. "
                f"Disagreements: {found.disputed:,}. Settled: {found.settled:,}."
            )
            self.stdout.write("label\tpercent\talpha")
            by_name = ((label.name, each) for label, each in found.by_label.items())
            for name, (percent, alpha) in [("(all)", found.overall), *by_name]:
                self.stdout.write(
                    f"{name}\t{percent:.1f}\t{'' if alpha is None else f'{alpha:.3f}'}"
                )


def _cleaned(form: forms.BaseForm) -> dict[str, Any]:
    for field, [error, *_] in form.errors.items():
        raise bad_input(f"{str(form.data[field])[:100]}: {error}")
    return form.cleaned_data
