"""Other tools' mentions, relations and events, of which one that is faulty costs only itself."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

from bioextract.document import (
    ConceptRelation,
    DiscourseRelation,
    Document,
    Entity,
    Event,
    Relation,
    Span,
    find_fault,
)

Json = dict[str, Any]


@dataclass
class Annotations:
    entities: list[Entity] = field(default_factory=list)
    relations: list[Relation] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    concept_relations: list[ConceptRelation] = field(default_factory=list)
    discourse: list[DiscourseRelation] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    _used: set[str] = field(default_factory=set)
    _numbers: Iterator[int] = field(default_factory=lambda: count(1))

    def name(self, own: str, prefix: str, taken: Collection[str] = ()) -> str:
        """Its own id, unless it has none or another has it. BioC numbers each passage anew."""
        while not own or own in self._used:
            own = f"{prefix}{next(self._numbers)}"
            own = "" if own in taken else own
        self._used.add(own)
        return own

    def onto(self, document: Document, layers: Collection[str]) -> Document:
        """A layer that the input does not show to have been annotated is absent."""
        if "entities" not in layers:
            self.entities, self.relations, self.events = [], [], []
        self.relations *= "relations" in layers
        self.events *= "events" in layers
        self._drop_dangling()
        has_claims = self.events or self.concept_relations or self.discourse
        has_relations = {"entities", "relations"} <= {*layers} and not has_claims
        annotated = replace(
            document,
            entities=tuple(self.entities) if "entities" in layers else None,
            relations=tuple(self.relations) or (() if has_relations else None),
            events=tuple(self.events) or None,
            concept_relations=tuple(self.concept_relations * ("relations" in layers)) or None,
            discourse=tuple(self.discourse * ("discourse" in layers)) or None,
        )
        if fault := find_fault(annotated):
            self.faults.insert(0, f"all but the mentions, since {fault}")
            annotated = replace(document, entities=annotated.entities)
        if not self.faults:
            return annotated
        more = f", and {len(self.faults) - 1} more" * (len(self.faults) > 1)
        return replace(annotated, warnings=(f"{document.id}: left out {self.faults[0]}{more}",))

    def _drop_dangling(self) -> None:
        known = {item.id for item in self.entities} | {event.id for event in self.events}
        users = defaultdict(list)
        for event in self.events:
            for arg in event.args:
                users[arg.ref].append(event.id)
        lost = [name for name in users if name not in known]
        while lost:
            for name in users.pop(lost.pop(), ()):
                known.discard(name)
                lost.append(name)
        events = [event for event in self.events if event.id in known]
        known |= {event.trigger.id for event in events if event.trigger.id}
        relations = [r for r in self.relations if r.head in known and r.tail in known]
        dropped = len(self.events) + len(self.relations) - len(events) - len(relations)
        self.faults += ["a claim about something that is not defined"] * dropped
        self.events, self.relations = events, relations


def extent(parts: tuple[Span, ...]) -> Json:
    start, end = min(parts)[0], max(end for _, end in parts)
    return {"start": start, "end": end, "spans": parts if len(parts) > 1 else ()}


def objects(value: Any) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def word(value: Any) -> str:
    """A label or an id, which JSON may give as a number."""
    if isinstance(value, bool):
        return str(value).lower()
    return str(value) if isinstance(value, str | int | float) else ""


def number(value: Any) -> int | None:
    digits = word(value).strip().removesuffix(".0")
    return int(digits) if digits.isdecimal() and len(digits) < 16 else None


def span(start: Any, end: Any) -> Span:
    """One that no text has, if either is no number."""
    first, last = number(start), number(end)
    return (0, 0) if first is None or last is None else (first, last)
