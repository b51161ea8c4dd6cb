"""brat's annotation.conf, and the names it allows: https://brat.nlplab.org/configuration.html"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from bioextract.document import Document, Entity, Event, Relation
from bioextract.formats.records import numbered_lines
from bioextract.formats.standoff_lines import FLAGS

FILES = ("annotation.conf", "visual.conf")
_OVERLAP = "<OVERLAP>\tArg1:<ANY>, Arg2:<ANY>, <OVL-TYPE>:<ANY>"
_LIKE_AN_ESCAPE = "_(?=x[0-9A-F]{2})"


def escape(label: str) -> str:
    """A label in the characters of brat's type names: CPR:3 becomes CPR_x3A_3."""
    return re.sub(rf"[^A-Za-z0-9_-]|^-|{_LIKE_AN_ESCAPE}", _code, label) or "_"


def escape_value(value: str) -> str:
    """An attribute's value, without what the configuration splits or expands."""
    return re.sub(rf"[\s,|<]|{_LIKE_AN_ESCAPE}", _code, value)


def escape_id(entry: str) -> str:
    """A database id as one field of a line."""
    return re.sub(rf"\s|{_LIKE_AN_ESCAPE}", _code, entry)


def _code(match: re.Match[str]) -> str:
    return f"_x{ord(match[0]):02X}_"


def unescape(written: str) -> str:
    def character(match: re.Match[str]) -> str:
        code = int(match[1], 16)
        return match[0] if code > 0x10FFFF or 0xD800 <= code < 0xE000 else chr(code)

    return re.sub("_x([0-9A-F]{2,6})_", character, written) if "_x" in written else written


class Types(NamedTuple):
    """The types that a collection's annotation.conf declares."""

    entities: frozenset[str] = frozenset()
    relations: frozenset[str] = frozenset()
    events: frozenset[str] = frozenset()


def find_types(folder: Path) -> Types:
    """From the nearest annotation.conf in or above the folder, which is the one brat takes."""
    folder = folder.resolve()
    paths = (parent / FILES[0] for parent in (folder, *folder.parents))
    if (path := next(filter(Path.is_file, paths), None)) is None:
        return Types()
    names: dict[str, set[str]] = defaultdict(set)
    section = ""
    for _, data in numbered_lines(path):
        line = data.decode(errors="replace").strip()
        if line.startswith("["):
            section = line.strip("[]")
        elif (name := re.match(r"\w[^\s|]*", line)) and name[0] not in ("Equiv", "ENTITY-NESTING"):
            names[section].add(unescape(name[0]))
    return Types(*(frozenset(names[section]) for section in Types._fields))


class Declaration(NamedTuple):
    """One fact that the configuration must state. Their number grows with the labels alone."""

    section: str  # "spans" for those that are no mentions
    name: str
    role: str = ""
    filler: str = ""
    roles: tuple[str, ...] = ()  # a relation's, in their order


def declarations(document: Document) -> Iterator[Declaration]:
    entities, events = document.entities or (), document.events or ()
    types = {name: e.type for e in events for name in (e.trigger.id, e.id)}
    types |= {e.id: e.type for e in entities}
    for entity in entities:
        yield Declaration("entities" if entity.given else "spans", entity.type)
    for event in events:
        yield Declaration("events", event.type)
        for role, ref in event.args:
            yield Declaration("events", event.type, role, types[ref])
    for r in document.relations or ():
        for role, ref in zip(r.roles, (r.head, r.tail), strict=True):
            yield Declaration("relations", r.type, role, types[ref], r.roles)
    for ref in (ref for group in document.equivalences for ref in group):
        for role in ("Arg1", "Arg2"):
            yield Declaration("equivalences", "Equiv", role, types[ref], ("Arg1", "Arg2"))
    items: list[Entity | Event | Relation] = [*entities, *events, *(document.relations or ())]
    for item in items:
        for name, value in item.attributes:
            yield Declaration("attributes", name, "Arg", item.type)
            if isinstance(value, str) and value:
                yield Declaration("attributes", name, "Value", value)


def render(declared: Iterable[Declaration]) -> dict[str, str]:
    """The configuration files by name. visual.conf shows escaped labels as they are meant."""
    # section -> (name, a relation's roles) -> role -> fillers, as written
    sections: dict[str, dict[tuple[str, tuple[str, ...]], dict[str, set[str]]]] = defaultdict(dict)
    labels = set()
    for section, name, role, filler, roles in declared:
        fillers = sections[section].setdefault((escape(name), roles), defaultdict(set))
        if role:
            is_value = (section, role) == ("attributes", "Value")
            key = _event_role(role) if section == "events" else role
            fillers[key].add(escape_value(filler) if is_value else escape(filler))
        labels |= {name, role}
    for section, targets in (("events", "<EVENT>"), ("relations", "<RELATION>")):
        for flag in FLAGS if sections[section] else ():
            sections["attributes"].setdefault((flag, ()), defaultdict(set))["Arg"].add(targets)
    # A span of an event's type is a trigger that no event uses.
    sections["entities"] |= {key: {} for key in sections["spans"] if key not in sections["events"]}

    def entries(section: str) -> Iterator[str]:
        for (name, roles), fillers in sorted(sections[section].items()):
            args = ", ".join(
                f"{escape(role) if roles else role}:{'|'.join(sorted(fillers[role]))}"
                for role in roles or sorted(fillers)
            )
            yield f"{name}\t{args}".rstrip()

    equivalences = [f"{line}, <REL-TYPE>:symmetric-transitive" for line in entries("equivalences")]
    annotation = _file(
        entities=entries("entities"),
        relations=[_OVERLAP, *entries("relations"), *equivalences],
        events=entries("events"),
        attributes=entries("attributes"),
    )
    shown = [
        f"{escape(label)} | {label}"
        for label in sorted(labels)
        if label != escape(label) and label.isprintable() and re.fullmatch(r"[^\s|<!][^|<]*", label)
    ]
    if not shown:
        return {FILES[0]: annotation}
    drawing = ["SPAN_DEFAULT\tfgColor:black, bgColor:lightgreen, borderColor:darken"]
    visual = _file(labels=shown, drawing=[*drawing, "ARC_DEFAULT\tcolor:black"])
    return {FILES[0]: annotation, FILES[1]: visual}


def _event_role(role: str) -> str:
    """Theme* covers Theme, Theme2 and so on. A role that ends in a digit cannot repeat."""
    base = escape(role).rstrip("0123456789")
    return f"{base}*" if base else f"{role}?"


def _file(**sections: Iterable[str]) -> str:
    return "\n".join("\n".join([f"[{name}]", *lines, ""]) for name, lines in sections.items())
