"""The executor interface that local processes and a cluster share, and an ordered map over it.

joblib's `Parallel` reads its whole input ahead of a slow consumer, withholds results while the
input stalls, and discards finished ones when a worker dies. So the map is written here.
"""

import threading
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Protocol, TypeVar

from bioextract.errors import BioextractError

T = TypeVar("T")
R = TypeVar("R")

TASKS_PER_WORKER = 3  # one running, and two waiting or finished out of turn


class TaskError(Exception):
    """A task killed its worker, outlasted its time or met a fault of ours. Others can go on."""

    @classmethod
    def of(cls, error: Exception) -> "TaskError":
        return cls(f"{type(error).__name__}: {error}"[:500])


class Workers(Protocol):
    def call(self, function: Callable[[T], R], task: T, seconds: float) -> R:
        """Blocks until a worker has done it, and may be called from many threads at once.

        Raises `TaskError`, or a `BioextractError` if the work cannot go on.
        """

    def capacity(self) -> int:
        """How many tasks can run at once, just now."""

    def close(self) -> None: ...


class InProcess:
    """For work that is too light to be worth sending anywhere."""

    def call(self, function: Callable[[T], R], task: T, seconds: float) -> R:
        try:
            return function(task)
        except BioextractError:
            raise
        except Exception as error:
            raise TaskError.of(error) from error

    def capacity(self) -> int:
        return 1

    def close(self) -> None:
        """There is nothing to stop."""


def ordered_map(
    function: Callable[[T], R], tasks: Iterable[T], capacity: Callable[[], int]
) -> Generator[R, None, None]:
    """Like `map`, with a thread for each task in flight and a bound on their number."""
    results: SimpleQueue[Future[R] | Exception | None] = SimpleQueue()
    changed = threading.Condition()
    delivered, is_closed = 0, False

    def work(task: T, future: "Future[R]") -> None:
        try:
            future.set_result(function(task))
        except BaseException as error:
            future.set_exception(error)

    def feed() -> None:
        """In a thread, so that finished results are written while the input stalls."""
        try:
            for number, task in enumerate(tasks):
                with changed:
                    while not is_closed and number - delivered >= TASKS_PER_WORKER * capacity():
                        changed.wait(1)  # a cluster may grow in the meantime
                if is_closed:
                    return
                future: Future[R] = Future()
                threading.Thread(target=work, args=(task, future), daemon=True).start()
                results.put(future)
            results.put(None)
        except Exception as error:
            results.put(error)

    threading.Thread(target=feed, daemon=True).start()
    try:
        while (result := results.get()) is not None:
            if isinstance(result, Exception):
                raise result
            yield result.result()
            with changed:
                delivered += 1
                changed.notify()
    finally:
        is_closed = True
