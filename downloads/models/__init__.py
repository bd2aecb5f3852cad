from downloads.models.batch import Batch, BatchEntry, ListTitle
from downloads.models.control import FetchPause, QueueControl, QuotaUse, Turn
from downloads.models.excerpt import Excerpt
from downloads.models.snapshot import Block, Comment, Snapshot
from downloads.models.task import DownloadTask
from downloads.models.video import Video
from downloads.models.work import UNFINISHED, Status, Work

KINDS_OF_WORK = (Batch, DownloadTask)

__all__ = [
    "KINDS_OF_WORK",
    "UNFINISHED",
    "Batch",
    "BatchEntry",
    "Block",
    "Comment",
    "DownloadTask",
    "Excerpt",
    "FetchPause",
    "ListTitle",
    "QueueControl",
    "QuotaUse",
    "Snapshot",
    "Status",
    "Turn",
    "Video",
    "Work",
]
