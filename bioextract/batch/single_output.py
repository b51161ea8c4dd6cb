"""All inputs into one place: stdout, a file, or a folder with files for each document."""

import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path

from bioextract.batch.fingerprints import Fingerprint
from bioextract.batch.order import Order
from bioextract.batch.output import ChangedError, Output
from bioextract.batch.progress import (
    STATE_FOLDER,
    Progress,
    Settings,
    adopted,
    changes,
    load_progress,
    locked,
)
from bioextract.errors import BioextractError, UsageError
from bioextract.formats.brat_config import Declaration
from bioextract.formats.growing_file import GrowingFile
from bioextract.formats.protection import has_content, holds_output, spare_inputs
from bioextract.formats.rendering import frames
from bioextract.formats.writing import (
    FOLDER_FORMATS,
    FolderWriter,
    StreamWriter,
    Writer,
    subfolders,
)

_DEVICES = (Path("/dev"), Path("/dev/fd"))  # /dev/stdout may well lead to a file


class SingleOutput:
    def __init__(self, order: Order, declared: Iterable[Declaration] = ()) -> None:
        """Refuses at once what would harm an input or earlier output."""
        self._order, self._declared, self._path = order, declared, order.output
        self._is_folder = order.output_format in FOLDER_FORMATS
        self._settings: Settings = {}
        self._progress: Progress | None = None
        if self._is_folder:
            if self._path is None:
                raise UsageError(
                    f"--format {order.output_format} writes files; name their folder with -o"
                )
            # Shards would not know of each other's repeated ids.
            self._path = self._path / order.shard.label if order.shard else self._path
            for subfolder in subfolders(order.output_format):
                spare_inputs(self._path / subfolder, order.inputs, "-o")
        self._state = self._state_path()
        if order.resume and not self._state:
            raise UsageError("--resume needs -o, with a file or a folder")
        self._earlier()

    def _state_path(self) -> Path | None:
        path = self._path
        if path is None or self._order.resume is None:
            return None
        if self._is_folder:
            return path / STATE_FOLDER / "state"
        is_device = (path.exists() and not path.is_file()) or path.parent in _DEVICES
        return None if is_device else path.with_name(f".{path.name}.resume")

    def _earlier(self) -> Progress | None:
        """The progress to go on from, if there is any and that was asked for."""
        order, path = self._order, self._path
        if path is None:
            return None
        is_taken = holds_output(path, order.output_format) if self._is_folder else has_content(path)
        may_read = self._state and path.exists() and (order.resume or not order.force)
        progress = load_progress(self._state) if self._state and may_read else None
        if order.resume and progress and (is_taken or progress.records):
            return progress
        if is_taken and not order.force:
            found = "holds earlier output" if self._is_folder else "exists already"
            if progress and not progress.is_done:
                found = "is unfinished; add --resume to finish it, or else"
            elif order.resume:
                found += ", and has no resume state: its run finished, or was another;"
            else:
                found += ";"
            raise BioextractError(f"{path} {found} add --force to overwrite it")
        return None

    @property
    def continues(self) -> bool:
        return bool(self._order.resume)

    def paths(self) -> list[Path | None]:
        return [self._path]

    def agree(self, wanted: Settings, loose: Collection[str]) -> Settings:
        order = self._order
        self._settings = dict(wanted)
        if order.shard:
            self._settings["shard"] = f"{order.shard.number}/{order.shard.total}"
        if order.rejects:
            self._settings["rejects"] = True
        if earlier := self._earlier():
            self._settings = adopted(self._settings, earlier.settings, loose)
        return self._settings

    def outputs(self) -> Iterator[Output | BioextractError]:
        order, path, state = self._order, self._path, self._state
        sources = list(filter(order.is_own, order.sources))
        files = [file for source in sources for file in source.files]
        with ExitStack() as held:
            if state and path:
                held.callback(self._tidy)
                held.enter_context(locked(state, path))
            if progress := self._earlier():
                if change := changes(progress.settings, self._settings):
                    raise ChangedError(str(path), change)
                if not progress.inputs.fits(files):
                    raise ChangedError(str(path), "the input changed")
            else:
                progress = Progress(self._settings, Fingerprint.of(files if state else ()))
            rejects = GrowingFile(order.rejects) if order.rejects else None
            name = str(path or "stdout")
            output = Output(name, order.records(sources), self._writer(), rejects, progress, state)
            output.is_piped = not all(source.files for source in sources)
            self._progress, output.held = progress, held.pop_all()
        yield output

    def _writer(self) -> Writer:
        order = self._order
        if self._is_folder and self._path:
            journal = self._state and self._state.with_name("journal")
            return FolderWriter(self._path, order.output_format, self._declared, journal)
        framed = frames(order.output_format, order.keep)
        return StreamWriter({key: GrowingFile(self._path) for key in framed}, framed)

    def _tidy(self) -> None:
        """A finished folder goes to brat or to a task's scorer, so it holds nothing else.

        With --resume the state stays, so that a job which is queued again has nothing to do.
        """
        is_done = self._progress and self._progress.is_done
        if is_done and self._is_folder and self._state and not self._order.resume:
            shutil.rmtree(self._state.parent, ignore_errors=True)

    def end(self) -> None:
        """The output has written its rejects by itself."""
