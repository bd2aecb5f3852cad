"""The cache of follows, likes and counts. docs/internals/cache.md explains the scheme."""

from social.cache.invalidation import delete_at_commit, invalidate
from social.cache.store import read_through

__all__ = ["delete_at_commit", "invalidate", "read_through"]
