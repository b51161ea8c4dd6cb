"""One output being written: its writer, its rejects, and the checkpoints that it resumes from."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from bioextract.batch.fingerprints import extend_checksum
from bioextract.batch.progress import Progress
from bioextract.errors import BioextractError
from bioextract.formats import rejects
from bioextract.formats.growing_file import GrowingFile, Mark
from bioextract.formats.records import Record, Rejected
from bioextract.formats.rendering import Rendered
from bioextract.formats.writing import Writer

CHECKPOINT_SECONDS = 1.0  # at least this long between two, since each waits for the disk


class ChangedError(BioextractError):
    def __init__(self, output: Path | str, change: str) -> None:
        super().__init__(f"cannot resume {output}: {change}. To start again, use --force alone")


@dataclass
class Output:
    name: str
    records: Iterator[Record]  # once it is open, those that are left to do
    writer: Writer
    rejects: GrowingFile | None
    progress: Progress
    state: Path | None = None  # where the progress is saved
    is_piped: bool = False  # then nothing but its records shows that the input is the same
    publish: Callable[[], None] = lambda: None  # the last step of a complete output
    held: ExitStack = field(default_factory=ExitStack)  # closed with the output
    _saved: float = 0.0
    _is_open: bool = False

    @property
    def files(self) -> dict[str, GrowingFile]:
        return {**self.writer.files, **({"rejects": self.rejects} if self.rejects else {})}

    def open(self) -> None:
        """Goes back to the last checkpoint. No file changes unless all is as it was then."""
        marks = self.progress.marks
        for key, file in self.files.items():
            if not file.holds(marks.get(key, Mark())):
                raise ChangedError(self.name, f"{file.path} lacks what was written to it")
        if self.is_piped or not self.progress.is_done:
            self._skip_what_is_done()
        if self.progress.is_done:
            return
        if self.state:
            self.progress.save(self.state)
        for key, file in self.files.items():
            self.held.callback(file.close)
            file.open(marks.get(key))
        self.writer.start()
        self._is_open = True

    def _skip_what_is_done(self) -> None:
        count = checksum = 0
        for record in islice(self.records, self.progress.records + self.progress.is_done):
            count, checksum = count + 1, extend_checksum(checksum, record)
        if (count, checksum) != (self.progress.records, self.progress.checksum):
            raise ChangedError(self.name, "the input changed")

    def write(self, record: Record, result: Rendered | Rejected) -> str | None:
        """Gives the writer's warning, if there is one."""
        progress, warning = self.progress, None
        if isinstance(result, Rejected):
            if self.rejects:
                self.rejects.write(rejects.render(result))
            progress.counts["rejected"] += 1
        else:
            warning = self.writer.write(result)
            progress.counts.update(result.counts)
            progress.losses.update(result.losses)
        progress.records += 1
        progress.checksum = extend_checksum(progress.checksum, record)
        return warning

    def flush(self, may_resume_here: bool) -> None:
        for file in self.files.values():
            file.flush()
        if may_resume_here and time.monotonic() - self._saved >= CHECKPOINT_SECONDS:
            self._checkpoint()

    def finish(self) -> None:
        if not self.progress.is_done:
            self.writer.end(is_complete=True)
            for file in self.files.values():
                file.flush(is_last=True)
            self.progress.is_done = True
            self._checkpoint()
        self._is_open = False
        for file in self.files.values():
            file.close()
        self.publish()

    def _checkpoint(self) -> None:
        """The data is on the disk before the state that speaks of it."""
        if self.state:
            for file in self.files.values():
                file.sync()
            self.progress.marks = {key: file.mark for key, file in self.files.items()}
            self.progress.save(self.state)
        self._saved = time.monotonic()

    def close(self) -> None:
        with self.held, suppress(BioextractError):  # the fault that ended the run matters more
            if self._is_open:
                self._is_open = False
                self.writer.end(is_complete=False)
