"""The moments at which the apps add work of their own to the project's commands."""

from django.dispatch import Signal

# Every migration is applied. It is sent by `migrate`, and again whenever a command starts, so that
# a receiver that was interrupted finishes its work before anything reads the database.
database_migrated = Signal()

# The demo has its first account, and its workers have not started. Receivers add made-up data.
demo_starting = Signal()
