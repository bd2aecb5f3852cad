"""YouTube's comments in Python: `threadsheet.comments("@handle").to_pandas()`.

It runs the command in another process, or talks to a team's site. So it loads no Django, and
imports nothing else of the project. Libraries are imported where they are needed.
"""

from threadsheet.client import Client
from threadsheet.errors import Error, Failed, Refused
from threadsheet.local import comments, summary, videos
from threadsheet.results import Notice, Partial, Result

__all__ = [
    "Client",
    "Error",
    "Failed",
    "Notice",
    "Partial",
    "Refused",
    "Result",
    "comments",
    "summary",
    "videos",
]
