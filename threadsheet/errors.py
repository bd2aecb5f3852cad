"""What the functions raise. `Partial` holds a result, and is declared beside that."""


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
