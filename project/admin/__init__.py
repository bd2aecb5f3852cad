"""What all of the admin shares: its log, its lists' guards, and the libraries' pages."""

from project.admin import libraries, log  # noqa: F401
