"""Writing the lines that BioNLP standoff and brat share."""

import re
from collections.abc import Callable, Iterator
from itertools import count
from typing import NamedTuple

from bioextract.document import Curated, Document, Entity, Event, Relation, Span, Trigger
from bioextract.formats.standoff_lines import FLAGS, NO_RESOURCE, NOTE


class Dialect(NamedTuple):
    id_pattern: str  # what may follow the T, E or R
    flag_prefix: str
    label: Callable[[str], str]  # a type, a role or an attribute's name, as written
    value: Callable[[str], str]  # an attribute's value, as written
    entry: Callable[[str], str]  # a database id, as written
    quote: Callable[[str, tuple[Span, ...]], tuple[tuple[Span, ...], str]]  # parts and their text


def render_lines(document: Document, dialect: Dialect) -> tuple[str, str]:
    """The lines about the given entities, and all the others."""
    entities, events = document.entities or (), document.events or ()
    relations = document.relations or ()
    valid_id = _id_maker(document, dialect.id_pattern)
    ids = {e.id: valid_id(e.id, "T") for e in entities}
    ids |= {e.id: valid_id(e.id, "E") for e in events}
    ids |= {r.id: valid_id(r.id, "R") for r in relations}
    label = dialect.label

    def span_line(name: str, kind: str, parts: tuple[Span, ...]) -> str:
        parts, quote = dialect.quote(document.text, parts)
        offsets = ";".join(f"{start} {end}" for start, end in parts)
        return f"{name}\t{label(kind)} {offsets}\t{quote}"

    given = [span_line(ids[e.id], e.type, e.parts) for e in entities if e.given]
    rest = ["*\tEquiv " + " ".join(ids[ref] for ref in group) for group in document.equivalences]
    rest += [span_line(ids[e.id], e.type, e.parts) for e in entities if not e.given]
    triggers: dict[tuple[Trigger, str], str] = {}
    taken = set(ids.values())
    for event in events:
        if (event.trigger, event.type) not in triggers:
            own = event.trigger.id or ""
            name = valid_id("" if own in taken else own, "T")
            taken.add(name)
            ids.setdefault(own, name)
            triggers[event.trigger, event.type] = name
            rest.append(span_line(name, event.type, event.trigger.parts))
    for event in events:
        args = "".join(f" {label(role)}:{ids[ref]}" for role, ref in event.args)
        trigger = triggers[event.trigger, event.type]
        rest.append(f"{ids[event.id]}\t{label(event.type)}:{trigger}{args}")
    for r in relations:
        head, tail = f"{label(r.roles[0])}:{ids[r.head]}", f"{label(r.roles[1])}:{ids[r.tail]}"
        rest.append(f"{ids[r.id]}\t{label(r.type)} {head} {tail}")
    numbers = {prefix: count(1) for prefix in "AMN#"}
    items: list[Entity | Event | Relation] = [*entities, *events, *relations]
    for item in items:
        lines = given if isinstance(item, Entity) and item.given else rest
        for prefix, content in additions(item, ids[item.id], dialect):
            lines.append(f"{prefix}{next(numbers[prefix])}\t{content}")
    return "".join(f"{line}\n" for line in given), "".join(f"{line}\n" for line in rest)


def additions(item: Curated, name: str, dialect: Dialect) -> Iterator[tuple[str, str]]:
    """The prefix of the id, and the rest of the line, for each thing that is said of an item."""
    for label, flag in FLAGS.items():
        if getattr(item, flag, False):
            yield dialect.flag_prefix, f"{label} {name}"
    for label, value in item.attributes:
        written = f" {dialect.value(value)}" if isinstance(value, str) and value else ""
        yield "A", f"{dialect.label(label)} {name}{written}"
    for link in item.normalisations:
        entry = dialect.entry(link.id)
        if entry.startswith((NO_RESOURCE, "Referent:")) or not re.match(r".+:.", entry):
            entry = NO_RESOURCE + entry
        yield "N", f"{dialect.label(link.type)} {name} {entry}\t{' '.join(link.name.splitlines())}"
    for line in item.note.splitlines():
        yield "#", f"{NOTE} {name}\t{line}"


def _id_maker(document: Document, pattern: str) -> Callable[[str, str], str]:
    """Gives an id itself if the format allows it, and otherwise one above all those in use."""
    names = [e.id for e in document.entities or ()] + [r.id for r in document.relations or ()]
    names += [name for e in document.events or () for name in (e.id, e.trigger.id or "")]

    def highest(prefix: str) -> int:
        return max((int(n[1:]) for n in names if re.fullmatch(rf"{prefix}\d{{1,9}}", n)), default=0)

    fresh = {prefix: count(highest(prefix) + 1) for prefix in "TER"}

    def valid_id(name: str, prefix: str) -> str:
        return name if re.fullmatch(prefix + pattern, name) else f"{prefix}{next(fresh[prefix])}"

    return valid_id
