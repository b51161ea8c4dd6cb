"""A file of JSON: an object on each line, or documents that are laid out in any other way."""

import re
from collections.abc import Collection, Iterator
from itertools import islice, pairwise
from pathlib import Path

import ujson

from bioextract.formats import jsonl
from bioextract.formats.fields import Fields
from bioextract.formats.layouts.selection import requiring_text
from bioextract.formats.records import Record, stem, suffix
from bioextract.formats.streams import json_values
from bioextract.formats.streams.cursor import Cursor

LINE_SUFFIXES = (".jsonl", ".ndjson", ".jsonlines")
_CONTINUATION = re.compile(rb'\s|["}\],]')


def read(path: Path, cursor: Cursor, layers: Collection[str], fields: Fields) -> Iterator[Record]:
    reader = jsonl.Reader(path, layers, fields)
    if _is_by_line(path, cursor, reader.shape):
        return requiring_text(jsonl.read(path, cursor.lines(), layers, fields), path)
    values = enumerate(json_values.values(cursor, reader.shape), 1)
    name = stem(path)
    records = (record for n, value in values for record in reader.records(value, f"{name}-{n}"))
    return requiring_text(records, path)


def is_object(line: bytes) -> bool:
    try:
        return line.lstrip().startswith(b"{") and ujson.loads(line.decode(errors="replace")) != 0
    except ValueError:
        return False


def _is_by_line(path: Path, cursor: Cursor, shape: json_values.Shape) -> bool:
    """A good first line settles it, so that a pipe is not kept waiting for a second."""
    opening = cursor.opening()
    first = next(opening, b"").strip()
    if is_object(first):
        return True
    rest = list(islice(opening, 4))
    are_objects = list(map(is_object, rest))
    if first != b"[" and any(one and other for one, other in pairwise(are_objects)):
        return True
    if first.startswith(b"["):
        return suffix(path) in LINE_SUFFIXES and first.endswith(b"]") and bool(rest)
    if not first.startswith(b"{"):
        return suffix(path) != ".json" or any(are_objects)
    cursor.skip_blanks()
    if json_values.is_wrapper(cursor, shape):
        return False
    if rest:
        return are_objects[0] or not (_CONTINUATION.match(rest[0]) or first.endswith(b"["))
    return suffix(path) != ".json" and first != b"{"
