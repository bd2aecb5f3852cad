from typing import Any

from django.core.management import CommandParser

from downloads.clock import with_zone
from downloads.terminal import QueueCommand, arguments, bad_input
from project.accounts import tokens
from project.models import Token
from project.server import first_run

LONGEST_LABEL = Token._meta.get_field("label").max_length


class Command(QueueCommand):
    help = "Make, list or revoke tokens for the API."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        create = actions.add_parser("create", help="make a token, and print it last")
        create.add_argument("name", metavar="NAME", help="the account that it acts for")
        create.add_argument("--label", default="command line", help="what it is for")
        actions.add_parser("list", help="show everyone's tokens")
        revoke = actions.add_parser("revoke", help="end a token")
        revoke.add_argument("number", type=int, metavar="N", help="as `token list` shows it")

    def handle(self, *args: Any, action: str, **options: Any) -> None:
        first_run.prepare_database()
        getattr(self, f"_{action}")(options)

    def _create(self, options: dict[str, Any]) -> None:
        user, label = arguments.owner(options["name"]), " ".join(options["label"].split())
        if not user.is_active:
            raise bad_input(f"The account {user.username!r} cannot sign in, so it has no tokens.")
        if not (label.isprintable() and 0 < len(label) <= (LONGEST_LABEL or 0)):
            raise bad_input(f"--label needs a text of at most {LONGEST_LABEL} characters.")
        if not tokens.has_room(user):
            raise bad_input(f"An account can have {tokens.MOST_PER_PERSON} tokens. Revoke one.")
        self.say(f"A token for {user.username}. It is not shown again.")
        self.stdout.write(tokens.create(user, label))

    def _list(self, options: dict[str, Any]) -> None:
        for token in Token.objects.select_related("user").order_by("pk"):
            used = with_zone(token.used_at) if token.used_at else "never used"
            self.stdout.write(f"{token.pk}\t{token.user.username}\t{used}\t{token.label}")

    def _revoke(self, options: dict[str, Any]) -> None:
        if not Token.objects.filter(pk=options["number"]).delete()[0]:
            raise bad_input(f"There is no token {options['number']}. See `token list`.")
        self.stdout.write(f"Revoked token {options['number']}.")
