"""The fields that a user names, and how they are found in a record."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import Any

_NO_LETTER = re.compile(r"[\W_]+")
_TWO_LETTERS = re.compile(r"[A-Za-z][\W_]+[A-Za-z]")
_FIELDS_SHOWN = 40


@dataclass(frozen=True, slots=True)
class Fields:
    """What --id-field, --text-field and --keep name. Each is a key, or keys joined by dots."""

    id: str | None = None
    text: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()


NO_FIELDS = Fields()
MISSING: Any = object()


def folded(key: str) -> str:
    """A key without its letter case and punctuation: `PubMed ID` is `pubmed_id`."""
    return _folded(key) if len(key) < 200 else key


@lru_cache(maxsize=4096)
def _folded(key: str) -> str:
    if _TWO_LETTERS.fullmatch(key):  # `A/B` is not the tag `AB`
        return key.lower()
    return "_" * key.startswith("_") + _NO_LETTER.sub("", key).lower() or key


def by_folded_key(record: dict[str, Any]) -> dict[str, Any]:
    """Of keys that differ only in their spelling, the first that has a value counts."""
    fields: dict[str, Any] = {}
    for key, value in record.items():
        if fields.get(name := folded(key)) in (None, ""):
            fields[name] = value
    return fields


def find(record: Any, name: str) -> Any:
    """The value at this path, or MISSING. A path through a list gives a list."""
    if isinstance(record, list):
        items = (find(item, name) for item in record if isinstance(item, dict))
        return [value for value in items if value is not MISSING] or MISSING
    if not isinstance(record, dict):
        return MISSING
    if name in record:
        return record[name]
    for key, value in record.items():
        if key.strip().lower() == name.lower():
            return value
    fields = by_folded_key(record)
    for step in reversed(list(re.finditer(r"[./]", name))):
        inner = record.get(name[: step.start()], fields.get(folded(name[: step.start()])))
        if (value := find(inner, name[step.end() :])) is not MISSING:
            return value
    return fields.get(folded(name), MISSING)


def find_anywhere(record: dict[str, Any], name: str) -> Any:
    """The first match among those that lie least deep, as one names an element of XML."""
    level = [record]
    while level:
        for item in level:
            if (value := find(item, name)) is not MISSING:
                return value
        level = [inner for item in level for inner in _objects(item.values())]
    return MISSING


def _objects(values: Iterable[Any]) -> Iterator[dict[str, Any]]:
    for value in values:
        items = value if isinstance(value, list) else [value]
        yield from (item for item in items if isinstance(item, dict))


def fields_found(record: dict[str, Any]) -> str:
    """A record's keys, and then the paths one level below them, for a message."""
    inner = (
        f"{key}.{name}" for key, value in record.items() for name in next(_objects([value]), ())
    )
    names = [*islice(record, _FIELDS_SHOWN + 1), *islice(inner, _FIELDS_SHOWN)]
    shown = [name[:40] if name.isprintable() else ascii(name[:40]) for name in names]
    shown[_FIELDS_SHOWN:] = ["..."] * (len(names) > _FIELDS_SHOWN)
    return f"fields found: {', '.join(shown) or 'none'}"
