import logging

from django.core.files.storage import Storage

logger = logging.getLogger(__name__)


def discard(storage: Storage, name: str) -> bool:
    """Windows refuses while a download or a backup has the file open. Clean-up tries again."""
    try:
        storage.delete(name)
    except PermissionError as error:
        logger.warning("Left %s for the next clean-up: %s", name, error.strerror)
        return False
    return True
