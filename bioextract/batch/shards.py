"""Sharing an input among the jobs of an array, which need not know of each other."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from bioextract.batch.chunks import chunks
from bioextract.formats.records import Record


class Shard(NamedTuple):
    number: int  # from 1
    total: int

    @property
    def label(self) -> str:
        return f"shard-{self.number:0{len(str(self.total))}}-of-{self.total}"

    def has_file(self, name: str) -> bool:
        """By its name alone, so that a file stays with its shard when others arrive."""
        digest = hashlib.sha256(os.fsencode(name)).digest()
        return int.from_bytes(digest[:8]) % self.total == self.number - 1

    def own_records(self, records: Iterable[Record]) -> Iterator[Record]:
        """Whole chunks, in turn. Cut again, they give the same chunks, and so the same scores."""
        for index, chunk in enumerate(chunks(records)):
            if index % self.total == self.number - 1:
                yield from chunk
