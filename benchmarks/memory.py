"""Peak memory against the length of the input: python -m benchmarks.memory --data DIR

It needs Linux, for each process's high-water mark, and fails if memory is not flat or not small.
"""

import lzma
import re
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import click
import psutil

from benchmarks.harness import data_option, dtype_option, model_option, print_table

MOST_GROWTH = 1.1
MOST_MEGABYTES = 1000  # for a worker


class Peaks(NamedTuple):
    """In megabytes."""

    parent: float
    workers: list[float]

    @property
    def total(self) -> float:
        return self.parent + sum(self.workers)


def _watch(process: "subprocess.Popen[bytes]", peaks: dict[int, float]) -> None:
    while process.poll() is None:
        with suppress(psutil.Error, OSError):
            for pid in [process.pid, *(c.pid for c in psutil.Process(process.pid).children())]:
                if found := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text()):
                    peaks[pid] = int(found[1]) * 1024 / 1e6
        time.sleep(0.1)


def measure(path: Path, options: list[str], count: int, stall: float) -> Peaks:
    """The consumer sleeps for `stall` seconds at ten points of the output."""
    command = [sys.executable, "-m", "bioextract", "run", str(path), "--device", "cpu", *options]
    peaks: dict[int, float] = {}
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout is not None
        watcher = threading.Thread(target=_watch, args=(process, peaks))
        watcher.start()
        written = 0
        for written, _ in enumerate(process.stdout, 1):
            if written % (count // 10) == 1:
                time.sleep(stall)
        watcher.join()
    if process.returncode or written != count:
        raise click.ClickException(f"run gave {written} of {count} records")
    return Peaks(peaks.pop(process.pid), list(peaks.values()))


def _abstracts(data: Path) -> Iterator[bytes]:
    parts = sorted((data / "pubmed").glob("*.jsonl.xz"))
    return chain.from_iterable(lzma.open(part) for part in parts)


@click.command()
@data_option
@model_option
@dtype_option
@click.option("--abstracts", default=2000, show_default=True, help="In the short run.")
@click.option("--jobs", default=2, show_default=True)
@click.option("--stall", default=30.0, show_default=True, help="The slow consumer's naps, in s.")
def main(data: Path, model: str, dtype: str, abstracts: int, jobs: int, stall: float) -> None:
    """The long run is the harder case twice over: it is the one with the slow consumer."""
    options = ["--model", model, "--dtype", dtype, "--jobs", str(jobs)]
    found: list[Peaks] = []

    def rows(path: Path) -> Iterator[list[object]]:
        for count, nap in ((abstracts, 0.0), (10 * abstracts, stall)):
            path.write_bytes(b"".join(islice(_abstracts(data), count)))
            found.append(peaks := measure(path, options, count, nap))
            consumer = f"stalls ten times for {nap:.0f} s" if nap else "keeps up"
            sizes = (peaks.parent, max(peaks.workers), peaks.total)
            yield [f"{count:,}", consumer, *map(round, sizes), peaks.total / found[0].total]

    with TemporaryDirectory() as scratch:
        headings = ["abstracts", "consumer", "parent, MB", "largest worker, MB", "all, MB", "ratio"]
        print_table(headings, rows(Path(scratch) / "abstracts.jsonl"))
    if found[1].total > MOST_GROWTH * found[0].total:
        raise click.ClickException("memory grows with the input")
    if max(size for peaks in found for size in peaks.workers) > MOST_MEGABYTES:
        raise click.ClickException(f"a worker took more than {MOST_MEGABYTES} MB")


if __name__ == "__main__":
    main()
