"""The loop of `run` and `convert`: chunks out to the workers, and results back in input order."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from bioextract.batch.chunks import chunks, is_full
from bioextract.batch.destination import Destination
from bioextract.batch.isolation import Isolation, Result
from bioextract.batch.output import Output
from bioextract.batch.report import Tally
from bioextract.batch.workers import Workers, ordered_map
from bioextract.document import Document
from bioextract.errors import BioextractError
from bioextract.formats.records import Record, Rejected
from bioextract.formats.rendering import Rendered


class Listener(Protocol):
    def rejected(self, record: Rejected) -> None: ...

    def warned(self, warning: str) -> None: ...

    def failed(self, error: BioextractError) -> None:
        """An output cannot be completed. Raise to stop; otherwise the others go on."""

    def advanced(self, chunk: list[Record], documents: int) -> None: ...


class _Step(NamedTuple):
    """A chunk of an output or, without one, its end: by an error, if there is one."""

    output: Output | None
    chunk: list[Record] | None = None
    error: BioextractError | None = None


@dataclass
class Driver:
    """One stream of chunks runs through all outputs, so no worker waits at the end of a file."""

    job: Callable[[list[Document]], list[Rendered]]
    workers: Workers
    characters: int  # in a chunk
    strict: bool
    listener: Listener
    tally: Tally
    _open: list[Output] = field(default_factory=list)

    def drive(self, destination: Destination) -> None:
        steps = ordered_map(self._work, self._steps(destination), self.workers.capacity)
        try:
            with closing(steps):
                for step, results, faults in steps:
                    if step.output and step.chunk:
                        self._note(faults)
                        self._write(step.output, step.chunk, results)
                    else:
                        self._end(step.output, step.error)
        finally:
            for output in list(self._open):
                self._close(output)
            destination.end()

    def _steps(self, destination: Destination) -> Iterator[_Step]:
        for output in destination.outputs():
            if isinstance(output, BioextractError):
                yield _Step(None, error=output)
                continue
            self._open.append(output)
            try:
                output.open()
                if not output.progress.is_done:
                    yield from (_Step(output, c) for c in chunks(output.records, self.characters))
            except BioextractError as error:
                yield _Step(output, error=error)
            else:
                yield _Step(output)

    def _work(self, step: _Step) -> tuple[_Step, list[Result], list[str]]:
        isolation = Isolation(self.job, self.workers)
        return step, isolation.results(step.chunk or []), isolation.faults

    def _note(self, faults: list[str]) -> None:
        self.tally.worker_faults += len(faults)
        if faults:
            self.listener.warned(f"{faults[0]}; its records were tried again")

    def _write(self, output: Output, chunk: list[Record], results: list[Result]) -> None:
        before = output.progress.counts["documents"]
        for record, result in zip(chunk, results, strict=True):
            warning = output.write(record, result)
            if isinstance(result, Rejected):
                if self.strict:
                    output.flush(may_resume_here=False)
                    raise BioextractError(f"--strict stopped at {result}")
                self.listener.rejected(result)
            else:
                for said in filter(None, (*result.warnings, warning)):
                    self.listener.warned(said)
        # A chunk that a failing reader cut short would be a longer one when resumed.
        output.flush(may_resume_here=is_full(chunk, self.characters))
        self.tally.new_documents += output.progress.counts["documents"] - before
        self.listener.advanced(chunk, self.tally.new_documents)

    def _end(self, output: Output | None, error: BioextractError | None) -> None:
        if output:
            if not error:
                self.tally.outputs["done_before" if output.progress.is_done else "written"] += 1
                output.finish()
            self._close(output)
        if error:
            self.tally.outputs["failed"] += 1
            self.tally.errors.append(str(error))
            self.listener.failed(error)

    def _close(self, output: Output) -> None:
        self._open.remove(output)
        self.tally.counts.update(output.progress.counts)
        self.tally.losses.update(output.progress.losses)
        output.close()
