"""A file that grows a chunk at a time, and can be cut back to the end of any chunk."""

import bz2
import gzip
import io
import lzma
import os
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from bioextract.errors import BioextractError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_COMPRESSORS: dict[str, Callable[[bytes], bytes]] = {
    ".gz": partial(gzip.compress, compresslevel=6, mtime=0),
    ".bz2": bz2.compress,
    ".xz": lzma.compress,
    ".zst": partial(zstd.compress, options={zstd.CompressionParameter.checksum_flag: 1}),
}
_BLOCK = 1 << 20


class Mark(NamedTuple):
    """A file's state at the end of a chunk."""

    size: int = 0
    crc: int = 0


def compression_of(path: Path) -> str:
    """The suffix that stands for it, or nothing."""
    return path.suffix.lower() if path.suffix.lower() in _COMPRESSORS else ""


@contextmanager
def writing_to(path: Path | str) -> Iterator[None]:
    """A write that fails, as on a full disk, names its file."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise BioextractError(f"cannot write {path}: {error.strerror or error}") from error


class GrowingFile:
    """Each chunk is compressed by itself; all four formats allow for a series of such members."""

    def __init__(self, path: Path | None, compression: str | None = None) -> None:
        """Without a path it is stdout. The compression is by default that of its name."""
        self.path, self.mark = path, Mark()
        self._compression = compression_of(path) if path and compression is None else compression
        self._pending: list[bytes] = []
        self._stream: io.FileIO | None = None

    @property
    def is_empty(self) -> bool:
        return not (self.mark.size or self._pending)

    def holds(self, mark: Mark) -> bool:
        """Whether the file still starts with the bytes that it had at the mark."""
        left, crc = mark.size, 0
        if self.path and self.path.is_file():
            with self.path.open("rb") as stream:
                while left and (block := stream.read(min(left, _BLOCK))):
                    left, crc = left - len(block), zlib.crc32(block, crc)
        return (left, crc) == (0, mark.crc)

    def open(self, mark: Mark | None = None) -> None:
        """Whatever follows the mark is dropped."""
        self.mark = mark or Mark()
        with writing_to(self.path or "stdout"):
            if self.path is None:
                self._stream = io.FileIO(sys.stdout.fileno(), "w", closefd=False)
                return
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._stream = io.FileIO(self.path, "a")
            self._cut_back()

    def _cut_back(self) -> None:
        if self._stream and self.path and self.path.is_file():
            self._stream.truncate(self.mark.size)

    def write(self, data: bytes) -> None:
        if data:
            self._pending.append(data)

    def flush(self, is_last: bool = False) -> None:
        """The chunk is written whole or, if the disk fills, not at all."""
        assert self._stream is not None
        data, self._pending = b"".join(self._pending), []
        if self._compression and (data or (is_last and self.is_empty)):
            data = _COMPRESSORS[self._compression](data)
        try:
            with writing_to(self.path or "stdout"):
                rest = memoryview(data)
                while rest:
                    rest = rest[os.write(self._stream.fileno(), rest) :]
        except BaseException:
            with suppress(OSError):
                self._cut_back()
            raise
        self.mark = Mark(self.mark.size + len(data), zlib.crc32(data, self.mark.crc))

    def sync(self) -> None:
        if self._stream and self.path and self.path.is_file():
            with writing_to(self.path):
                os.fsync(self._stream.fileno())

    def close(self) -> None:
        if self._stream:
            self._stream.close()


def replace_whole(path: Path, data: bytes) -> None:
    """A reader sees the old content or the new, whenever the writer is killed."""
    draft = path.with_name(path.name + "~")
    with writing_to(path):
        with draft.open("wb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(path)
