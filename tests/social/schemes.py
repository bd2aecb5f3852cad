"""The cache with parts taken out, to show what each part is for."""

from social.cache import invalidation, keys, store


def ours(patch):
    """Nothing is taken out."""


def double_delete(patch):
    """No tokens: the value lies under the very key that gets deleted."""
    patch(keys, "value_of", lambda key: key)
    patch(store, "_stamp", lambda key, found: ["always good"])


def single_delete(patch):
    double_delete(patch)
    patch(invalidation, "_enqueue", lambda job, argument: None)
