"""Mails about downloads and watches. An event only adds a row, and a job does the sending."""

from downloads.notices.events import digest_of, post_digest

__all__ = ["digest_of", "post_digest"]
