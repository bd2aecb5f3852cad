"""What `export` and `videos` share: waiting for a download, and saying how it ended."""

import time

from downloads.models import DownloadTask
from downloads.queue import Pause
from downloads.terminal import QueueCommand, reports
from downloads.terminal.bar import progress_bar
from downloads.terminal.output import Output, StandardOutput
from downloads.terminal.waiting import require_running, work_on


class DownloadCommand(QueueCommand):
    def finish(self, download: DownloadTask, *, wait_for_quota: bool = False) -> Pause | None:
        """Return once it has finished, or with the lack of quota that stopped it."""
        announced = None
        with progress_bar(download):
            while pause := work_on(download):
                if not pause.is_for_quota:
                    raise reports.stopped(pause)
                if not wait_for_quota:
                    return pause
                if pause != announced:
                    self.say(f"{pause.for_staff} Waiting.")
                    announced = pause
                time.sleep(1)
                require_running()
        return None

    def conclude(self, output: Output, text: str) -> None:
        if isinstance(output, StandardOutput):
            self.say(text)
        else:
            self.stdout.write(text)
