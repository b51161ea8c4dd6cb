"""Workers on a Dask cluster.

Each thread of a Dask worker hands its tasks to a child process, as a local run does. So a record
that kills or hangs its worker costs the cluster nothing, and the arithmetic has one thread.
"""

import logging
import pickle
import time
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from queue import Empty, LifoQueue
from typing import Any, TypeVar

from bioextract.batch.processes import LocalWorkers
from bioextract.batch.workers import TaskError
from bioextract.errors import BioextractError, MissingExtraError

try:
    import distributed
except ImportError as error:
    raise MissingExtraError("Dask", "cluster") from error

T = TypeVar("T")
R = TypeVar("R")

RECOUNT_SECONDS = 5

_idle: LifoQueue[LocalWorkers] = LifoQueue()  # in a Dask worker: its children that have no task


class ClusterWorkers:
    def __init__(self, address: str, most: int | None, tell: Callable[[str], None]) -> None:
        self._address, self._most, self._tell = address, most, tell
        self._threads: int | None = None
        self._counted = 0.0
        logging.getLogger("distributed").setLevel(logging.CRITICAL)  # its faults come as errors
        try:
            self._client = distributed.Client(address, set_as_default=False)
        except (OSError, ValueError, RuntimeError) as error:
            raise BioextractError(f"no Dask scheduler answers at {address}: {error}") from error
        self.capacity()

    def call(self, function: Callable[[T], R], task: T, seconds: float) -> R:
        message = pickle.dumps((function, task))  # as bytes, which Dask does not search for keys
        try:
            result: R = self._client.submit(_relay, message, seconds, pure=False).result()
            return result
        except distributed.KilledWorker as error:
            raise TaskError("the Dask workers that took it died") from error
        except (BioextractError, TaskError):
            raise
        except (Exception, CancelledError) as error:
            raise self._failure(error) from error

    def capacity(self) -> int:
        if self._threads is None or time.monotonic() - self._counted > RECOUNT_SECONDS:
            try:
                threads = sum(self._client.nthreads().values())
            except Exception as error:
                raise self._failure(error) from error
            if threads == 0 and self._threads != 0:
                self._tell(f"the cluster at {self._address} has no worker; waiting for one")
            self._threads, self._counted = threads, time.monotonic()
        return max(1, min(self._threads, self._most or self._threads))

    def _failure(self, error: BaseException) -> BioextractError:
        return BioextractError(
            f"the cluster at {self._address} failed ({type(error).__name__}: {error}). Its "
            "scheduler must stay up, and it and every worker need this version of bioextract"
        )

    def close(self) -> None:
        if self._client.status == "running":
            with suppress(Exception):  # the cluster may be going away
                self._client.run(_release, wait=False, on_error="ignore", callback_timeout=5)
        self._client.close()


def _relay(message: bytes, seconds: float) -> Any:
    try:
        child = _idle.get_nowait()
    except Empty:
        child = LocalWorkers([{}])
    try:
        function, task = pickle.loads(message)
        return child.call(function, task, seconds)
    finally:
        _idle.put(child)


async def _release() -> None:
    """Gives back the memory of the models that no run is using."""
    with suppress(Empty):
        while True:
            _idle.get_nowait().close()
