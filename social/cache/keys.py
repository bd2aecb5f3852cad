"""Every key. Each holds a random token, and the value that it vouches for lies beside it."""

# Its token is part of every stamp, so deleting this one key invalidates all values.
EVERYTHING = "social:everything"


def follow(follower_id: int, target_id: int) -> str:
    return f"social:follow:{follower_id}:{target_id}"


def like(user_id: int, video_id: int) -> str:
    return f"social:like:{user_id}:{video_id}"


def person(user_id: int) -> str:
    return f"social:person:{user_id}"


def video(video_id: int) -> str:
    return f"social:video:{video_id}"


def value_of(key: str) -> str:
    return f"{key}:value"
