"""The staff console. Rows are read-only, and every action calls the queue's own function."""

from downloads.admin import key, people, tasks, watches  # noqa: F401
