"""Scheduled work that removes what is too old or that nothing needs. Safe to repeat."""
