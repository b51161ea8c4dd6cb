"""BioNLP standoff: ID.txt, ID.a1 (the entities) and ID.a2 (events and relations)."""

import re
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from bioextract.document import Argument, Document, Entity, Event, Relation, Span, Trigger
from bioextract.errors import RecordError
from bioextract.formats.records import (
    LocatedError,
    Record,
    Rejected,
    checked,
    decode,
    mention_text,
    numbered_lines,
    open_bytes,
    unspaced,
)

SUFFIXES = (".txt", ".a1", ".a2")
LONGEST_STEM = 200  # bytes
_FLAGS = {"Negation": "negated", "Speculation": "speculated"}


@dataclass
class _Annotations:
    """The lines of one document, before their references are resolved."""

    spans: list[Entity] = field(default_factory=list)  # entities and triggers alike
    events: list[tuple[str, str, str, tuple[Argument, ...]]] = field(default_factory=list)
    relations: list[Relation] = field(default_factory=list)
    flags: set[tuple[str, str]] = field(default_factory=set)
    equivalences: list[tuple[str, ...]] = field(default_factory=list)


def read(files: Iterable[Path], layers: Iterable[str]) -> Iterator[Record]:
    """The documents that these files belong to. The .a2 is opened only for its own layers."""
    layers = frozenset(layers)
    for base in dict.fromkeys(path.with_suffix("") for path in files):
        txt, a1, a2 = (base.with_name(base.name + suffix) for suffix in SUFFIXES)
        wanted = [a1] * ("entities" in layers) + [a2] * bool({"relations", "events"} & layers)
        present = [path for path in wanted if path.exists()]
        if wanted and not present and (brat := txt.with_suffix(".ann")).exists():
            yield checked(partial(_document, txt, [brat]), brat)
        else:
            yield checked(partial(_document, txt, present), present[-1] if present else txt)


def _document(txt: Path, files: list[Path]) -> Document:
    text = None
    if txt.exists():
        with open_bytes(txt) as stream:
            text = decode(stream.read(), txt)
    found = _Annotations()
    for path in files:
        for number, data in numbered_lines(path):
            line = decode(data, path, number)
            try:
                _read_line(line, found, text, given=path.suffix != ".a2")
            except RecordError as error:
                raise LocatedError(path, number, str(error)) from error
            except (ValueError, IndexError) as error:
                raise LocatedError(path, number, f"malformed line {line[:60]!r}") from error
    has_a1, has_a2 = (any(path.suffix == end for path in files) for end in (".a1", ".a2"))
    events = _events(found)
    triggers = {event.trigger.id for event in events}
    entities = tuple(span for span in found.spans if span.id not in triggers)
    relations = tuple(replace(r, **_flags(r.id, found)) for r in found.relations)
    return Document(
        unquote(txt.stem),
        text or "",
        entities=entities if has_a1 or entities else None,
        relations=relations or None,
        events=events if events or (has_a2 and not relations) else None,
        equivalences=tuple(found.equivalences),
        bare=text is None or (has_a2 and not has_a1 and _refers_elsewhere(found)),
    )


def _refers_elsewhere(found: _Annotations) -> bool:
    known = {span.id for span in found.spans} | {event[0] for event in found.events}
    references = {arg.ref for *_, args in found.events for arg in args}
    references |= {ref for relation in found.relations for ref in (relation.head, relation.tail)}
    return not references <= known


def _read_line(line: str, found: _Annotations, text: str | None, given: bool) -> None:
    if not line.strip() or line[0] in "#N":
        return
    name, body, *quoted = line.split("\t", 2)
    label, *fields = body.split()
    if name[0] == "T":
        parts = tuple(_offsets(part) for part in " ".join(fields).split(";"))
        if given and text is not None and quoted:
            _check_quote(name, quoted[0], text, parts)
        start, end = min(parts)[0], max(end for _, end in parts)
        spans = parts if len(parts) > 1 else ()
        found.spans.append(Entity(name, label, start, end, spans=spans, given=given))
    elif name[0] == "E":
        kind, trigger = _argument(label)
        found.events.append((name, kind, trigger, tuple(map(_argument, fields))))
    elif name[0] == "R":
        head, tail = map(_argument, fields)
        roles = (head.role, tail.role)
        found.relations.append(Relation(name, label, head.ref, tail.ref, roles=roles))
    elif name[0] in "MA" and label in _FLAGS:
        found.flags.add((fields[0], _FLAGS[label]))
    elif name == "*" and label == "Equiv":
        found.equivalences.append(tuple(fields))
    else:
        raise RecordError(f"unsupported annotation {name} {label}")


def _offsets(part: str) -> Span:
    start, end = part.split()
    return int(start), int(end)


def _argument(text: str) -> Argument:
    role, ref = text.rsplit(":", 1)
    return Argument(role, ref)


def _check_quote(name: str, quote: str, text: str, parts: tuple[Span, ...]) -> None:
    actual = mention_text(text, parts)
    if quote.strip() and quote.split() != actual.split():
        raise RecordError(f"{name} says {quote!r}, but its offsets give {actual!r}")


def _flags(name: str, found: _Annotations) -> dict[str, Any]:
    return {flag: (name, flag) in found.flags for flag in _FLAGS.values()}


def _events(found: _Annotations) -> tuple[Event, ...]:
    spans = {span.id: span for span in found.spans}
    events = []
    for name, kind, trigger, args in found.events:
        if trigger not in spans:
            raise RecordError(f"{name} refers to the trigger {trigger}, which is not defined")
        where = Trigger(spans[trigger].start, spans[trigger].end, trigger)
        events.append(Event(name, kind, where, args, **_flags(name, found)))
    return tuple(events)


def file_stem(name: str) -> str:
    """An id as a file name that stays in its folder. The reader undoes the escapes."""
    stem = re.sub(r'^\.|[\x00-\x1f\x7f/\\%<>"|?*]', lambda match: f"%{ord(match[0]):02X}", name)
    if len(data := stem.encode()) > LONGEST_STEM:
        return f"{data[:LONGEST_STEM].decode(errors='ignore')}~{zlib.crc32(data):08x}"
    return stem


def render(document: Document) -> dict[str, str]:
    """The content of the document's files, by suffix."""
    entities, events = document.entities or (), document.events or ()
    relations = document.relations or ()
    fresh = _fresh_ids(document)
    ids = {e.id: _valid_id(e.id, "T", fresh) for e in entities}
    ids |= {e.id: _valid_id(e.id, "E", fresh) for e in events}
    ids |= {r.id: _valid_id(r.id, "R", fresh) for r in relations}

    def span_line(name: str, label: str, parts: tuple[Span, ...]) -> str:
        offsets = ";".join(f"{start} {end}" for start, end in parts)
        return f"{name}\t{unspaced(label)} {offsets}\t{mention_text(document.text, parts)}"

    a1 = [span_line(ids[e.id], e.type, e.parts) for e in entities if e.given]
    a2 = ["*\tEquiv " + " ".join(ids[ref] for ref in group) for group in document.equivalences]
    a2 += [span_line(ids[e.id], e.type, e.parts) for e in entities if not e.given]
    triggers: dict[tuple[Trigger, str], str] = {}
    taken = set(ids.values())
    for event in events:
        if (event.trigger, event.type) not in triggers:
            own = event.trigger.id or ""
            name = _valid_id("" if own in taken else own, "T", fresh)
            taken.add(name)
            ids.setdefault(own, name)
            triggers[event.trigger, event.type] = name
            a2.append(span_line(name, event.type, (event.trigger[:2],)))
    for event in events:
        args = "".join(f" {unspaced(role)}:{ids[ref]}" for role, ref in event.args)
        trigger = triggers[event.trigger, event.type]
        a2.append(f"{ids[event.id]}\t{unspaced(event.type)}:{trigger}{args}")
    for r in relations:
        head, tail = (
            f"{unspaced(r.roles[0])}:{ids[r.head]}",
            f"{unspaced(r.roles[1])}:{ids[r.tail]}",
        )
        a2.append(f"{ids[r.id]}\t{unspaced(r.type)} {head} {tail}")
    claims: list[Event | Relation] = [*events, *relations]
    marks = [(label, c.id) for c in claims for label, flag in _FLAGS.items() if getattr(c, flag)]
    a2 += [f"M{number}\t{label} {ids[name]}" for number, (label, name) in enumerate(marks, 1)]
    return {
        ".txt": document.text,
        ".a1": "".join(f"{line}\n" for line in a1),
        ".a2": "".join(f"{line}\n" for line in a2),
    }


def _fresh_ids(document: Document) -> dict[str, Iterator[int]]:
    """For each kind of id, the numbers above all those in use."""
    names = [e.id for e in document.entities or ()] + [r.id for r in document.relations or ()]
    names += [name for e in document.events or () for name in (e.id, e.trigger.id or "")]

    def highest(prefix: str) -> int:
        return max((int(n[1:]) for n in names if re.fullmatch(rf"{prefix}\d{{1,9}}", n)), default=0)

    return {prefix: count(highest(prefix) + 1) for prefix in "TER"}


def _valid_id(name: str, prefix: str, fresh: dict[str, Iterator[int]]) -> str:
    """The id itself if standoff allows it, and a new one otherwise."""
    return name if re.fullmatch(rf"{prefix}[\w.-]+", name) else f"{prefix}{next(fresh[prefix])}"
