"""Ids, texts and other values, in the shapes that exports give them."""

import math
from typing import Any

from bioextract.errors import RecordError
from bioextract.formats import limits
from bioextract.formats.fields import by_folded_key
from bioextract.formats.layouts.structured import Part

# Where converters of XML put an element's own text: `#text` folds to the first, `_` is xml2js's.
_TEXT_KEYS = ("text", "abstracttext", "_", "$", "value", "content")
# Keys and elements that hold an abstract's parts, and are no label of theirs.
_HOLDERS = frozenset(
    "sec section sections p para paragraph paragraphs part parts sentence sentences".split()
)


def is_null(value: Any) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value))


def id_from(value: Any, key: str) -> str | None:
    if isinstance(value, dict):
        value = _own_text(by_folded_key(value), otherwise=value)
    if isinstance(value, float) and value.is_integer():  # a table library's idea of a PMID
        value = int(value)
    if is_null(value):
        return None
    if type(value) not in (str, int):
        raise RecordError(f"the field {key!r} must be a string or a whole number")
    return str(value) if str(value).strip() else None


def _own_text(fields: dict[str, Any], otherwise: Any) -> Any:
    return next((fields[key] for key in _TEXT_KEYS if key in fields), otherwise)


def parts_from(value: Any, key: str, depth: int = 0) -> list[Part]:
    """A string, a list of them, or labelled parts, as `{"label", "text"}` or `{LABEL: TEXT}`."""
    if isinstance(value, str):
        return [Part(value)] if value else []
    if is_null(value):
        return []
    if depth > limits.MAX_KEPT_DEPTH:
        raise _too_deep(key)
    if isinstance(value, list):
        return [part for item in value for part in parts_from(item, key, depth + 1)]
    if not isinstance(value, dict):
        raise RecordError(f"the field {key!r} must be a string, not {type(value).__name__}")
    fields = by_folded_key(value)
    if not fields.keys().isdisjoint(_TEXT_KEYS):
        parts = parts_from(_own_text(fields, None), key, depth + 1)
        label, category = (str(fields.get(name) or "") for name in ("label", "nlmcategory"))
        return [Part(joined(parts), label, category)] if label or category else parts
    if any(label.isdigit() for label in value):
        raise RecordError(f"the field {key!r} holds a whole column; save with orient='records'")
    parts = []
    for label, text in value.items():
        inner = parts_from(text, key, depth + 1)
        parts += inner if label in _HOLDERS else [Part(joined(inner), label)]
    return parts


def joined(parts: list[Part]) -> str:
    return " ".join(part.written for part in parts if part.text)


def kept(value: Any, key: str, depth: int = 0) -> Any:
    """A value that passes through, as strict JSON."""
    if depth > limits.MAX_KEPT_DEPTH:
        raise _too_deep(key)
    if isinstance(value, dict):
        return {name: kept(item, key, depth + 1) for name, item in value.items()}
    if isinstance(value, list):
        return [kept(item, key, depth + 1) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _too_deep(key: str) -> RecordError:
    limit = limits.MAX_KEPT_DEPTH
    return RecordError(f"the field {key!r} is nested deeper than the limit of {limit}")
