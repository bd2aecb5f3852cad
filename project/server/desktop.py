"""Opens the site in the browser of the person who started it."""

import os
import sys
import threading
import webbrowser


def open_in_browser(url: str) -> None:
    if has_someone_at_a_screen():
        # Some browsers return only once they are closed.
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()


def has_someone_at_a_screen() -> bool:
    """Without a screen, Python would start a text browser in the terminal."""
    has_screen = sys.platform in ("win32", "darwin") or bool(
        os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    )
    is_typed = bool(sys.stdout and sys.stdout.isatty())
    return has_screen and is_typed and "SSH_CONNECTION" not in os.environ
