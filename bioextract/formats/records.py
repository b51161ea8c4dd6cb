"""What every reader shares: opening a file, and turning a bad record into a report."""

import codecs
import lzma
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from xopen import xopen

from bioextract.document import Document, find_fault
from bioextract.errors import BioextractError, RecordError

STDIN = Path("-")


@dataclass(frozen=True, slots=True)
class Rejected:
    """A record that could not be used."""

    source: str
    line: int | None
    cause: str
    content: bytes = field(default=b"", compare=False)  # the record, as the input has it
    is_whole: bool = True  # False if the record is too large to hold, and `content` is its start

    def __str__(self) -> str:
        place = self.source if self.line is None else f"{self.source}:{self.line}"
        return f"{place}: {self.cause}"


Record = Document | Rejected


class LocatedError(RecordError):
    """A fault in one line or file of a record that has several."""

    def __init__(self, path: Path, line: int | None, cause: str) -> None:
        super().__init__(cause)
        self.path, self.line = path, line


def source_name(path: Path) -> str:
    return "<stdin>" if path == STDIN else str(path)


def checked(build: Callable[[], Document], path: Path, line: int | None = None) -> Record:
    """The document that `build` returns if it is consistent, and the reason why not otherwise."""
    try:
        document = build()
    except LocatedError as error:
        return Rejected(source_name(error.path), error.line, str(error))
    except RecordError as error:
        return Rejected(source_name(path), line, str(error))
    fault = find_fault(document)
    return document if fault is None else Rejected(source_name(path), line, fault)


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """A file or stdin, decompressed if need be. A read that fails names the file."""
    # A private handle on stdin: a thread blocked in sys.stdin's own would abort Python's exit.
    source = open(sys.stdin.fileno(), "rb", closefd=False) if path == STDIN else path  # noqa: SIM115
    try:
        # With threads, xopen lets some truncated archives pass in silence.
        with xopen(source, "rb", threads=0) as stream:
            yield stream
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        cause = getattr(error, "strerror", None) or error
        raise BioextractError(f"cannot read {source_name(path)}: {cause}") from error


def numbered_lines(path: Path) -> Iterator[tuple[int, bytes]]:
    """The lines of a UTF-8 file, counted from 1, without their ends or a byte-order mark."""
    with open_bytes(path) as stream:
        for number, line in enumerate(stream, 1):
            if number == 1 and line.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
                raise BioextractError(f"{source_name(path)} is UTF-16; save it as UTF-8")
            yield number, line.removeprefix(codecs.BOM_UTF8).rstrip(b"\r\n")


def lines_at_any_end(path: Path) -> Iterator[tuple[int, bytes]]:
    """Like `numbered_lines`, but a carriage return alone ends a line too, as it does in brat."""
    return enumerate((part for _, line in numbered_lines(path) for part in line.split(b"\r")), 1)


def decode(data: bytes, path: Path, line: int | None = None) -> str:
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError as error:
        cause = f"not UTF-8 (byte {data[error.start]:#x} at position {error.start})"
        raise LocatedError(path, line, cause) from error


def read_text(path: Path) -> str:
    """A document's text, exactly as its file has it."""
    with open_bytes(path) as stream:
        return decode(stream.read(), path)


def places_before_windows(text: str) -> list[int]:
    """Where each character is now, by its offset before a byte-order mark and CRLF were added."""
    return [match.start() for match in re.finditer(r"(?s)(?!\A\ufeff|\r\n).", text)]


def first_line(path: Path) -> bytes:
    """The start of a file's first line that is not blank, to tell its format by."""
    with open_bytes(path) as stream:
        return stream.read(4096).removeprefix(codecs.BOM_UTF8).strip().partition(b"\n")[0].strip()


def mention_text(text: str, parts: tuple[tuple[int, int], ...]) -> str:
    """A mention as line formats quote it: its parts joined, and any space as one blank."""
    return " ".join(" ".join(text[start:end] for start, end in parts).split())


def unspaced(label: str) -> str:
    """A label as one field of a line."""
    return "_".join(label.split()) or "_"
