"""Every write. Each is safe to repeat."""

from social.services.relations import SelfFollow, follow, like, unfollow, unlike
from social.services.shares import NotShareable, share, unshare

__all__ = ["NotShareable", "SelfFollow", "follow", "like", "share", "unfollow", "unlike", "unshare"]
