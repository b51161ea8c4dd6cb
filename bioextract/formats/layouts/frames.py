"""A table that is one JSON object: by column, as pandas saves it by default, or `split`."""

from typing import Any

from bioextract.formats.abstracts import BODY_FIELDS, ID_FIELDS, TITLE_FIELDS
from bioextract.formats.fields import Fields, folded

Json = dict[str, Any]


def rows_of(table: Json, fields: Fields) -> list[tuple[str, Json]] | None:
    """Each row with its label, if it has one; None if the object is no such table."""
    match table:
        case {"columns": [*names], "data": [*rows]}:
            if any(not isinstance(row, list) or len(row) != len(names) for row in rows):
                return None
            return [("", dict(zip(map(str, names), row, strict=True))) for row in rows]
    columns = list(table.values())
    if not columns or not isinstance(first := columns[0], dict | list) or not first:
        return None
    keys = set(map(folded, table))
    if keys.isdisjoint(map(folded, fields.text or (*TITLE_FIELDS, *BODY_FIELDS))):
        return None
    if any(type(column) is not type(first) or len(column) != len(first) for column in columns):
        return None
    if isinstance(first, list):
        # Without a column of ids, the lists may be the sentences of one abstract.
        if keys.isdisjoint((*ID_FIELDS, folded(fields.id or "id"))):
            return None
        return [("", dict(zip(table, row, strict=True))) for row in zip(*columns, strict=True)]
    is_indexed = all(any(map(str.isdigit, label)) for label in first)  # and not `#text` or `AIM`
    if not is_indexed or any(column.keys() != first.keys() for column in columns):
        return None
    return [(label, {name: column[label] for name, column in table.items()}) for label in first]
