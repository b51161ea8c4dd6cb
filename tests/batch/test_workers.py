import os
import threading
import time
from contextlib import closing
from itertools import count

import pytest

from bioextract.batch.chunks import chunks
from bioextract.batch.workers import TASKS_PER_WORKER, ordered_map
from bioextract.document import Document
from bioextract.errors import BioextractError


def test_results_keep_their_order_and_come_from_single_threaded_workers():
    def work(number):
        time.sleep(0.05 * (number % 3 == 0))
        return number, os.getpid(), os.environ["OMP_NUM_THREADS"]

    numbers, processes, threads = zip(*ordered_map(work, range(30), 2), strict=True)
    assert numbers == tuple(range(30))
    assert len(set(processes) - {os.getpid()}) == 2
    assert set(threads) == {"1"}


def test_a_slow_consumer_holds_the_reader_back():
    tasks = count()
    with closing(ordered_map(abs, tasks, 2)) as results:
        next(results)
        time.sleep(0.5)
        assert next(tasks) <= 2 * TASKS_PER_WORKER + 1


def test_a_stalled_input_withholds_no_finished_result():
    received = threading.Event()

    def tasks():
        yield -1
        yield -2 if received.wait(30) else -3

    results = ordered_map(abs, tasks(), 2)
    assert next(results) == 1
    received.set()
    assert list(results) == [2]


def test_what_was_read_before_a_failure_is_still_delivered():
    def records():
        yield from (Document(str(number), "abc") for number in range(5))
        raise BioextractError("truncated")

    sizes = []
    with pytest.raises(BioextractError, match="truncated"):
        for size in ordered_map(len, chunks(records(), characters=6), 2):
            sizes.append(size)
    assert sizes == [2, 2, 1]


def test_a_dead_worker_is_a_clear_error():
    with pytest.raises(BioextractError, match="a worker died"):
        list(ordered_map(os._exit, [1], 2))
