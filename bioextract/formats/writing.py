"""Writing in two steps: a worker renders a document, and the one writer puts it in its place."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import IO, Protocol

from xopen import xopen

from bioextract.document import Document
from bioextract.errors import BioextractError, UsageError
from bioextract.formats import conllu_writer, jsonl, standoff
from bioextract.formats.records import STDIN


@dataclass(frozen=True, slots=True)
class Rendered:
    id: str
    files: dict[str, bytes]  # by suffix
    counts: dict[str, int]  # the items of each layer that the document has
    losses: tuple[str, ...] = ()  # what the format could not hold


def render(document: Document, output_format: str) -> Rendered:
    layers = {name: getattr(document, name) for name in ("entities", "relations", "events")}
    counts = {name: len(items) for name, items in layers.items() if items is not None}
    if output_format == "jsonl":
        return Rendered(document.id, {".jsonl": jsonl.render(document).encode()}, counts)
    if document.deleted:
        return Rendered(document.id, {}, counts, ("deleted citations",))
    lost: dict[str, object] = {"sections": document.sections, "metadata": document.meta}
    if output_format == "conllu":
        texts = {".conllu": conllu_writer.render(document)}
        lost |= layers | {"a text that has no words": not texts[".conllu"]}
    else:
        texts = standoff.render(document)
        lost["syntax"] = document.syntax
    files = {suffix: text.encode() for suffix, text in texts.items()}
    return Rendered(document.id, files, counts, tuple(name for name in lost if lost[name]))


class Writer(Protocol):
    def write(self, document: Rendered) -> str | None:
        """Gives a warning, if there is one."""

    def flush(self) -> None: ...


class _LineWriter:
    def __init__(self, stream: IO[bytes]) -> None:
        self.stream = stream

    def write(self, document: Rendered) -> str | None:
        self.stream.writelines(document.files.values())
        return None

    def flush(self) -> None:
        self.stream.flush()


class _FolderWriter:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.used: set[str] = set()  # without case, as some file systems compare names

    def write(self, document: Rendered) -> str | None:
        if not document.files:
            return None
        wanted = standoff.file_stem(document.id)
        stems = (wanted if n == 1 else f"{wanted}~{n}" for n in count(1))
        stem = next(stem for stem in stems if stem.casefold() not in self.used)
        self.used.add(stem.casefold())
        for suffix, content in document.files.items():
            (self.folder / (stem + suffix)).write_bytes(content)
        return None if stem == wanted else f"the id {document.id} is repeated; wrote it as {stem}"

    def flush(self) -> None:
        """Each file is closed as soon as it is written."""


@contextmanager
def open_writer(
    output_format: str, output: Path | None, inputs: Sequence[Path], force: bool
) -> Iterator[Writer]:
    if output is None or output == STDIN:
        if output_format == "standoff":
            raise UsageError("--format standoff writes files; name their folder with -o")
        yield _LineWriter(sys.stdout.buffer)
        return
    spare_inputs(output, inputs, "-o")
    if output_format == "standoff":
        if output.exists() and not output.is_dir():
            raise UsageError(f"{output} is a file; --format standoff writes a folder")
        if not force and any(path.suffix in standoff.SUFFIXES for path in output.glob("*")):
            raise BioextractError(f"{output} holds earlier output; add --force to overwrite it")
        output.mkdir(parents=True, exist_ok=True)
        yield _FolderWriter(output)
        return
    if output.is_dir():
        raise UsageError(f"{output} is a folder; --format {output_format} writes one file")
    if not force and output.is_file() and output.stat().st_size:
        raise BioextractError(f"{output} exists already; add --force to overwrite it")
    output.parent.mkdir(parents=True, exist_ok=True)
    with xopen(output, "wb", threads=0) as stream:
        yield _LineWriter(stream)


def spare_inputs(output: Path, inputs: Sequence[Path], option: str) -> None:
    target = output.resolve()
    for path in inputs:
        if path == STDIN:
            clash = output.is_file() and os.path.samestat(output.stat(), os.fstat(0))
        elif path.is_dir():
            clash = target.is_relative_to(path.resolve())
        else:
            beside = path.suffix in standoff.SUFFIXES and target == path.resolve().parent
            clash = beside or (output.exists() and output.samefile(path))
        if clash:
            raise UsageError(
                f"writing to {output} would change the input {path}; choose another {option}"
            )
