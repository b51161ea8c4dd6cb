"""Putting rendered documents in their place: in files that hold many, or in files of their own."""

import json
import re
import unicodedata
import zlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Protocol

from bioextract.formats import biodrb_writer, brat, brat_config, standoff
from bioextract.formats.growing_file import GrowingFile, writing_to
from bioextract.formats.rendering import Frame, Rendered

FOLDER_FORMATS = {"standoff": standoff.SUFFIXES, "brat": brat.SUFFIXES, "biodrb": (".txt",)}
LONGEST_STEM = 200  # bytes


class Writer(Protocol):
    @property
    def files(self) -> Mapping[str, GrowingFile]:
        """The caller opens, flushes and closes them. Their marks are all of the writer's state."""

    def start(self) -> None:
        """Once the files are open."""

    def write(self, document: Rendered) -> str | None:
        """Gives a warning, if there is one."""

    def end(self, is_complete: bool) -> None: ...


class StreamWriter:
    def __init__(self, files: Mapping[str, GrowingFile], frames: Mapping[str, Frame]) -> None:
        self.files, self._frames = files, frames
        self._ids: set[str] = set()  # only where several files are joined by them

    def start(self) -> None:
        """A file's opening waits for its first document, so an empty file is one with none."""

    def write(self, document: Rendered) -> str | None:
        for key, content in document.files.items():
            if content:
                file, frame = self.files[key], self._frames[key]
                file.write((frame.opening if file.is_empty else frame.separator) + content)
        if len(document.files) > 1:
            if document.id in self._ids:
                return f"the id {document.id} is repeated, so the tables cannot tell its rows apart"
            self._ids.add(document.id)
        return None

    def end(self, is_complete: bool) -> None:
        """An unfinished file stays unclosed, so that no parser takes it for a whole one."""
        for key, file in self.files.items() if is_complete else ():
            frame = self._frames[key]
            file.write(frame.opening * file.is_empty + frame.closing)


class FolderWriter:
    """With a journal, which lists the names taken and the types met, it can be resumed."""

    def __init__(
        self,
        folder: Path,
        output_format: str,
        declared: Iterable[brat_config.Declaration] = (),
        journal: Path | None = None,
    ) -> None:
        """`declared` goes into brat's annotation.conf, beside what the documents hold."""
        self.files = {"journal": GrowingFile(journal)} if journal else {}
        self._folder, self._format, self._journal = folder, output_format, journal
        self._used: set[str] = set()
        self._repeats: dict[str, int] = {}
        self._declarations = set(declared)

    def start(self) -> None:
        for subfolder in subfolders(self._format) or ("",):
            (self._folder / subfolder).mkdir(parents=True, exist_ok=True)
        for line in self._journal.read_bytes().splitlines() if self._journal else ():
            key, *declared = json.loads(line)
            self._used.add(key)
            for section, name, role, filler, roles in declared:
                declaration = brat_config.Declaration(section, name, role, filler, tuple(roles))
                self._declarations.add(declaration)

    def write(self, document: Rendered) -> str | None:
        if not document.files:
            return None
        stem = wanted = _file_stem(document.id)
        while _key(stem) in self._used:
            self._repeats[wanted] = self._repeats.get(wanted, 1) + 1
            stem = f"{wanted}~{self._repeats[wanted]}"
        for key, content in document.files.items():
            subfolder, _, suffix = key.rpartition("/")
            _write_file(self._folder / subfolder / (stem + suffix), content)
        new = sorted(document.declarations - self._declarations)
        self._used.add(_key(stem))
        self._declarations.update(new)
        for journal in self.files.values():
            journal.write(json.dumps([_key(stem), *new]).encode() + b"\n")
        return None if stem == wanted else f"the id {document.id} is repeated; wrote it as {stem}"

    def end(self, is_complete: bool) -> None:
        """What an interrupted run wrote opens in brat too."""
        if self._format == "brat" and self._used:
            for name, content in brat_config.render(self._declarations).items():
                _write_file(self._folder / name, content.encode())


def subfolders(output_format: str) -> tuple[str, ...]:
    return tuple(biodrb_writer.FOLDERS) if output_format == "biodrb" else ()


def _write_file(path: Path, content: bytes) -> None:
    with writing_to(path):
        path.unlink(missing_ok=True)  # it may be a link to a file elsewhere
        path.write_bytes(content)


def _key(stem: str) -> str:
    """Some file systems compare names without regard to case or composition."""
    return unicodedata.normalize("NFC", stem).casefold()


def _file_stem(name: str) -> str:
    """An id as a file name that stays in its folder. The readers undo the escapes."""
    stem = re.sub(r'^\.|[\x00-\x1f\x7f/\\%<>"|?*]', lambda match: f"%{ord(match[0]):02X}", name)
    if len(data := stem.encode()) > LONGEST_STEM:
        return f"{data[:LONGEST_STEM].decode(errors='ignore')}~{zlib.crc32(data):08x}"
    return stem
