from downloads.models.batch import Batch, BatchEntry, ListTitle
from downloads.models.change import ChangeSet
from downloads.models.control import FetchPause, QueueControl, QuotaUse, Turn
from downloads.models.excerpt import Excerpt
from downloads.models.notice import Notice, Subscription
from downloads.models.outdated_file import OutdatedFile
from downloads.models.snapshot import Block, Comment, Snapshot
from downloads.models.submission import Submission
from downloads.models.task import DownloadTask
from downloads.models.video import Video
from downloads.models.watch import Watch
from downloads.models.work import UNFINISHED, Status, Work

KINDS_OF_WORK = (Batch, DownloadTask)

__all__ = [
    "KINDS_OF_WORK",
    "UNFINISHED",
    "Batch",
    "BatchEntry",
    "Block",
    "ChangeSet",
    "Comment",
    "DownloadTask",
    "Excerpt",
    "FetchPause",
    "ListTitle",
    "Notice",
    "OutdatedFile",
    "QueueControl",
    "QuotaUse",
    "Snapshot",
    "Status",
    "Submission",
    "Subscription",
    "Turn",
    "Video",
    "Watch",
    "Work",
]
