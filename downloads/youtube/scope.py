from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class Scope:
    """Which of a video's comments a fetch takes. The default is all of them."""

    relevance: bool = False
    newest: int | None = None
    since: datetime | None = None
    replies: bool = True

    @property
    def has_cutoff(self) -> bool:
        return self.newest is not None or self.since is not None

    def widened(self, other: "Scope") -> "Scope":
        """The least scope that holds both. YouTube's ranking is a part of the whole."""
        newest = self.newest and other.newest and max(self.newest, other.newest)
        since = self.since and other.since and min(self.since, other.since)
        relevance = self.relevance and other.relevance
        return Scope(relevance, newest, since, self.replies or other.replies)

    def covers(self, other: "Scope") -> bool:
        """Whether a finished fetch of this scope holds all that the other asks for."""
        return (
            self.relevance == other.relevance
            and (self.replies or not other.replies)
            and (self.newest is None or (other.newest is not None and other.newest <= self.newest))
            and (self.since is None or (other.since is not None and other.since >= self.since))
        )
