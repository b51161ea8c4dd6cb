"""Writing in two steps: a worker renders a document, and the one writer puts it in its place."""

import os
import re
import sys
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import IO, Protocol

from xopen import xopen

from bioextract.errors import BioextractError, UsageError
from bioextract.formats import (
    biodrb,
    biodrb_writer,
    bionne,
    brat,
    brat_config,
    standoff,
)
from bioextract.formats.records import STDIN
from bioextract.formats.rendering import Rendered

FOLDER_FORMATS = {"standoff": standoff.SUFFIXES, "brat": brat.SUFFIXES, "biodrb": (".txt",)}
LONGEST_STEM = 200  # bytes
_SUFFIXES = {*standoff.SUFFIXES, *brat.SUFFIXES, biodrb.SUFFIX}


def _file_stem(name: str) -> str:
    """An id as a file name that stays in its folder. The readers undo the escapes."""
    stem = re.sub(r'^\.|[\x00-\x1f\x7f/\\%<>"|?*]', lambda match: f"%{ord(match[0]):02X}", name)
    if len(data := stem.encode()) > LONGEST_STEM:
        return f"{data[:LONGEST_STEM].decode(errors='ignore')}~{zlib.crc32(data):08x}"
    return stem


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
    def __init__(self, folder: Path, declared: Iterable[brat_config.Declaration]) -> None:
        self.folder = folder
        self.used: set[str] = set()  # without case, as some file systems compare names
        self.declarations = set(declared)

    def write(self, document: Rendered) -> str | None:
        if not document.files:
            return None
        self.declarations |= document.declarations
        wanted = _file_stem(document.id)
        stems = (wanted if n == 1 else f"{wanted}~{n}" for n in count(1))
        stem = next(stem for stem in stems if stem.casefold() not in self.used)
        self.used.add(stem.casefold())
        for key, content in document.files.items():
            subfolder, _, suffix = key.rpartition("/")
            (self.folder / subfolder / (stem + suffix)).write_bytes(content)
        return None if stem == wanted else f"the id {document.id} is repeated; wrote it as {stem}"

    def flush(self) -> None:
        """Each file is closed as soon as it is written."""


@contextmanager
def open_writer(
    output_format: str,
    output: Path | None,
    inputs: Sequence[Path],
    force: bool,
    declared: Iterable[brat_config.Declaration] = (),
) -> Iterator[Writer]:
    """`declared` goes into brat's annotation.conf, beside what the documents hold."""
    if output is None or output == STDIN:
        if output_format in FOLDER_FORMATS:
            raise UsageError(f"--format {output_format} writes files; name their folder with -o")
        yield _LineWriter(sys.stdout.buffer)
        return
    spare_inputs(output, inputs, "-o")
    if output_format in FOLDER_FORMATS:
        subfolders = biodrb_writer.FOLDERS if output_format == "biodrb" else ("",)
        for subfolder in filter(None, subfolders):
            spare_inputs(output / subfolder, inputs, "-o")
        _check_folder(output, output_format, force)
        for subfolder in subfolders:
            (output / subfolder).mkdir(parents=True, exist_ok=True)
        writer = _FolderWriter(output, declared)
        try:
            yield writer
        finally:  # what an interrupted run wrote opens in brat too
            if output_format == "brat" and writer.used:
                for name, content in brat_config.render(writer.declarations).items():
                    (output / name).write_bytes(content.encode())
        return
    if output.is_dir():
        raise UsageError(f"{output} is a folder; --format {output_format} writes one file")
    if not force and output.is_file() and output.stat().st_size:
        raise BioextractError(f"{output} exists already; add --force to overwrite it")
    output.parent.mkdir(parents=True, exist_ok=True)
    with xopen(output, "wb", threads=0) as stream:
        yield _LineWriter(stream)


def _check_folder(folder: Path, output_format: str, force: bool) -> None:
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file; --format {output_format} writes a folder")
    configs = brat_config.FILES if output_format == "brat" else ()
    found = {p.suffix for p in folder.glob("*") if p.suffix in _SUFFIXES or p.name in configs}
    if others := found & _SUFFIXES - set(FOLDER_FORMATS[output_format]):
        raise BioextractError(
            f"{folder} holds {min(others)} files, which would be mixed up with {output_format} "
            "output; choose another -o"
        )
    trees = [tree for tree in (biodrb.ANNOTATIONS, biodrb.TEXTS) if _holds_files(folder / tree)]
    if trees and output_format != "biodrb":
        raise BioextractError(
            f"{folder} holds BioDRB's {trees[0]}, which would be mixed up with {output_format} "
            "output; choose another -o"
        )
    if (found or trees) and not force:
        raise BioextractError(f"{folder} holds earlier output; add --force to overwrite it")


def _holds_files(folder: Path) -> bool:
    return any(path.is_file() for path in folder.rglob("*"))


def spare_inputs(output: Path, inputs: Sequence[Path], option: str) -> None:
    target = output.resolve()
    for path in (*inputs, *filter(None, map(biodrb.texts_read_with, inputs))):
        if path == STDIN:
            clash = output.is_file() and os.path.samestat(output.stat(), os.fstat(0))
        elif path.is_dir():
            clash = target.is_relative_to(path.resolve())
        else:
            beside = path.suffix in _SUFFIXES and target == path.resolve().parent
            unnamed = any(target.is_relative_to(p.resolve()) for p in _read_with(path))
            clash = beside or unnamed or (output.exists() and output.samefile(path))
        if clash:
            raise UsageError(
                f"writing to {output} would change the input {path}; choose another {option}"
            )


def _read_with(path: Path) -> list[Path]:
    """The files and folders that are read along with this file."""
    if path.suffix in _SUFFIXES:
        return [part for suffix in _SUFFIXES if (part := path.with_suffix(suffix)).exists()]
    return bionne.parts(table) if (table := bionne.entity_table(path)) else []
