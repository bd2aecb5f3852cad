"""What the functions raise."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from threadsheet.results import Result


class Error(Exception):
    """`code` is one of those that the command and the API give."""

    def __init__(self, message: str, code: str) -> None:
        super().__init__(message, code)
        self.message, self.code = message, code

    def __str__(self) -> str:
        return f"{self.message} [{self.code}]"


class Refused(Error):
    """The links, the options, the settings, the key or the token must be changed."""


class Failed(Error):
    """The download failed, or cannot go on for now. What was fetched is kept."""


class Partial(Error):
    """Something is missing. `result` has the rest, which `allow_partial=True` would return."""

    result: "Result"
