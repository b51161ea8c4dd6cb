"""A recipe's TOML as dataclasses. A mistake is a ValueError that names its key."""

import tomllib
from dataclasses import MISSING, fields, is_dataclass
from pathlib import Path
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

from bioextract.card import shipped_recipes

_TYPE_NAMES = {
    dict: "a table",
    list: "a list",
    str: "a string",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
}


def read_tables(path: Path, derived: tuple[Path, ...] = ()) -> dict[str, Any]:
    """The file's tables, laid over those of its `base`: a file beside it, or a shipped recipe."""
    tables = tomllib.loads(path.read_text("utf-8"))
    if "base" not in tables:
        return tables
    name, derived = build(str, tables.pop("base"), "base"), (*derived, path.resolve())
    base = path.parent / name
    if not base.is_file():
        base = shipped_recipes().get(name, base)
    if base.resolve() in derived:
        raise ValueError(f"{name} is its own base")
    return dict(_overlay(read_tables(base, derived), tables))


def _overlay(below: Any, above: Any) -> Any:
    if not (isinstance(below, dict) and isinstance(above, dict)):
        return above
    return below | {key: _overlay(below.get(key), value) for key, value in above.items()}


def build(kind: Any, value: Any, place: str) -> Any:
    """A TOML value as the annotated type `kind`."""
    if get_origin(kind) is UnionType:
        kind = get_args(kind)[0]
    if hasattr(kind, "SHORT_FOR") and isinstance(value, str):
        value = {kind.SHORT_FOR: [value]}
    expected = dict if is_dataclass(kind) else get_origin(kind) or kind
    if expected is float and type(value) is int:
        value = float(value)
    if type(value) is not expected:
        raise ValueError(f"{place} must be {_TYPE_NAMES[expected]}")
    if isinstance(value, int | float) and value < 0:
        raise ValueError(f"{place} must not be negative")
    if is_dataclass(kind):
        return _build_table(kind, value, f"{place}." if place else "")
    if expected is list:
        return [build(get_args(kind)[0], item, f"{place}[{i}]") for i, item in enumerate(value)]
    if expected is dict:
        return {k: build(get_args(kind)[1], item, f"{place}.{k}") for k, item in value.items()}
    return value


def _build_table(kind: Any, table: dict[str, Any], prefix: str) -> Any:
    hints = get_type_hints(kind)
    types = {entry.name: hints[entry.name] for entry in fields(kind)}
    for key in table.keys() - types.keys():
        raise ValueError(f"unknown key {prefix}{key}; the keys are {', '.join(types)}")
    for entry in fields(kind):
        if entry.name not in table and entry.default is entry.default_factory is MISSING:
            raise ValueError(f"{prefix}{entry.name} is missing")
    return kind(**{key: build(types[key], value, prefix + key) for key, value in table.items()})
