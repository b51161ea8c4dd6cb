"""A folder with one output for each input file, each of them complete or absent.

An output grows in a hidden folder, beside its state and its rejects, and is moved into place last.
"""

import hashlib
import os
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath

from filelock import FileLock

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
from bioextract.formats.growing_file import GrowingFile, compression_of, writing_to
from bioextract.formats.reading import Source
from bioextract.formats.rendering import frames
from bioextract.formats.writing import StreamWriter

_BY_OUTPUT = ("device",)  # next week's files may be done on other hardware


class OutputPerInput:
    def __init__(self, order: Order) -> None:
        assert order.output is not None
        if order.output.exists() and not order.output.is_dir():
            raise UsageError(f"{order.output} is a file, and not a folder")
        self._order, self._folder = order, order.output
        self._work = order.output / STATE_FOLDER
        self._frames = frames(order.output_format, order.keep)
        self._settings: Settings = {}
        self._own = {stem: s for stem, s in self._stems().items() if order.is_own(s)}
        self.continues = self._work.is_dir()

    def _stems(self) -> dict[str, Source]:
        """a.xml.gz becomes a, or stays a.xml where another input wants that name or has it."""
        order = self._order
        label = f".{order.shard_of_chunks.label}" if order.shard_of_chunks else ""
        wanted = Counter(_short(source.name).casefold() for source in order.sources)
        stems: dict[str, tuple[str, Source]] = {}
        for source in order.sources:
            stem = _short(source.name)
            earlier = load_progress(self._file(stem + label, "state"))
            if (earlier.source != str(source.name)) if earlier else wanted[stem.casefold()] > 1:
                stem = str(source.name)
            if (other := stems.get(stem.casefold())) is not None:
                raise UsageError(
                    f"{other[1].path} and {source.path} would have the same output; "
                    "name a folder that holds both, or rename one"
                )
            stems[stem.casefold()] = stem + label, source
        return dict(stems.values())

    def _file(self, stem: str, kind: str) -> Path:
        return self._work / f"{hashlib.sha256(os.fsencode(stem)).hexdigest()[:32]}.{kind}"

    def _moves(self, stem: str) -> dict[str, tuple[Path, Path]]:
        """For each of the format's files, where it grows and where it ends."""
        compression = compression_of(self._own[stem].path)
        return {
            key: (self._file(stem, f"part{number}"), self._folder / f"{stem}{key}{compression}")
            for number, key in enumerate(self._frames)
        }

    def paths(self) -> list[Path | None]:
        return [final for stem in self._own for _, final in self._moves(stem).values()]

    def agree(self, wanted: Settings, loose: Collection[str]) -> Settings:
        """The first run settles the folder's settings, for its shards and for later weeks."""
        path = self._work / "settings"
        with writing_to(self._work):
            self._work.mkdir(parents=True, exist_ok=True)
        with FileLock(self._work / "settings.lock"):
            if self._starts_again or not (earlier := load_progress(path)):
                Progress(wanted).save(path)
            else:
                wanted = adopted(wanted, earlier.settings, loose)
                if change := changes(earlier.settings, wanted, _BY_OUTPUT):
                    raise ChangedError(self._folder, change)
        self._settings = wanted
        return wanted

    @property
    def _starts_again(self) -> bool:
        return self._order.force and not self._order.resume

    def outputs(self) -> Iterator[Output | BioextractError]:
        for stem in self._own:
            try:
                yield self._output(stem)
            except BioextractError as error:
                yield error

    def _output(self, stem: str) -> Output:
        source, moves, state = self._own[stem], self._moves(stem), self._file(stem, "state")
        final = list(moves.values())[-1][1]
        compression = compression_of(source.path)
        files = {key: GrowingFile(part, compression) for key, (part, _) in moves.items()}
        writer, rejects = (
            StreamWriter(files, self._frames),
            GrowingFile(self._file(stem, "rejects")),
        )
        with ExitStack() as held:
            held.enter_context(locked(state, final))
            progress = self._earlier(stem, final, {**files, "rejects": rejects}) or Progress(
                self._settings, Fingerprint.of(source.files), str(source.name)
            )
            output = Output(
                str(final), self._order.records([source]), writer, rejects, progress, state
            )
            output.is_piped = not source.files
            output.publish, output.held = partial(self._publish, stem), held.pop_all()
        return output

    def _earlier(self, stem: str, final: Path, files: dict[str, GrowingFile]) -> Progress | None:
        """Unfinished work that no longer fits is dropped; a complete output is never."""
        if self._starts_again:
            return None
        order, source, moves = self._order, self._own[stem], self._moves(stem).values()
        progress = load_progress(self._file(stem, "state"))
        if progress is None:
            if any(path.exists() for _, path in moves) and not order.force:
                raise BioextractError(
                    f"{final} exists, and nothing shows that it was made from {source.path}; "
                    "delete it, or add --force"
                )
            return None
        if progress.is_done and not all(part.exists() or path.exists() for part, path in moves):
            return None
        change = changes(progress.settings, self._settings, _BY_OUTPUT * progress.is_done)
        if not (change or progress.inputs.fits(source.files)):
            change = f"{source.path} changed"
        if not progress.is_done:
            is_intact = all(files[key].holds(mark) for key, mark in progress.marks.items())
            return progress if is_intact and source.files and not change else None
        if change and not order.force:
            raise BioextractError(f"{final} is out of date: {change}. Delete it to have it redone")
        return None if change else replace(progress, marks={})  # its files have been moved

    def _publish(self, stem: str) -> None:
        for part, final in self._moves(stem).values():
            if part.exists():
                with writing_to(final):
                    final.parent.mkdir(parents=True, exist_ok=True)
                    part.replace(final)

    def end(self) -> None:
        """Gathers the rejects of all these inputs, whichever run met them."""
        if not self._order.rejects:
            return
        gathered = GrowingFile(self._order.rejects)
        gathered.open()
        try:
            for path in filter(Path.exists, (self._file(stem, "rejects") for stem in self._own)):
                with path.open("rb") as stream:
                    while block := stream.read(1 << 20):
                        gathered.write(block)
                        gathered.flush()
            gathered.flush(is_last=True)
        finally:
            gathered.close()


def _short(name: PurePosixPath) -> str:
    name = name.with_suffix("") if compression_of(Path(name)) else name
    return str(name.with_suffix("") if name.suffix[1:].isalpha() else name)
