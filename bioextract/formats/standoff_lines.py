"""Reading the lines that BioNLP standoff and brat share: https://brat.nlplab.org/standoff.html"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import count, pairwise
from pathlib import Path
from typing import Any, NamedTuple

from bioextract.document import (
    Argument,
    Document,
    Entity,
    Event,
    Normalisation,
    Relation,
    Span,
    Trigger,
)
from bioextract.errors import RecordError
from bioextract.formats.records import LocatedError, mention_text

FLAGS = {"Negation": "negated", "Speculation": "speculated"}
NOTE = "AnnotatorNotes"
NO_RESOURCE = "_:"  # an N line must name a resource, and PubTator's ids often have none


class Line(NamedTuple):
    path: Path
    number: int
    content: str


class TextBound(NamedTuple):
    """A T line: a mention, a site or a trigger."""

    id: str
    type: str
    parts: tuple[Span, ...]
    quote: str
    line: Line

    def check(self, text: str) -> None:
        actual = mention_text(text, self.parts)
        if self.quote.strip() and self.quote.split() != actual.split():
            cause = f"{self.id} says {self.quote!r}, but its offsets give {actual!r}"
            raise LocatedError(self.line.path, self.line.number, cause)


class EventLine(NamedTuple):
    id: str
    type: str
    trigger: str
    args: tuple[Argument, ...]


class Addition(NamedTuple):
    """An A, M, N or # line, which says something of another annotation."""

    line: Line
    value: tuple[str, str | bool] | Normalisation | str


@dataclass
class Annotations:
    """The lines of one document, before their references are resolved."""

    unescape: Callable[[str], str] = str
    spans: dict[str, TextBound] = field(default_factory=dict)
    events: list[EventLine] = field(default_factory=list)
    relations: list[tuple[str, str, Argument, Argument]] = field(default_factory=list)
    equivalences: list[tuple[str, ...]] = field(default_factory=list)
    additions: dict[str, list[Addition]] = field(default_factory=lambda: defaultdict(list))
    warnings: list[str] = field(default_factory=list)

    def warn(self, line: Line, message: str) -> None:
        self.warnings.append(f"{line.path}:{line.number}: {message}")

    def add(self, line: Line) -> None:
        try:
            if line.content.strip():
                self._add(line)
        except RecordError as error:
            raise LocatedError(line.path, line.number, str(error)) from error
        except (ValueError, IndexError) as error:
            hint = "" if "\t" in line.content else "; columns are separated by tabs"
            cause = f"malformed line {line.content[:60]!r}{hint}"
            raise LocatedError(line.path, line.number, cause) from error

    def _add(self, line: Line) -> None:
        name, _, rest = line.content.partition("\t")
        body, _, tail = rest.partition("\t")
        name = name.strip()
        if name.startswith("#") and len(body.split()) != 2:
            self.warn(line, "left out a comment that is on no annotation")
            return
        written, *fields = body.split()
        label = self.unescape(written)
        if name[0] == "T":
            if name in self.spans:
                raise RecordError(f"the id {name} is used twice")
            parts = tuple(_offsets(part) for part in " ".join(fields).split(";"))
            self.spans[name] = TextBound(name, label, parts, tail, line)
        elif name[0] == "E":
            args = tuple(map(self._argument, fields))
            self.events.append(EventLine(name, *self._argument(written), args))
        elif name[0] == "R":
            head, other = map(self._argument, fields)
            self.relations.append((name, label, head, other))
        elif name[0] in "AM":
            value = self.unescape(" ".join(fields[1:])) or True
            self.additions[fields[0]].append(Addition(line, (label, value)))
        elif name[0] == "N":
            # BioNLP 2013 names the two fields: Annotation:T1 Referent:RESOURCE:ENTRY.
            target, entry = body.split(maxsplit=2)[1:]
            target, entry = target.removeprefix("Annotation:"), entry.strip()
            entry = self.unescape(entry.removeprefix("Referent:").removeprefix(NO_RESOURCE))
            self.additions[target].append(Addition(line, Normalisation(entry, tail.strip(), label)))
        elif name[0] == "#":
            if label != NOTE:
                self.warn(line, f"read the {label} comment as a note")
            self.additions[fields[0]].append(Addition(line, tail))
        elif name == "*" and label == "Equiv":
            self.equivalences.append(tuple(fields))
        elif name == "*":
            self.warn(line, f"read the {label} group as relations between neighbours")
            for first, second in pairwise(fields):
                self.relations.append(
                    ("", label, Argument("Arg1", first), Argument("Arg2", second))
                )
        else:
            raise RecordError(f"unsupported annotation {name} {label}")

    def has(self, name: str, attribute: tuple[str, bool]) -> bool:
        return any(value == attribute for _, value in self.additions.get(name, ()))

    def _argument(self, text: str) -> Argument:
        role, ref = text.rsplit(":", 1)
        return Argument(self.unescape(role), ref)

    def resolve(self, name: str, text: str, is_given: Callable[[TextBound], bool]) -> Document:
        """The document with all three layers, even the empty ones."""
        triggers = {event.trigger for event in self.events}
        entities = tuple(
            Entity(s.id, s.type, **_extent(s.parts), given=is_given(s), **self._fields(s.id))
            for s in self.spans.values()
            if s.id not in triggers
        )
        relations, events = tuple(self._relations()), tuple(map(self._event, self.events))
        known = triggers | {item.id for layer in (entities, relations, events) for item in layer}
        for target, additions in self.additions.items():
            for line, _ in additions if target not in known else ():
                self.warn(line, f"left out a line about {target}, which is not defined")
        return Document(
            name,
            text,
            entities=entities,
            relations=relations,
            events=events,
            equivalences=tuple(self.equivalences),
            warnings=tuple(self.warnings),
        )

    def _relations(self) -> Iterator[Relation]:
        taken = {name for name, *_ in self.relations}
        fresh = (f"R{number}" for number in count(1) if f"R{number}" not in taken)
        for name, label, head, tail in self.relations:
            fields = self._fields(name, is_claim=True)
            fields["roles"] = head.role, tail.role
            yield Relation(name or next(fresh), label, head.ref, tail.ref, **fields)

    def _event(self, event: EventLine) -> Event:
        if (span := self.spans.get(event.trigger)) is None:
            cause = f"{event.id} refers to the trigger {event.trigger}, which is not defined"
            raise RecordError(cause)
        if span.type != event.type:
            self.warn(span.line, f"{span.id} takes the type of its event, {event.type}")
        trigger = Trigger(id=span.id, **_extent(span.parts))
        fields = self._fields(event.id, span.id, is_claim=True)
        return Event(event.id, event.type, trigger, event.args, **fields)

    def _fields(self, *targets: str, is_claim: bool = False) -> dict[str, Any]:
        """What the lines about these ids say, as the fields of the data model."""
        attributes: dict[str, str | bool] = {}
        normalisations, notes, flags = [], [], {}
        for line, value in (item for target in targets for item in self.additions.get(target, ())):
            if isinstance(value, Normalisation):
                normalisations.append(value)
            elif isinstance(value, str):
                notes.append(value)
            elif is_claim and value[0] in FLAGS and str(value[1]).lower() in ("true", "yes"):
                flags[FLAGS[value[0]]] = True
            elif attributes.setdefault(*value) != value[1]:
                self.warn(line, f"left out a second value of {value[0]} for {targets[0]}")
        return {
            "attributes": tuple(attributes.items()),
            "normalisations": tuple(normalisations),
            "note": "\n".join(notes),
            **flags,
        }


def _offsets(part: str) -> Span:
    start, end = part.split()
    return int(start), int(end)


def _extent(parts: tuple[Span, ...]) -> dict[str, Any]:
    start, end = min(parts)[0], max(end for _, end in parts)
    return {"start": start, "end": end, "spans": parts if len(parts) > 1 else ()}
