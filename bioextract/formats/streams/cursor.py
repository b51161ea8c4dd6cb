"""A place in a stream, from which a reader can look ahead without opening it again."""

import codecs
import re
from collections.abc import Iterator

from bioextract.errors import BioextractError
from bioextract.formats import limits

Line = tuple[int, bytes]  # its number, from 1, and its bytes without their end

LOOK_AHEAD_BYTES = 262_144
_LINE_END = re.compile(rb"[\r\n]")
_NOT_CR = re.compile(rb"[^\r]")
_BLANKS = re.compile(rb"(?:\s++|\xef\xbb\xbf)*+")


class Cursor:
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self.data = bytearray()  # what has been read and not yet taken
        self.line = 1  # of the start of `data`
        self.fault: BioextractError | None = None
        self._chunks = chunks

    def more(self) -> bool:
        """Read on. False at the end, and an error if the stream has broken off."""
        if self.look_further():
            return True
        if self.fault:
            raise self.fault
        return False

    def look_further(self) -> bool:
        """Like `more`, but a fault waits until the records before it have been taken."""
        try:
            chunk = next(self._chunks, b"")
        except BioextractError as error:
            self.fault, chunk = error, b""
        self.data += chunk
        return bool(chunk)

    def take(self, size: int) -> bytes:
        with memoryview(self.data) as view:
            taken = bytes(view[:size])
        self.drop(size)
        return taken

    def drop(self, size: int) -> None:
        self.line += self.data.count(b"\n", 0, size)
        del self.data[:size]

    def sample(self) -> limits.Sample:
        return limits.Sample(self.data[: limits.SAMPLE_BYTES])

    def skip_blanks(self) -> bytes:
        """Drop spaces and byte-order marks. The next byte, or none at the end."""
        while True:
            self.drop(end_of(_BLANKS, self.data, 0))
            if not codecs.BOM_UTF8.startswith(self.data[:3]) or not self.more():
                return bytes(self.data[:1])

    def opening(self) -> Iterator[bytes]:
        """The next lines that are not blank, without taking them. The last may be cut short."""
        start = position = 0
        while start < LOOK_AHEAD_BYTES:
            if match := _LINE_END.search(self.data, position, LOOK_AHEAD_BYTES):
                end = match.start()
            else:
                position = len(self.data)
                if position < LOOK_AHEAD_BYTES and self.look_further():
                    continue
                end = min(position, LOOK_AHEAD_BYTES)
            if (line := _unmarked(bytes(self.data[start:end]))).strip():
                yield line
            if not match:
                return
            start = position = end + 1

    def lines(self) -> Iterator[Line]:
        """The remaining lines, less any byte-order mark. An overlong one is a `Sample`."""
        pieces = self._pieces(self._has_cr_ends())
        number, size = self.line, 0
        parts: list[bytes] = []
        for piece in pieces:
            *ended, rest = piece.split(b"\n")
            for part, is_end in [*((part, True) for part in ended), (rest, False)]:
                if size <= limits.MAX_RECORD_BYTES:
                    size += len(part)
                    parts.append(part)
                    if size > limits.MAX_RECORD_BYTES:
                        yield number, _sample(parts)
                    elif is_end:
                        yield number, _joined(parts)
                if is_end:
                    number, size = number + 1, 0
        if any(parts):
            yield number, _joined(parts)

    def _has_cr_ends(self) -> bool:
        """Whether the first line ends in CR alone. In other files, a lone CR is part of a text."""
        position = 0
        while not (end := _LINE_END.search(self.data, position)):
            position = len(self.data)
            if position > limits.MAX_RECORD_BYTES or not self.look_further():
                return False
        position = end.start()
        while not (after := _NOT_CR.search(self.data, position)):
            position = len(self.data)
            if position > end.start() + LOOK_AHEAD_BYTES or not self.look_further():
                return True
        return after[0] != b"\n"

    def _pieces(self, has_cr_ends: bool) -> Iterator[bytes]:
        after_cr = False
        while self.data or self.more():
            piece = self.take(LOOK_AHEAD_BYTES)
            if has_cr_ends:
                rest = piece.removeprefix(b"\n") if after_cr else piece
                after_cr = piece.endswith(b"\r")
                piece = rest.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
            yield piece


def end_of(pattern: re.Pattern[bytes], data: bytearray, position: int) -> int:
    """Where the pattern, which may match nothing, stops."""
    match = pattern.match(data, position)
    return match.end() if match else position


def _unmarked(line: bytes) -> bytes:
    return line.removeprefix(codecs.BOM_UTF8).removeprefix(codecs.BOM_UTF8)


def _joined(parts: list[bytes]) -> bytes:
    """Empties the list, so that a long line is not held twice while it is parsed."""
    line = b"".join(parts)
    parts.clear()
    return _unmarked(line).rstrip(b"\r")


def _sample(parts: list[bytes]) -> limits.Sample:
    start = b""
    for part in parts:
        start += part[: limits.SAMPLE_BYTES - len(start)]
    parts.clear()
    return limits.Sample(start)
