"""CSV and TSV, as databases export them and as spreadsheets save them."""

import ast
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice, zip_longest
from pathlib import Path

from bioextract.document import Document
from bioextract.errors import RecordError
from bioextract.formats import abstracts
from bioextract.formats.abstracts import BODY_FIELDS, ID_FIELDS, PMID_FIELDS, TITLE_FIELDS
from bioextract.formats.fields import Fields, by_folded_key, folded
from bioextract.formats.layouts.selection import Selection
from bioextract.formats.layouts.table_header import Header
from bioextract.formats.records import Record, checked, decode, source_name, stem
from bioextract.formats.streams.cursor import Cursor
from bioextract.formats.streams.rows import Row, rows

# How pandas, R, SQL, Excel and Scopus write that there is none.
_NULLS = frozenset(
    (*r"NaN nan NA N/A n/a #N/A <NA> NULL null None \N".split(), "[No abstract available]")
)
_AS_A_FLOAT = re.compile(r"([0-9]+)[.,]0{1,2}")
_GROUPED = re.compile(r"[1-9][0-9]{0,2}(?:[,.' \xa0\u202f][0-9]{3})+")
_SCIENTIFIC = re.compile(r"([1-9])(?:[.,]([0-9]+))?[eE]\+([0-9]{1,2})")
_AS_A_FORMULA = re.compile(r'="(.*)"')  # how an export keeps Excel from rounding
# A list of strings, as JSON, Python and numpy print one.
_ESCAPE = r"""\\(?:[\\'"nrt]|x[0-9a-f]{2}|u[0-9a-fA-F]{4}|U000[0-9a-f]{5})"""
_STRING = re.compile(rf"""'(?:[^'\\\r\n\0]|{_ESCAPE})*+'|"(?:[^"\\\r\n\0]|{_ESCAPE})*+\"""")
_LIST = re.compile(rf"\[(?:(?:{_STRING.pattern}),?\s*+)*+\]")


def read(path: Path, cursor: Cursor, header: Header, fields: Fields) -> Iterator[Record]:
    lines = cursor.lines()
    list(islice((line for line in lines if line[1].strip()), header.index + 1))
    table = _Table(path, header, fields)
    found = rows(lines, header.dialect, len(header.names), table.has_id)
    for number, row in enumerate(filter(table.is_record, found), 1):
        yield checked(partial(table.document, row, number), path, row.lines[0][0], row.lines)


class _Table:
    def __init__(self, path: Path, header: Header, fields: Fields) -> None:
        self._path, self._stem, self._names = path, stem(path), header.names
        self._selection = Selection(path, fields)
        keys = list(map(folded, header.names))
        wanted = (*map(folded, filter(None, [fields.id])), *ID_FIELDS)
        self._ids = [keys.index(key) for key in wanted if key in keys]
        texts = set(map(folded, fields.text)) or {*TITLE_FIELDS, *BODY_FIELDS}
        self._texts = [index for index, key in enumerate(keys) if key in texts]
        self._repeated = next((keys[n] for n in self._texts if keys.count(keys[n]) > 1), None)

    def has_id(self, cells: list[str]) -> bool:
        return bool(re.fullmatch(r"\S*[0-9]\S*", cells[self._ids[0] if self._ids else 0][:100]))

    def is_record(self, row: Row) -> bool:
        """Blank rows are none, nor is the header where joined files or pages repeat it."""
        if row.cells is None or not row.lines.is_whole:
            return True
        cells = [cell.strip() for cell in row.cells]
        return any(cells) and cells != self._names

    def document(self, row: Row, number: int) -> Document:
        for line, data in row.lines:
            decode(data, self._path, line)
        record = self._record(cells := self._cells(row))
        name = abstracts.id_in(by_folded_key(record)) or f"{self._stem}-{number}"
        selection = self._selection
        if selection.fields.text:
            document = Document(name, "", meta=abstracts.meta_from(by_folded_key(record)))
        else:
            document = selection.noting_unread(abstracts.abstract_from(record, name), record)
        if selection:
            document = selection.applied(document, record)
        if self._repeated:
            message = f"several columns are named {self._repeated}; the first with a value is read"
            document = selection.warned(document, message, "repeated columns")
        if len(cells) <= self._texts[-1]:
            message = (
                f"line {row.lines[0][0]} ends before its column {self._names[self._texts[-1]]}"
            )
            document = selection.warned(
                document, f"{message}, which is read as empty", "short rows"
            )
        if row.has_rows_inside:
            place = f"{source_name(self._path)}:{row.lines[0][0]}"
            message = f"{place}: a quoted cell holds lines that look like rows; is its mark stray?"
            document = replace(document, warnings=(*document.warnings, message))
        return document

    def _cells(self, row: Row) -> list[str]:
        if row.cells is None:
            raise RecordError('a quotation mark is not closed; inside a quoted cell, write ""')
        width = len(self._names)
        if any(map(str.strip, row.cells[width:])) or len(row.cells) <= self._texts[0]:
            raise RecordError(
                f"the row has {len(row.cells)} cells, but the header has {width}; "
                "a cell with a delimiter or a line break in it needs quotation marks"
            )
        return row.cells[:width]

    def _record(self, cells: list[str]) -> dict[str, str | None]:
        values = [None if cell.strip() in _NULLS else cell for cell in cells]
        for index in self._ids:
            if index < len(values) and (cell := values[index]) and cell.strip():
                values[index] = _id(cell.strip(), self._names[index])
                break
        for index in self._texts:
            if index < len(values) and (cell := values[index]) and _LIST.fullmatch(cell):
                values[index] = _unlisted(cell)
        record: dict[str, str | None] = {}
        for name, value in zip_longest(self._names, values):
            record[name] = record.get(name) or value
        return record


def _unlisted(cell: str) -> str:
    text = " ".join(filter(None, map(ast.literal_eval, _STRING.findall(cell))))
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # JSON's pairs


def _id(cell: str, column: str) -> str:
    """An id that was taken for a number on its way through pandas or a spreadsheet."""
    if match := _AS_A_FLOAT.fullmatch(cell) or _AS_A_FORMULA.fullmatch(cell):
        return match[1]
    if folded(column) in PMID_FIELDS and _GROUPED.fullmatch(cell):
        return re.sub(r"\D", "", cell)
    if match := _SCIENTIFIC.fullmatch(cell):
        digits, size = match[1] + (match[2] or ""), int(match[3]) + 1
        if len(digits) < size or digits[size:].strip("0"):
            raise RecordError(f"the id {cell} has lost digits; export the column {column} as text")
        return digits[:size]
    return cell
