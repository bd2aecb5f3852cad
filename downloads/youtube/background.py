"""Requests on daemon threads, so that a stalled one holds up neither a cancel nor an exit."""

import threading
from collections.abc import Callable, Collection
from concurrent.futures import Future, wait
from typing import TypeVar

CHECK_SECONDS = 0.1

T = TypeVar("T")


def in_background(function: Callable[..., T], *arguments: object) -> Future[T]:
    future: Future[T] = Future()

    def resolve() -> None:
        try:
            future.set_result(function(*arguments))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=resolve, daemon=True).start()
    return future


def wait_for(futures: Collection[Future[T]], check: Callable[[], None]) -> None:
    """`check` abandons the wait by raising."""
    while wait(futures, CHECK_SECONDS).not_done:
        check()
