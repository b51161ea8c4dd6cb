"""An ordered map over worker processes, with a bounded number of tasks in flight.

joblib's `Parallel` reads its whole input ahead of a slow consumer, withholds results while the
input stalls, and orphans its workers when it is killed. So this drives joblib's executor itself.
"""

import os
import signal
import threading
import time
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future
from queue import Queue
from typing import Any, TypeVar

from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

from bioextract.errors import BioextractError

T = TypeVar("T")
R = TypeVar("R")

TASKS_PER_WORKER = 2  # one running, one waiting
ONE_THREAD = {
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "TOKENIZERS_PARALLELISM": "false",
}


def _follow_parent(parent: int) -> None:
    """Runs in each worker: leave Ctrl-C to the parent, and end when it does."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


class _Workers:
    """A worker starts only when all the others are busy, so a short input loads one model."""

    def __init__(self, most: int) -> None:
        self.most = most
        self.pending: dict[ProcessPoolExecutor, list[Future[Any]]] = {}
        self.lock = threading.Lock()

    def submit(self, function: Callable[[T], R], task: T) -> "Future[R]":
        with self.lock:
            for futures in self.pending.values():
                futures[:] = [future for future in futures if not future.done()]
            if all(self.pending.values()) and len(self.pending) < self.most:
                started = ProcessPoolExecutor(
                    1, initializer=_follow_parent, initargs=(os.getpid(),), env=ONE_THREAD
                )
                self.pending[started] = []
                if hasattr(signal, "pthread_sigmask"):  # inherited: it covers the worker's start-up
                    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            worker = min(self.pending, key=lambda executor: len(self.pending[executor]))
            future: Future[R] = worker.submit(function, task)
            self.pending[worker].append(future)
            return future

    def close(self) -> None:
        with self.lock:
            self.most = 0
            for worker in self.pending:
                worker.shutdown(kill_workers=True)


def ordered_map(
    function: Callable[[T], R], tasks: Iterable[T], jobs: int
) -> Generator[R, None, None]:
    """Like `map`. Close the generator to stop the workers; with one job there are none."""
    if jobs == 1:
        yield from map(function, tasks)
        return
    workers = _Workers(jobs)
    room = threading.Semaphore(jobs * TASKS_PER_WORKER)
    results: Queue[Future[R] | Exception | None] = Queue()

    def feed() -> None:
        """In a thread, so that finished results are written while the input stalls."""
        try:
            for task in tasks:
                room.acquire()
                results.put(workers.submit(function, task))
            results.put(None)
        except Exception as error:
            results.put(error)

    threading.Thread(target=feed, daemon=True).start()
    try:
        while (result := results.get()) is not None:
            if isinstance(result, Exception):
                raise result
            yield result.result()
            room.release()
    except BrokenProcessPool as error:
        raise BioextractError(
            "a worker died; if memory ran out, use fewer --jobs. The output so far is whole"
        ) from error
    finally:
        workers.close()
