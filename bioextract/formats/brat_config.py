"""brat's annotation.conf, and the names it allows: https://brat.nlplab.org/configuration.html"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from bioextract.document import DISCOURSE_KINDS, Document, Entity, Event, Relation
from bioextract.formats.records import numbered_lines
from bioextract.formats.standoff_lines import FLAGS

FILES = ("annotation.conf", "visual.conf")
_OVERLAP = "<OVERLAP>\tArg1:<ANY>, Arg2:<ANY>, <OVL-TYPE>:<ANY>"
LIKE_AN_ESCAPE = "_(?=x[0-9A-F]{2})"

# The names that the discourse layer reserves.
DISCOURSE_EVENTS = {kind: f"Discourse_{kind}" for kind in DISCOURSE_KINDS}
ARGUMENT = "Discourse_argument"
DISCOURSE_FIELDS = {field: f"Discourse_{field}" for field in ("sense", "sense2", "inserted")}
TRIGGER = "Discourse_trigger"
_STAND_INS = {
    name: name.replace("_", "_x5F_")
    for name in (*DISCOURSE_EVENTS.values(), ARGUMENT, *DISCOURSE_FIELDS.values(), TRIGGER)
}
_RESERVED = {stand_in: name for name, stand_in in _STAND_INS.items()}
# brat drops the digits at the end of an event's role, and would take Arg1 and Arg2 for one role.
ARGUMENT_ROLES = ("Arg1_span", "Arg2_span")
_DISCOURSE_LABELS = [
    *(f"{name} | {kind}" for kind, name in DISCOURSE_EVENTS.items()),
    f"{ARGUMENT} | Argument | Arg",
    *(f"{role} | {role.removesuffix('_span')}" for role in ARGUMENT_ROLES),
    *(f"{name} | {field.capitalize()}" for field, name in DISCOURSE_FIELDS.items()),
]
_DISCOURSE_DRAWING = [
    *(f"{name}\tbgColor:#ffd27f" for name in DISCOURSE_EVENTS.values()),
    f"{ARGUMENT}\tbgColor:#e6e6e6",
]


def unreserved(label: str) -> str:
    """A label of another layer, changed if it could be taken for discourse."""
    return _STAND_INS.get(label, label)


def reserved_again(written: str) -> str:
    return _RESERVED.get(written, written)


def escape(label: str) -> str:
    """A label in the characters of brat's type names: CPR:3 becomes CPR_x3A_3."""
    return unreserved(re.sub(rf"[^A-Za-z0-9_-]|^-|{LIKE_AN_ESCAPE}", escaped, label)) or "_"


def escape_value(value: str) -> str:
    """An attribute's value, without what the configuration splits or expands."""
    return re.sub(rf"[\s,|<]|{LIKE_AN_ESCAPE}", escaped, value)


def escape_phrase(phrase: str) -> str:
    """A value that often has spaces, which brat shows as it is written: as_a_result."""
    return re.sub(r"[^\S ]|[,|<_]| (?=x[0-9A-F]{2})", escaped, phrase).replace(" ", "_")


def unescape_phrase(written: str) -> str:
    return re.sub("(_x[0-9A-F]{2,6}_)|_", lambda match: unescape(match[1] or " "), written)


def escape_id(entry: str) -> str:
    """A database id as one field of a line."""
    return re.sub(rf"\s|{LIKE_AN_ESCAPE}", escaped, entry)


def escaped(match: re.Match[str]) -> str:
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
    discourse: bool = False


def find_conf(folder: Path) -> Path | None:
    """The nearest annotation.conf in or above the folder, which is the one brat takes."""
    folder = folder.resolve()
    paths = (parent / FILES[0] for parent in (folder, *folder.parents))
    return next(filter(Path.is_file, paths), None)


def find_types(folder: Path) -> Types:
    if (path := find_conf(folder)) is None:
        return Types()
    names: dict[str, set[str]] = defaultdict(set)
    section = ""
    for _, data in numbered_lines(path):
        line = data.decode(errors="replace").strip()
        if line.startswith("["):
            section = line.strip("[]")
        elif (name := re.match(r"\w[^\s|]*", line)) and name[0] not in ("Equiv", "ENTITY-NESTING"):
            names["discourse" if name[0] in _STAND_INS else section].add(unescape(name[0]))
    entities, relations, events = (frozenset(names[key]) for key in Types._fields[:3])
    return Types(entities, relations, events, discourse=bool(names["discourse"]))


class Declaration(NamedTuple):
    """One fact that the configuration must state. Their number grows with the labels alone."""

    # "spans" for those that are no mentions; under "discourse", names are escaped already
    section: str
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


def discourse_declarations(senses: Iterable[str]) -> Iterator[Declaration]:
    """The types of the discourse layer, with these senses for a curator to choose among."""
    yield Declaration("discourse", ARGUMENT)
    for sense in senses:
        for field in ("sense", "sense2"):
            yield from discourse_attribute(DISCOURSE_FIELDS[field], escape_phrase(sense))


def discourse_attribute(name: str, value: str | bool) -> Iterator[Declaration]:
    """An attribute of discourse relations of any kind, by its name and value as written."""
    yield from (Declaration("discourse", name, "Arg", event) for event in DISCOURSE_EVENTS.values())
    if isinstance(value, str) and value:
        yield Declaration("discourse", name, "Value", value)


def render(declared: Iterable[Declaration]) -> dict[str, str]:
    """The configuration files by name. visual.conf shows escaped labels as they are meant."""
    # section -> (name, a relation's roles) -> role -> fillers, as written
    sections: dict[str, dict[tuple[str, tuple[str, ...]], dict[str, set[str]]]] = defaultdict(dict)
    labels = set()
    has_discourse = False
    for section, name, role, filler, roles in declared:
        if section == "discourse":
            has_discourse = True
            if role:
                sections["attributes"].setdefault((name, ()), defaultdict(set))[role].add(filler)
            continue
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
    if has_discourse:
        sections["entities"][ARGUMENT, ()] = {}
        for name in DISCOURSE_EVENTS.values():
            sections["events"][name, ()] = {role: {ARGUMENT} for role in ARGUMENT_ROLES}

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
    ] + _DISCOURSE_LABELS * has_discourse
    if not shown:
        return {FILES[0]: annotation}
    drawing = ["SPAN_DEFAULT\tfgColor:black, bgColor:lightgreen, borderColor:darken"]
    drawing += _DISCOURSE_DRAWING * has_discourse
    visual = _file(labels=shown, drawing=[*drawing, "ARC_DEFAULT\tcolor:black"])
    return {FILES[0]: annotation, FILES[1]: visual}


def _event_role(role: str) -> str:
    """Theme* covers Theme, Theme2 and so on. A role that ends in a digit cannot repeat."""
    base = escape(role).rstrip("0123456789")
    return f"{base}*" if base else f"{role}?"


def _file(**sections: Iterable[str]) -> str:
    return "\n".join("\n".join([f"[{name}]", *lines, ""]) for name, lines in sections.items())
