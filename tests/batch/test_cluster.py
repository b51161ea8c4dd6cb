"""A real Dask scheduler and two worker processes, on loopback."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack

import pytest

from tests.batch import stand_in
from tests.batch.stand_in import finish, wait_until
from tests.shell import EXAMPLES, ROOT, bioextract, lines

distributed = pytest.importorskip("distributed")


@pytest.fixture
def cluster(tmp_path):
    """Its address, and its workers."""
    with ExitStack() as running:

        def start(*arguments):
            command = [sys.executable, "-m", "dask", *map(str, arguments), "--host", "127.0.0.1"]
            command += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            environment = os.environ | {"PYTHONPATH": str(ROOT), "NAP": "0.05"}
            process = subprocess.Popen(command, cwd=tmp_path, env=environment)
            running.enter_context(process)
            running.callback(process.kill)
            return process

        file = tmp_path / "scheduler.json"
        scheduler = start("scheduler", "--port", 0, "--scheduler-file", file)
        assert wait_until(lambda: file.exists() and file.read_text().endswith("}"), scheduler)
        address = json.loads(file.read_text())["address"]
        workers = [start("worker", address, "--nthreads", 1, "--no-nanny") for _ in range(2)]
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, workers


def test_a_cluster_that_loses_a_worker_gives_the_local_output(cluster, tmp_path):
    address, workers = cluster
    assert (
        bioextract("run", EXAMPLES, "--cluster", address, "--device", "cpu").stdout
        == bioextract("run", EXAMPLES, "--device", "cpu").stdout
    )
    source, out = tmp_path / "a.jsonl", tmp_path / "out.jsonl"
    fatal = lines({"id": "x", "text": "die"})
    source.write_text(stand_in.abstracts(40) + fatal + stand_in.abstracts(600, 40))
    expected = stand_in.run(source, status=3).stdout
    process = stand_in.start(source, "--cluster", address, "-o", out)
    assert wait_until(lambda: out.exists() and out.stat().st_size > len(expected) / 4, process)
    assert [worker.poll() for worker in workers] == [None, None]
    workers[0].kill()
    assert out.stat().st_size < len(expected)
    finish(process, status=3)
    assert out.read_text() == expected
