"""Decompressing by content.

The file objects of the standard library, which xopen returns, take a damaged later member of an
xz or bzip2 archive for its end. Its decompressors, fed member by member, let nothing pass.
"""

import bz2
import lzma
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from itertools import chain
from typing import Protocol

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

SUFFIXES = (".gz", ".bz2", ".xz", ".zst", ".bgz", ".zstd")
CHUNK_BYTES = 65_536


class DamagedError(Exception):
    """The bytes cannot be made sense of from here on."""


class _Decompressor(Protocol):
    @property
    def eof(self) -> bool: ...
    @property
    def needs_input(self) -> bool: ...
    @property
    def unused_data(self) -> bytes: ...
    def decompress(self, data: bytes, max_length: int) -> bytes: ...


class _GzipDecompressor:
    def __init__(self) -> None:
        self._zlib = zlib.decompressobj(zlib.MAX_WBITS | 16)
        self.eof, self.needs_input, self.unused_data = False, True, b""

    def decompress(self, data: bytes, max_length: int) -> bytes:
        chunk = self._zlib.decompress(self._zlib.unconsumed_tail + data, max_length)
        self.eof, self.unused_data = self._zlib.eof, self._zlib.unused_data
        self.needs_input = len(chunk) < max_length
        return chunk


_KINDS: dict[str, tuple[re.Pattern[bytes], Callable[[], _Decompressor]]] = {
    "gzip": (re.compile(rb"\x1f\x8b"), _GzipDecompressor),
    "bzip2": (re.compile(rb"BZh[1-9]"), bz2.BZ2Decompressor),
    "xz": (re.compile(rb"\xfd7zX"), lzma.LZMADecompressor),
    "zstd": (re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18"), zstd.ZstdDecompressor),
}
_MAGIC_BYTES = 4
_CUT_MAGIC = re.compile(rb"\x1f|BZh|\xfd(7z?)?|\x28\xb5\x2f?")
_REMEDY = "download or copy it again"


def decompressed(chunks: Iterator[bytes], is_named_archive: bool = False) -> Iterator[bytes]:
    """The content of an archive, or the chunks as they are if they are none."""
    head = at_least(_MAGIC_BYTES, chunks)
    if _kind(head):
        yield from _members(head, chunks)
    elif _CUT_MAGIC.fullmatch(head) or (is_named_archive and len(head) < _MAGIC_BYTES):
        raise DamagedError(f"the archive is {'truncated' if head else 'empty'}; {_REMEDY}")
    else:
        yield from filter(None, chain([head], chunks))


def at_least(size: int, chunks: Iterator[bytes], head: bytes = b"") -> bytes:
    """Fewer bytes only at the end. A pipe may deliver them one at a time."""
    while len(head) < size and (chunk := next(chunks, b"")):
        head += chunk
    return head


def _kind(head: bytes) -> str | None:
    return next((kind for kind, (magic, _) in _KINDS.items() if magic.match(head)), None)


def _members(data: bytes, chunks: Iterator[bytes]) -> Iterator[bytes]:
    while data:
        if (kind := _kind(data)) is None:
            raise DamagedError(f"the archive is damaged or truncated after a whole part; {_REMEDY}")
        member = _KINDS[kind][1]()
        while not member.eof:
            if member.needs_input and not data and not (data := next(chunks, b"")):
                raise DamagedError(f"the {kind} archive is truncated; {_REMEDY}")
            try:
                chunk, data = member.decompress(data, CHUNK_BYTES), b""
            except (OSError, zlib.error, lzma.LZMAError, zstd.ZstdError) as error:
                raise DamagedError(f"the {kind} archive is damaged ({error}); {_REMEDY}") from error
            if chunk:
                yield chunk
        unpadded = (rest.lstrip(b"\0") for rest in chain([member.unused_data], chunks))
        data = at_least(_MAGIC_BYTES, chunks, next(filter(None, unpadded), b""))
