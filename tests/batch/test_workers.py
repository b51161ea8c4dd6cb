import os
import threading
import time
from contextlib import closing
from functools import partial
from itertools import count

import pytest

from bioextract.batch import devices
from bioextract.batch.chunks import chunks
from bioextract.batch.processes import LocalWorkers
from bioextract.batch.workers import TASKS_PER_WORKER, TaskError, ordered_map
from bioextract.document import Document
from bioextract.errors import BioextractError, UsageError


def two():
    return 2


@pytest.fixture
def workers():
    with closing(LocalWorkers([{"NAME": "first"}, {"NAME": "second"}])) as workers:
        yield workers


def whereabouts(number):
    time.sleep(0.05 * (number % 3 == 0))
    print("what a library says")
    return number, os.environ["NAME"], os.environ["OMP_NUM_THREADS"]


def test_results_keep_their_order_and_come_from_single_threaded_workers(workers):
    call = partial(workers.call, whereabouts, seconds=120)
    numbers, names, threads = zip(*ordered_map(call, range(30), workers.capacity), strict=True)
    assert numbers == tuple(range(30))
    assert (set(names), set(threads)) == ({"first", "second"}, {"1"})


@pytest.mark.parametrize(
    ("function", "task", "seconds", "message"),
    [
        (os._exit, 7, 120, "ended with status 7"),
        (time.sleep, 600, 1, "no answer in 1 s"),
        (int, "x", 120, "ValueError"),
    ],
)
def test_a_worker_that_fails_is_replaced(workers, function, task, seconds, message):
    with pytest.raises(TaskError, match=message):
        workers.call(function, task, seconds)
    assert workers.call(abs, -1, 120) == 1


def test_a_slow_consumer_holds_the_reader_back():
    tasks = count()
    with closing(ordered_map(abs, tasks, two)) as results:
        next(results)
        time.sleep(0.5)
        assert next(tasks) <= 2 * TASKS_PER_WORKER + 1


def test_a_stalled_input_withholds_no_finished_result():
    received = threading.Event()

    def tasks():
        yield -1
        yield -2 if received.wait(30) else -3

    results = ordered_map(abs, tasks(), two)
    assert next(results) == 1
    received.set()
    assert list(results) == [2]


def test_what_was_read_before_a_failure_is_still_delivered():
    def records():
        yield from (Document(str(number), "abc") for number in range(5))
        raise BioextractError("truncated")

    sizes = []
    with pytest.raises(BioextractError, match="truncated"):
        for size in ordered_map(len, chunks(records(), characters=6), two):
            sizes.append(size)
    assert sizes == [2, 2, 1]


def test_each_gpu_takes_one_worker(monkeypatch):
    def seen(device, jobs=None):
        return [found.get(devices.VISIBLE) for found in devices.worker_environments(device, jobs)]

    monkeypatch.setattr(devices, "_count_gpus", lambda: 3)
    monkeypatch.setenv(devices.VISIBLE, "4,GPU-ab,7")
    assert seen("auto") == seen("cuda", 16) == ["4", "GPU-ab", "7"]
    assert (seen("cuda", 2), seen("cuda:2")) == (["4", "GPU-ab"], ["7"])
    assert seen("cpu", 2) == [None, None]
    with pytest.raises(UsageError, match="no device cuda:3"):
        seen("cuda:3")
