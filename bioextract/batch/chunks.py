"""Cutting a stream of records into chunks.

The cuts depend on the input alone. A chunk decides which sentences share a batch, and so how
sums are rounded: that is why the output's bytes do not depend on the number of workers.
"""

from collections.abc import Iterable, Iterator

from bioextract.document import Document
from bioextract.formats.records import Record

CHUNK_CHARACTERS = 50_000  # some 32 abstracts: enough sentences to batch with little padding
LARGE_CHUNK_CHARACTERS = 20 * CHUNK_CHARACTERS  # to fill a GPU, or a compressor's window
CHUNK_RECORDS = 512


def chunks(records: Iterable[Record], characters: int = CHUNK_CHARACTERS) -> Iterator[list[Record]]:
    """If the reader fails, what it gave before is still handed on."""
    chunk: list[Record] = []
    size = 0
    try:
        for record in records:
            chunk.append(record)
            size += _size(record)
            if size >= characters or len(chunk) >= CHUNK_RECORDS:
                yield chunk
                chunk, size = [], 0
    except Exception:
        if chunk:
            yield chunk
        raise
    if chunk:
        yield chunk


def is_full(chunk: list[Record], characters: int) -> bool:
    """Whether it would have ended here however the input went on."""
    return len(chunk) >= CHUNK_RECORDS or sum(map(_size, chunk)) >= characters


def _size(record: Record) -> int:
    return len(record.text if isinstance(record, Document) else record.content)
