from downloads.models.change import ChangeSet
from downloads.models.codebook import Codebook, Coder, Label
from downloads.models.control import FetchPause, QueueControl, QuotaUse, Turn
from downloads.models.excerpt import Excerpt
from downloads.models.mark import KeptAnswers, Mark, Note
from downloads.models.memberships import Memberships
from downloads.models.notice import Notice, Subscription
from downloads.models.outdated_file import OutdatedFile
from downloads.models.personal import Mute, SavedSearch
from downloads.models.snapshot import Block, Comment, Replacement, Snapshot
from downloads.models.source import ListTitle
from downloads.models.submission import Submission
from downloads.models.tally import Tally
from downloads.models.task import UNFINISHED, DownloadTask, Purpose, Sender, Status
from downloads.models.video import Description, Video
from downloads.models.watch import Watch, WatchedVideo
