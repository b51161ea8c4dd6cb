"""What every reader shares: opening a file, and turning a bad record into a report."""

import re
import sys
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from bioextract.document import Document, Origin, find_fault
from bioextract.errors import BioextractError, RecordError
from bioextract.formats import limits
from bioextract.formats.streams import compression
from bioextract.formats.streams.cursor import Cursor, Line
from bioextract.formats.streams.encoding import as_utf8

STDIN = Path("-")
_SURROGATE = re.compile("[\ud800-\udfff]")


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


class Block(list[Line]):
    """The lines of one record, of which no more are held than a record may have."""

    def __init__(self, lines: Iterable[Line] = ()) -> None:
        self._size = 0
        self.is_whole = True
        for line in lines:
            self.add(line)

    def add(self, line: Line) -> None:
        self._size += len(line[1]) + limits.LINE_OVERHEAD
        if self.is_whole:
            self.append(line)
        if isinstance(line[1], limits.Sample) or self._size > limits.MAX_RECORD_BYTES:
            self.is_whole = False

    def content(self) -> bytes:
        if self.is_whole:
            return b"\n".join(line for _, line in self)
        start = (line[: limits.SAMPLE_BYTES] for _, line in self[:100])
        return limits.Sample(b"\n".join(start)[: limits.SAMPLE_BYTES])


def source_name(path: Path) -> str:
    return "<stdin>" if path == STDIN else _printable(str(path))


def _printable(name: str) -> str:
    """Python spells the bytes of a file name that are not UTF-8 as halves of surrogate pairs."""
    return name if name.isascii() else _SURROGATE.sub(lambda m: f"%{ord(m[0]) & 0xFF:02X}", name)


def uncompressed(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in compression.SUFFIXES else path


def suffix(path: Path) -> str:
    return uncompressed(path).suffix.lower()


def stem(path: Path) -> str:
    """What names the records of this file that have no id."""
    return "stdin" if path == STDIN else uncompressed(path).stem


def rejected(path: Path, line: int | None, cause: str, content: bytes) -> Rejected:
    is_whole = not isinstance(content, limits.Sample)
    return Rejected(source_name(path), line, _printable(cause[:1000]), bytes(content), is_whole)


def checked(
    build: Callable[[], Document],
    path: Path,
    line: int | None = None,
    content: bytes | Block | None = None,
    allow_bare: bool = True,
) -> Record:
    """The document that `build` returns if it is consistent, and the reason why not otherwise.

    Without `content`, the record is the whole of the file that is at fault.
    """
    try:
        if isinstance(content, limits.Sample) or not getattr(content, "is_whole", True):
            raise RecordError(limits.TOO_LARGE)
        document = build()
        if len(document.text) > limits.MAX_TEXT_CHARACTERS:
            raise RecordError(limits.TOO_LONG)
        if fault := find_fault(document) or (not allow_bare and bare_fault(document)):
            raise RecordError(fault)
    except RecordError as error:
        if isinstance(error, LocatedError):
            path, line = error.path, error.line
        if content is None:
            content = file_content(path)
        data = content.content() if isinstance(content, Block) else content
        return rejected(path, line, str(error), data)
    return replace(document, id=_printable(document.id), origin=Origin(source_name(path), line))


def bare_fault(document: Document) -> str | None:
    cause = f"the annotations of {document.id} come without their text or their entities"
    return cause if document.bare else None


@contextmanager
def opened(path: Path, warn: Callable[[str], None] | None = None) -> Iterator[Cursor]:
    """A file or stdin, decompressed and in UTF-8. A read that fails names the file."""
    with closing(_chunks(path, warn)) as chunks:
        yield Cursor(chunks)


def _chunks(path: Path, warn: Callable[[str], None] | None) -> Generator[bytes, None, None]:
    # A private handle on stdin: a thread blocked in sys.stdin's own would abort Python's exit.
    target = sys.stdin.fileno() if path == STDIN else path
    try:
        with open(target, "rb", buffering=0, closefd=path != STDIN) as stream:
            raw = iter(partial(stream.read, compression.CHUNK_BYTES), b"")
            content = compression.decompressed(raw, is_named_archive=uncompressed(path) != path)
            yield from as_utf8(compression.decompressed(content), warn)  # browsers gzip a .gz
    except (OSError, compression.DamagedError) as error:
        raise unreadable(path, getattr(error, "strerror", None) or error) from error


def unreadable(path: Path, cause: object) -> BioextractError:
    return BioextractError(f"cannot read {source_name(path)}: {cause}")


def numbered_lines(path: Path) -> Iterator[Line]:
    """The lines of a file, counted from 1, without their ends or a byte-order mark."""
    with opened(path) as cursor:
        yield from cursor.lines()


def whole_lines(path: Path, lines: Iterable[Line]) -> Block:
    """The lines of a file that is one record."""
    block = Block()
    for line in lines:
        block.add(line)
        if not block.is_whole:
            raise LocatedError(path, None, limits.TOO_LARGE)
    return block


def remainder(cursor: Cursor, limit: int) -> bytes:
    """All that is left, or a `Sample` of it if that is more than the limit."""
    while len(cursor.data) <= limit and cursor.more():
        pass
    return cursor.sample() if len(cursor.data) > limit else cursor.take(len(cursor.data))


def file_content(path: Path) -> bytes:
    if not path.is_file():
        return b""
    with opened(path) as cursor:
        return remainder(cursor, limits.MAX_RECORD_BYTES)


def lines_at_any_end(path: Path) -> Block:
    """The lines of one record's file. A carriage return alone ends one too, as it does in brat."""
    lines = whole_lines(path, numbered_lines(path))
    return whole_lines(
        path, enumerate((part for _, line in lines for part in line.split(b"\r")), 1)
    )


def decode(data: bytes, path: Path, line: int | None = None) -> str:
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError as error:
        cause = (
            f"not UTF-8 (byte {data[error.start]:#x} at position {error.start}); save it as UTF-8"
        )
        raise LocatedError(path, line, cause) from error


def read_text(path: Path) -> str:
    """A document's text, exactly as its file has it."""
    with opened(path) as cursor:
        data = remainder(cursor, 4 * limits.MAX_TEXT_CHARACTERS)
    if (
        isinstance(data, limits.Sample)
        or len(text := decode(data, path)) > limits.MAX_TEXT_CHARACTERS
    ):
        raise LocatedError(path, None, limits.TOO_LONG)
    return text


def places_before_windows(text: str) -> list[int]:
    """Where each character is now, by its offset before a byte-order mark and CRLF were added."""
    return [match.start() for match in re.finditer(r"(?s)(?!\A\ufeff|\r\n).", text)]


def first_line(path: Path) -> bytes:
    """The start of a file's first line that is not blank, to tell its format by.

    A pipe is left unread, and a fault is left for the reader to raise.
    """
    if path == STDIN or not path.is_file():
        return b""
    with opened(path) as cursor:
        return next(cursor.opening(), b"")[:4096].strip()


def mention_text(text: str, parts: tuple[tuple[int, int], ...]) -> str:
    """A mention as line formats quote it: its parts joined, and any space as one blank."""
    return " ".join(" ".join(text[start:end] for start, end in parts).split())


def unspaced(label: str) -> str:
    """A label as one field of a line."""
    return "_".join(label.split()) or "_"
