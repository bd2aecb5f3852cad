from django.conf import settings

from project import jobs

# Writing a large file is not cut into slices, so the job gets time beyond its slice.
WRITING_SECONDS = 3600


def wake() -> None:
    """Tell a worker to look for work. The task table is the truth: a repeat or loss is harmless."""
    timeout = int(settings.QUEUE_SLICE_SECONDS) + WRITING_SECONDS
    jobs.enqueue("downloads.queue.jobs.look_for_work", timeout=timeout)
