"""Requests on daemon threads, so that a stalled one holds up neither a cancel nor an exit."""

import threading
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import Future, wait
from queue import SimpleQueue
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


def ahead(items: Iterator[T]) -> Iterator[T]:
    """Yield the items, which another thread produces without waiting for them to be used."""
    made: SimpleQueue[list[T]] = SimpleQueue()

    def produce() -> None:
        for item in items:
            made.put([item])

    producer = in_background(produce)
    producer.add_done_callback(lambda _: made.put([]))
    while batch := made.get():
        yield from batch
    producer.result()  # Raises what it raised.


def wait_for(futures: Collection[Future[T]], check: Callable[[], None]) -> None:
    """`check` abandons the wait by raising."""
    while wait(futures, CHECK_SECONDS).not_done:
        check()
