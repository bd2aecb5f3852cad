from downloads.management.commands import serve


class Command(serve.Command):
    """`project.cli` has chosen between the two, since each has its own settings."""

    help = "Like serve: the real site once that is set up, and until then the demo."
    needs_key = False
    demo_has_own_worker = True  # Workers that are started apart are the real site's.
