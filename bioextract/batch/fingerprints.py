"""Telling whether an input or a model is still the one that a run began with.

Resume state holds these values, so how they are computed is part of its format.
"""

import hashlib
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from bioextract.errors import BioextractError
from bioextract.formats.records import Record, Rejected


class Fingerprint(NamedTuple):
    stamp: str = ""  # of the files' sizes and times: if it holds, they need not be read
    content: str = ""

    @classmethod
    def of(cls, files: Sequence[Path]) -> "Fingerprint":
        return cls(_stamp(files), _content(files))

    def fits(self, files: Sequence[Path]) -> bool:
        """A copy with the same bytes fits too."""
        return self.stamp == _stamp(files) or self.content == _content(files)


def model_checksum(folder: Path) -> str:
    return _content(sorted(p for p in folder.rglob("*") if p.suffix in (".json", ".safetensors")))


def extend_checksum(checksum: int, record: Record) -> int:
    """A running checksum of the records themselves, since a pipe has no fingerprint."""
    if isinstance(record, Rejected):
        return zlib.crc32(record.content + b"\n", checksum)
    mentions = [f"{e.id} {e.type} {e.start} {e.end}" for e in record.entities or ()]
    parts = "\0".join([record.id, record.text, *mentions, "\n"])
    return zlib.crc32(parts.encode(errors="surrogatepass"), checksum)


def _stamp(files: Iterable[Path]) -> str:
    stats = (f"{s.st_size} {s.st_mtime_ns} {s.st_ctime_ns}" for s in map(Path.stat, files))
    return hashlib.sha256(" ".join(stats).encode()).hexdigest()


def _content(files: Iterable[Path]) -> str:
    whole = hashlib.sha256()
    for path in files:
        try:
            with path.open("rb") as stream:
                whole.update(hashlib.file_digest(stream, "sha256").digest())
        except OSError as error:
            raise BioextractError(f"cannot read {path}: {error.strerror}") from error
    return whole.hexdigest()
