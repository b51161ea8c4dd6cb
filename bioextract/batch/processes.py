"""Workers on this machine: child processes that take one task at a time over a pipe.

A process pool would not do. It cannot say which task killed a worker or stop one that hangs, it
restarts workers that grow, and a Dask worker may not start one.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from queue import LifoQueue, SimpleQueue
from typing import IO, Any, TypeVar

from bioextract.allocator import FEW_CACHED_KERNELS
from bioextract.batch.workers import TaskError
from bioextract.errors import BioextractError, UsageError

T = TypeVar("T")
R = TypeVar("R")

ONE_THREAD = {
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "TOKENIZERS_PARALLELISM": "false",
}
_COMMAND = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"]


class LocalWorkers:
    """A worker starts only when all the others are busy, so a short input loads one model."""

    def __init__(self, environments: Sequence[Mapping[str, str]]) -> None:
        """There is a worker for each of `environments`, which holds variables of its own."""
        self._all = [_Worker(environment) for environment in environments]
        self._idle: LifoQueue[_Worker] = LifoQueue()
        for worker in reversed(self._all):
            self._idle.put(worker)

    def call(self, function: Callable[[T], R], task: T, seconds: float) -> R:
        message = pickle.dumps((function, task))
        worker = self._idle.get()
        try:
            result: R = worker.ask(message, seconds)
            return result
        finally:
            self._idle.put(worker)

    def capacity(self) -> int:
        return len(self._all)

    def close(self) -> None:
        for worker in self._all:
            worker.close()


class _Worker:
    def __init__(self, environment: Mapping[str, str]) -> None:
        self._environment = environment
        self._process: subprocess.Popen[bytes] | None = None
        self._is_closed = False
        self._lock = threading.RLock()

    def ask(self, message: bytes, seconds: float) -> Any:
        process = self._running()
        assert process.stdin is not None and process.stdout is not None
        is_late = threading.Event()

        def stop() -> None:
            is_late.set()
            process.kill()

        watchdog = threading.Timer(seconds, stop)
        watchdog.daemon = True
        watchdog.start()
        try:
            _send(message, process.stdin)
            answer = pickle.load(process.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError) as error:
            late = f"the worker gave no answer in {seconds:.0f} s"
            status = self._end()
            raise TaskError(late if is_late.is_set() else _death(status)) from error
        finally:
            watchdog.cancel()
        result = pickle.loads(answer)
        if isinstance(result, TaskError):
            self._end()  # whatever the fault left behind goes with it
        if isinstance(result, Exception):
            raise result
        return result

    def _running(self) -> "subprocess.Popen[bytes]":
        with self._lock:
            if self._is_closed:
                raise BioextractError("the workers were stopped")
            if self._process is None or self._process.poll() is not None:
                self._end()
                self._process = _start(self._environment)
            return self._process

    def _end(self) -> int:
        """Gives the process's exit status."""
        with self._lock:
            process, self._process = self._process, None
        if process is None:
            return 0
        with suppress(OSError), process:  # its pipe may be broken
            process.kill()
        return process.wait()

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            self._end()


def _start(environment: Mapping[str, str]) -> "subprocess.Popen[bytes]":
    variables = {**os.environ, **ONE_THREAD, **FEW_CACHED_KERNELS, **environment}
    variables["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, sys.path))
    # Ctrl-C is for the parent. The child inherits the mask, which so covers its start-up too.
    masks = hasattr(signal, "pthread_sigmask")
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT]) if masks else ()
    try:
        pipe = subprocess.PIPE
        return subprocess.Popen(_COMMAND, stdin=pipe, stdout=pipe, env=variables)
    finally:
        if masks:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _death(status: int) -> str:
    if status >= 0:
        return f"the worker ended with status {status}"
    hint = ", as happens when memory runs out" if status == -9 else ""
    return f"the worker died of signal {-status} ({signal.strsignal(-status)}){hint}"


def _send(message: bytes, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def serve() -> None:
    """A worker's whole life. It ends, even amid a task, as soon as its parent's pipe closes."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    questions, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not pass for an answer
    messages: SimpleQueue[bytes] = SimpleQueue()

    def listen() -> None:
        try:
            while True:
                messages.put(pickle.load(questions))
        finally:
            os._exit(1)

    threading.Thread(target=listen, daemon=True).start()
    with suppress(BrokenPipeError):
        while True:
            _send(_answer(messages.get()), answers)
    os._exit(1)


def _answer(message: bytes) -> bytes:
    try:
        function, task = pickle.loads(message)
        return pickle.dumps(function(task))
    except BioextractError as error:
        kind = UsageError if isinstance(error, UsageError) else BioextractError
        return pickle.dumps(kind(str(error)))
    except Exception as error:
        return pickle.dumps(TaskError.of(error))
