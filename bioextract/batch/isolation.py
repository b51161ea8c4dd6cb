"""Getting a chunk done though a worker dies, and finding the record that killed it, if one did."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

from bioextract.batch.workers import TaskError, Workers
from bioextract.document import Document
from bioextract.errors import BioextractError
from bioextract.formats import jsonl
from bioextract.formats.records import Record, Rejected
from bioextract.formats.rendering import Rendered

ATTEMPTS = 3  # a worker may die for reasons of its own, but hardly so often on one record
LEAST_SECONDS = 600.0  # for any task, since its worker may have to start first
SECONDS_PER_CHARACTER = 0.01  # about a hundred times the usual
HARMLESS = Document("harmless", "Aspirin inhibits COX-1.")

T = TypeVar("T")
R = TypeVar("R")
Result = Rendered | Rejected


@dataclass
class Isolation:
    """The work on one chunk."""

    job: Callable[[list[Document]], list[Rendered]]
    workers: Workers
    faults: list[str] = field(default_factory=list)

    def results(self, chunk: list[Record]) -> list[Result]:
        """As if a fatal record had been rejected on reading, and no worker had died."""
        if (results := self._together(chunk)) is not None:
            return results
        apart = [self._alone(r) if isinstance(r, Document) else r for r in chunk]
        rest = [a if isinstance(a, Rejected) else r for r, a in zip(chunk, apart, strict=True)]
        for _ in range(ATTEMPTS):
            # Together once more: a document's neighbours decide how its scores are rounded.
            if (results := self._together(rest)) is not None:
                return results
        return apart

    def _together(self, chunk: list[Record]) -> list[Result] | None:
        documents = [record for record in chunk if isinstance(record, Document)]
        seconds = LEAST_SECONDS + SECONDS_PER_CHARACTER * sum(len(d.text) for d in documents)
        try:
            done = iter(self.workers.call(self.job, documents, seconds) if documents else ())
        except TaskError as error:
            self.faults.append(str(error))
            return None
        return [record if isinstance(record, Rejected) else next(done) for record in chunk]

    def _alone(self, document: Document) -> Result:
        for _ in range(ATTEMPTS):
            if results := self._together([document]):
                return results[0]
            persistently(self.workers, self.job, [HARMLESS])
        source, line = document.origin or ("<input>", None)
        cause = f"{document.id} failed {ATTEMPTS} times on its own: {self.faults[-1]}"
        return Rejected(source, line, cause, _content(document))


def persistently(workers: Workers, function: Callable[[T], R], task: T) -> R:
    """For a task that holds no record to blame."""
    for _ in range(ATTEMPTS):
        try:
            return workers.call(function, task, LEAST_SECONDS)
        except TaskError as error:
            fault = error
    raise BioextractError(
        f"the workers fail whatever the record: {fault}. If memory is short, use fewer --jobs"
    )


def _content(document: Document) -> bytes:
    try:
        return jsonl.render(document).rstrip("\n").encode()
    except Exception:  # writing it may be the very thing that fails
        return document.text.encode(errors="surrogatepass")
