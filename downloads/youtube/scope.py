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

    def covers(self, other: "Scope") -> bool:
        """Tell whether a finished fetch of this scope holds all that the other asks for."""
        return (
            self.relevance == other.relevance
            and (self.replies or not other.replies)
            and (self.newest is None or (other.newest is not None and other.newest <= self.newest))
            and (self.since is None or (other.since is not None and other.since >= self.since))
        )
