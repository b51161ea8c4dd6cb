"""Cutting JSON into its records, without parsing them.

An event parser would stop at the first NaN or bad byte, and could neither give a record's own
bytes nor refuse a huge string before holding it. So only brackets and quotes are followed here.
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from bioextract.formats import limits
from bioextract.formats.streams.compression import DamagedError
from bioextract.formats.streams.cursor import Cursor, end_of

_IN_STRING = rb'(?:[^"\\\n]++|\\.)*+'
_STRING = re.compile(_IN_STRING)
_UP_TO_BRACKET = re.compile(rb'(?:[^"{}\[\]]++|"' + _IN_STRING + rb'")*+')
_SCALAR = re.compile(rb"[^\s,{}\[\]\"]*+")
_SPACE = re.compile(rb"\s*+")
_OPENERS, _QUOTE = b"{[", ord('"')
_WRAPPER_DEPTH = 4


class MalformedError(DamagedError):
    def __init__(self, cursor: Cursor, position: int, cause: str) -> None:
        self.line = cursor.line + cursor.data.count(b"\n", 0, position)
        self.is_cut_off = position >= len(cursor.data)
        state = "cut off" if self.is_cut_off else f"malformed ({cause})"
        super().__init__(f"the JSON is {state} in line {self.line}; mend it, or export it again")


class _TooLargeError(Exception):
    pass


class Value(NamedTuple):
    line: int
    content: bytes
    key: bytes = b""  # where records are the values of an object, and their ids its keys


class Shape(NamedTuple):
    """What tells an object that is a record from one that only wraps records."""

    is_record: Callable[[bytes], bool]  # given a whole object
    is_text_key: Callable[[bytes], bool]
    holds_records: Callable[[bytes, bytes], bool]  # given a list's key and its first item
    is_id: Callable[[bytes], bool]  # given a key


def values(cursor: Cursor, shape: Shape) -> Iterator[Value]:
    """The records of one JSON document, or of several in a row."""
    while first := cursor.skip_blanks():
        if first in b",\x1e":  # between the lines of an array, or of RFC 7464's sequences
            cursor.drop(1)
        elif first == b"[":
            yield from _items(cursor)
        elif first != b"{":
            raise MalformedError(cursor, 0, "expected { or [")
        elif is_wrapper(cursor, shape):
            yield from _members(cursor, shape, 1)
        else:
            yield _take(cursor)


def is_wrapper(cursor: Cursor, shape: Shape) -> bool:
    """Whether the object at the cursor holds records and is none itself. Nothing is taken."""
    try:
        if not _leads_to_records(cursor, 0, shape, 1):
            return False
    except (MalformedError, _TooLargeError):
        return False
    try:
        # Its text may come after the list. One that is too large to look through is no record.
        end = _end(cursor, 0, min(limits.MAX_TEXT_CHARACTERS, limits.MAX_RECORD_BYTES))
    except (MalformedError, _TooLargeError):
        return True
    return not shape.is_record(bytes(cursor.data[:end]))


def _leads_to_records(cursor: Cursor, position: int, shape: Shape, depth: int) -> bool:
    position = _past_space(cursor, position + 1)
    while cursor.data[position] == _QUOTE:
        key, position = _key(cursor, position)
        if shape.is_text_key(key):
            return False
        if _holds_records(cursor, position, key, shape, depth):
            return True
        position = _past_space(cursor, _end(cursor, position))
        if cursor.data[position] != ord(","):
            break
        position = _past_space(cursor, position + 1)
    return False


def _holds_records(cursor: Cursor, position: int, key: bytes, shape: Shape, depth: int) -> bool:
    if cursor.data[position] == ord("{"):
        if shape.is_id(key):
            return shape.is_record(bytes(cursor.data[position : _end(cursor, position)]))
        return depth < _WRAPPER_DEPTH and _leads_to_records(cursor, position, shape, depth + 1)
    if cursor.data[position] != ord("["):
        return False
    start = _past_space(cursor, position + 1)
    if cursor.data[start] != ord("{"):
        return cursor.data[start] == ord("]") and shape.holds_records(key, b"")
    return shape.holds_records(key, b"") or shape.holds_records(
        key, bytes(cursor.data[start : _end(cursor, start)])
    )


def _members(cursor: Cursor, shape: Shape, depth: int) -> Iterator[Value]:
    is_keyed = False
    for _ in _entries(cursor, b"}"):
        try:
            key, position = _key(cursor, 0)
        except _TooLargeError:
            raise MalformedError(cursor, 0, "a key is too long") from None
        cursor.drop(position)
        is_object = cursor.data.startswith(b"{")
        try:
            holds = _holds_records(cursor, 0, key, shape, depth)
        except _TooLargeError:
            yield _take(cursor)
            continue
        if is_object and (is_keyed or (holds and shape.is_id(key))):
            is_keyed = True
            yield _take(cursor)._replace(key=key)
        elif holds:
            yield from _members(cursor, shape, depth + 1) if is_object else _items(cursor)
        else:
            _skip(cursor)


def _items(cursor: Cursor) -> Iterator[Value]:
    for _ in _entries(cursor, b"]"):
        line = cursor.line
        try:
            yield _take(cursor)
        except MalformedError as error:
            # Where each record has its own line, one with a stray quote costs only that line.
            end = cursor.data.find(b"\n")
            if error.is_cut_off or error.line != line or end < 0:
                raise
            if cursor.data[_past_space(cursor, end)] not in b"{]":
                raise
            yield Value(line, cursor.take(end))


def _entries(cursor: Cursor, closer: bytes) -> Iterator[None]:
    """Stops at each entry of the array or object at the cursor, for the caller to take it."""
    cursor.drop(1)
    while (first := cursor.skip_blanks()) != closer:
        if first == b",":
            cursor.drop(1)
        elif first in b"}]":
            raise MalformedError(cursor, 0, f"expected {closer.decode()}")
        else:
            yield
    cursor.drop(1)


def _take(cursor: Cursor) -> Value:
    line = cursor.line
    try:
        return Value(line, cursor.take(_end(cursor, 0)))
    except _TooLargeError:
        sample = cursor.sample()
        _skip(cursor)
        return Value(line, sample)


def _skip(cursor: Cursor) -> None:
    cursor.drop(_end(cursor, 0, discards=True))


def _key(cursor: Cursor, position: int) -> tuple[bytes, int]:
    """A member's key, and where its value starts."""
    if cursor.data[position] != _QUOTE:
        raise MalformedError(cursor, position, "expected a key")
    end = _end(cursor, position)
    colon = _past_space(cursor, end)
    if cursor.data[colon] != ord(":"):
        raise MalformedError(cursor, colon, "expected a colon")
    return bytes(cursor.data[position + 1 : end - 1]), _past_space(cursor, colon + 1)


def _past_space(cursor: Cursor, position: int) -> int:
    while (position := end_of(_SPACE, cursor.data, position)) == len(cursor.data):
        if position > limits.MAX_RECORD_BYTES:
            raise MalformedError(cursor, position - 1, "nothing but spaces")
        if not cursor.look_further():
            raise MalformedError(cursor, position, "")
    return position


def _end(cursor: Cursor, position: int, limit: int = 0, discards: bool = False) -> int:
    """Where the value that starts here ends. To skip one of any size, discard what is passed."""
    data, limit, depth = cursor.data, limit or limits.MAX_RECORD_BYTES, 0
    pattern = _SCALAR
    if data[position] == _QUOTE or data[position] in _OPENERS:
        depth = int(data[position] != _QUOTE)
        pattern, position = _UP_TO_BRACKET if depth else _STRING, position + 1
    while True:
        position = end_of(pattern, data, position)
        if position > limit and not discards:
            raise _TooLargeError
        if position + (pattern is _STRING and data.startswith(b"\\", position)) >= len(data):
            if discards:
                cursor.drop(position)
                position = 0
            if not cursor.look_further():
                raise MalformedError(cursor, len(data), "")
            continue
        byte = data[position]
        if pattern is _SCALAR:
            return position
        if pattern is _STRING and byte != _QUOTE:
            raise MalformedError(cursor, position, "a string is not closed")
        if byte == _QUOTE:
            pattern = _UP_TO_BRACKET if pattern is _STRING else _STRING
        else:
            depth += 1 if byte in _OPENERS else -1
        position += 1
        if not depth:
            return position
