"""JSON Lines, and the records of any other JSON. docs/formats.md describes our own keys."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import ujson

from bioextract.errors import RecordError
from bioextract.formats import limits
from bioextract.formats.abstracts import ID_FIELDS
from bioextract.formats.fields import NO_FIELDS, Fields, by_folded_key
from bioextract.formats.jsonl_writer import FORMAT, render
from bioextract.formats.layouts import frames, json_objects
from bioextract.formats.layouts.selection import Selection
from bioextract.formats.records import Record, checked, decode, rejected, stem
from bioextract.formats.streams import json_values
from bioextract.formats.streams.cursor import Cursor, Line
from bioextract.formats.streams.json_values import Value

__all__ = ["FORMAT", "Reader", "read", "render"]

_ESCAPED_SURROGATE = re.compile(rb"\\u[dD][89a-fA-F]")
_WRAPPERS = 3  # a line of arrays of collections of documents


def read(
    path: Path, lines: Iterable[Line], layers: Iterable[str], fields: Fields = NO_FIELDS
) -> Iterator[Record]:
    """Only the annotations of `layers` are read, so a fault in any other rejects nothing."""
    reader, name = Reader(path, layers, fields), stem(path)
    for number, line in lines:
        if line and (not line.isspace() or isinstance(line, limits.Sample)):
            yield from reader.records(Value(number, line), f"{name}-{number}")


class Reader:
    def __init__(self, path: Path, layers: Iterable[str], fields: Fields) -> None:
        self.shape = json_objects.shape(fields)
        self._path, self._layers = path, frozenset(layers)
        self._selection = Selection(path, fields)

    def records(self, value: Value, fallback_id: str, depth: int = 0) -> Iterator[Record]:
        """One as a rule, but a value may be a page of results, or objects without a line end."""
        record, fault = None, "expected a JSON object"
        try:
            record = self._parse(value.content)
        except RecordError as error:
            fault = str(error)
        if depth < _WRAPPERS and (inner := self._inside(value, record)) is not None:
            for number, item in enumerate(inner, 1):
                name = f"{fallback_id}.{number}" if len(inner) > 1 else fallback_id
                yield from self.records(item, name, depth + 1)
        elif isinstance(record, dict):
            name = value.key.decode(errors="replace") or fallback_id
            build = partial(json_objects.document_from, record, name, self._layers, self._selection)
            yield checked(build, self._path, value.line, value.content)
        else:
            yield rejected(self._path, value.line, fault, value.content)

    def _parse(self, content: bytes) -> Any:
        if isinstance(content, limits.Sample):
            raise RecordError(limits.TOO_LARGE)
        try:
            record = ujson.loads(decode(content, self._path))
            if _ESCAPED_SURROGATE.search(content):
                ujson.dumps(record, ensure_ascii=False).encode()
        except UnicodeEncodeError as error:
            raise RecordError("holds half of a surrogate pair, which is not a character") from error
        except (ValueError, OverflowError) as error:
            if "depth" in str(error) or "recursion" in str(error):
                cause = f"the JSON is nested deeper than the limit of {limits.MAX_JSON_DEPTH}"
                raise RecordError(cause) from error
            raise RecordError(f"not valid JSON ({error})") from error
        return record

    def _inside(self, value: Value, record: Any) -> list[Value] | None:
        """The objects in a value that is not one record; None if there are no such."""
        is_object = isinstance(record, dict)
        if is_object and (rows := frames.rows_of(record, self._selection.fields)) is not None:
            return [
                Value(value.line, ujson.dumps(row, ensure_ascii=False).encode(), label.encode())
                for label, row in rows
            ]
        if isinstance(value.content, limits.Sample) or (
            is_object and json_objects.is_record(record, self._selection.fields)
        ):
            return None
        cursor = Cursor(iter([value.content]))
        cursor.line = value.line
        items = []
        with suppress(json_values.MalformedError):
            for item in json_values.values(cursor, self.shape):
                if not item.content.startswith(b"{") or item.content == value.content.strip():
                    return None
                items.append(item)
            is_empty_page = is_object and by_folded_key(record).keys().isdisjoint(ID_FIELDS)
            return items if items or is_empty_page else None
        return None
