"""The command line with a quick stand-in for the model, so that a test can afford many runs.

Like the model's, its scores depend on a document's neighbours in its chunk. It dies, hangs or
raises on a document whose text says so.
"""

import os
import re
import runpy
import signal
import subprocess
import sys
import time
import zlib
from dataclasses import dataclass, replace

from xopen import xopen

from bioextract.batch import annotation, chunks, isolation, output
from bioextract.document import Entity
from tests.shell import ROOT, lines

CHUNK = 8  # records


def annotate(documents):
    time.sleep(float(os.environ.get("NAP", 0)))
    for document in documents:
        if document.text.startswith("die"):
            os.kill(os.getpid(), signal.SIGKILL)
        elif document.text.startswith("hang"):
            time.sleep(600)
        elif document.text.startswith("raise"):
            raise ZeroDivisionError("by zero")
    score = zlib.crc32("".join(d.text for d in documents).encode()) % 9999 / 10_000
    return [replace(d, entities=tuple(_genes(d.text, score))) for d in documents]


def _genes(text, score):
    for number, match in enumerate(re.finditer(r"[A-Z]+\d+", text), 1):
        yield Entity(f"T{number}", "Gene", *match.span(), score=score)


@dataclass(frozen=True)
class Job(annotation.Job):
    def pipeline(self):
        return annotate


class Hardware(annotation.Hardware):
    def settled(self):
        fastest = os.environ.get("FASTEST", "fp32")
        return Hardware("cpu", fastest if self.dtype == "auto" else self.dtype)


def main():
    annotation.Job, annotation.Hardware = Job, Hardware
    chunks.CHUNK_RECORDS, output.CHECKPOINT_SECONDS = CHUNK, 0.02
    isolation.LEAST_SECONDS = float(os.environ.get("PATIENCE", 600))
    runpy.run_module("bioextract", run_name="__main__")


def start(*arguments, environment=(), **options):
    command = [sys.executable, "-c", f"from {__name__} import main; main()", "run", "-j", "2"]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    return subprocess.Popen(
        [*command, "--device", "cpu", *map(str, arguments)],
        cwd=ROOT,
        env=os.environ | dict(environment),
        encoding="utf-8",
        **pipes | options,
    )


def finish(process, status=0, stdin=None):
    with process:
        try:
            stdout, stderr = process.communicate(stdin, timeout=200)
        finally:
            process.kill()
    assert process.returncode == status, stderr
    assert "Traceback" not in stderr, stderr
    return subprocess.CompletedProcess(process.args, status, stdout, stderr)


def run(*arguments, status=0, stdin=None, **options):
    return finish(start(*arguments, **options), status, stdin)


def wait_until(condition, process):
    """Gives False if the process ends first."""
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        if process.poll() is not None:
            return False
        time.sleep(0.002)
    return True


def abstracts(count, first=0):
    numbers = range(first, first + count)
    return lines(*({"id": str(n), "text": f"IL{n} binds TP{n * n}."} for n in numbers))


def contents(path):
    """Of a file or of a folder's visible files, after decompression."""
    found = {}
    for file in [path] if path.is_file() else path.rglob("*"):
        name = file.relative_to(path).as_posix()
        if file.is_file() and not name.startswith(".bioextract"):
            with xopen(file, "rb", threads=0) as stream:
                found[name] = stream.read()
    return found
