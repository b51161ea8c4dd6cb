"""Finding a table's header and its delimiter, below any title."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from bioextract.formats.abstracts import BODY_FIELDS, ID_FIELDS, TITLE_FIELDS
from bioextract.formats.fields import Fields, folded
from bioextract.formats.streams.rows import Dialect, as_text

SUFFIXES = (".csv", ".tsv", ".tab", ".psv")
_DELIMITERS = "\t,;|"
_STATED = re.compile(r'"?sep=([^\s\w"]|\t)"?[,;\s]*', re.IGNORECASE)  # Excel's
_LONGEST_HEADER = 32_768
_LONGEST_NAME = 200
_NAME = re.compile(r"[^\W\d][\w ()/.#-]{0,40}")


class Header(NamedTuple):
    index: int  # type: ignore[assignment]  # among the lines that are not blank
    dialect: Dialect
    names: list[str]
    is_sure: bool  # it has two kinds of column that we know, which no line of prose has


def dialects(lines: Sequence[bytes]) -> list[Dialect]:
    """Those to try on the last of these lines."""
    stated = _STATED.fullmatch(as_text(lines[0][:100]))
    line = as_text(lines[-1])
    return [
        Dialect(mark, is_padded=line.count(mark) == line.count(f"{mark} ") > 0)
        for mark in (stated[1] if stated else _DELIMITERS)
    ]


def header_at(lines: Sequence[bytes], fields: Fields) -> Header | None:
    """The last of these lines, if it names a column of text."""
    if len(lines[-1]) > _LONGEST_HEADER:
        return None
    kinds: list[Iterable[str]] = [TITLE_FIELDS, BODY_FIELDS]
    if fields.text:
        kinds = [[folded(name)] for name in fields.text]
    line, found = as_text(lines[-1]), []
    for dialect in dialects(lines):
        names = [name.strip().strip('"') for name in dialect.cells(line)]
        keys = set(map(folded, names))
        texts = sum(not keys.isdisjoint(kind) for kind in kinds)
        if texts and all(len(name) <= _LONGEST_NAME for name in names):
            has_id = not keys.isdisjoint((*ID_FIELDS, folded(fields.id or "id")))
            found.append(Header(len(lines) - 1, dialect, names, texts + has_id > 1))
    # For a single column, any delimiter would do. That of a tab leaves commas in the text.
    return max(found, key=lambda header: (header.is_sure, len(header.names)), default=None)


def best_header(lines: Sequence[bytes], fields: Fields) -> Header | None:
    """A title such as `Abstract` yields to a later line that names more."""
    headers = filter(None, (header_at(lines[: n + 1], fields) for n in range(len(lines))))
    fitting = (header for header in headers if header.is_sure or _fits(header, lines))
    return max(fitting, key=lambda h: (h.is_sure, len(h.names) > 1), default=None)


def _fits(header: Header, lines: Sequence[bytes]) -> bool:
    """A row in which some cell says `text` is no header."""
    is_named = all(_NAME.fullmatch(name) or not name for name in header.names)
    return is_named or header.index == 0 or _STATED.fullmatch(as_text(lines[0][:100])) is not None


def columns_of(lines: Sequence[bytes]) -> list[str]:
    """The first row, or better one of names, for a table without a known header."""
    rows = (d.cells(as_text(line[:_LONGEST_HEADER])) for line in lines[:5] for d in dialects(lines))
    named = [row for row in rows if row]
    return max(named, key=lambda row: (len(row) > 1, all(map(_NAME.fullmatch, row))))


def is_grid(lines: Sequence[bytes]) -> bool:
    """Whether lines without a known header are rows with text in them, and not prose."""
    for dialect in map(Dialect, _DELIMITERS):
        rows = [dialect.cells(as_text(line[:_LONGEST_HEADER])) for line in lines[:4]]
        if len(rows) < 2 or len(rows[0]) < 2 or any(len(row) != len(rows[0]) for row in rows):
            continue
        has_ids = all(re.fullmatch(r"\S*[0-9]\S*", row[0]) for row in rows)
        names = rows[0][not rows[0][0] :]  # pandas leaves its index unnamed
        is_header = len(names) > 1 and all(map(_NAME.fullmatch, names))
        has_text = any(cell.count(" ") > 1 for row in rows for cell in row)
        is_spaced = any(cell.startswith(" ") for row in rows for cell in row)
        if has_text and not is_spaced and (has_ids or is_header):
            return True
    return False
