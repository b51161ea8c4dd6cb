"""The one data model. Offsets count code points of `Document.text`, end exclusive."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import Any, NamedTuple

Span = tuple[int, int]

LAYERS = ("entities", "relations", "events", "discourse", "syntax")
EXPLICIT, IMPLICIT, ALTLEX, NOREL = DISCOURSE_KINDS = ("Explicit", "Implicit", "AltLex", "NoRel")
ROOT = -1


class Normalisation(NamedTuple):
    """A link to a database entry, as the input states it."""

    id: str  # RESOURCE:ENTRY, or the entry alone where the input names no resource
    name: str = ""
    type: str = "Reference"


@dataclass(frozen=True, slots=True, kw_only=True)
class Curated:
    """What a curator may add to a mention, a relation or an event."""

    attributes: tuple[tuple[str, str | bool], ...] = ()  # name and value; True if it is binary
    normalisations: tuple[Normalisation, ...] = ()
    note: str = ""


@dataclass(frozen=True, slots=True)
class Entity(Curated):
    id: str
    type: str
    start: int
    end: int
    score: float | None = None
    spans: tuple[Span, ...] = ()  # the parts of a discontinuous mention
    given: bool = True  # False for what a shared task keeps in .a2, such as sites

    @property
    def parts(self) -> tuple[Span, ...]:
        return self.spans or ((self.start, self.end),)


@dataclass(frozen=True, slots=True)
class Relation(Curated):
    id: str
    type: str
    head: str
    tail: str
    negated: bool = False
    speculated: bool = False
    score: float | None = None
    roles: tuple[str, str] = ("Arg1", "Arg2")  # what standoff calls the head and the tail


class ConceptRelation(NamedTuple):
    """A claim of the whole document, between the ids that its mentions are normalised to."""

    type: str
    head: str
    tail: str
    novel: bool | None = None


class Trigger(NamedTuple):
    start: int
    end: int
    id: str | None = None  # from standoff, where it decides which events are duplicates
    spans: tuple[Span, ...] = ()  # the parts of a discontinuous trigger

    @property
    def parts(self) -> tuple[Span, ...]:
        return self.spans or ((self.start, self.end),)


class Argument(NamedTuple):
    role: str
    ref: str

    @property
    def base_role(self) -> str:
        """The role without its number: Theme for Theme2."""
        return self.role.rstrip("0123456789")


@dataclass(frozen=True, slots=True)
class Event(Curated):
    id: str
    type: str
    trigger: Trigger
    args: tuple[Argument, ...]
    negated: bool = False
    speculated: bool = False
    score: float | None = None


@dataclass(frozen=True, slots=True)
class DiscourseRelation(Curated):
    """The connective and each argument are lists of parts, in order."""

    id: str
    kind: str  # one of DISCOURSE_KINDS
    sense: str | None  # a type, or TYPE.SUBTYPE; NoRel has none
    connective: tuple[Span, ...]  # of an Explicit relation, or an AltLex's expression
    arg1: tuple[Span, ...]
    arg2: tuple[Span, ...]
    sense2: str | None = None
    inserted: str | None = None  # the connective that an annotator supplied for an Implicit one
    score: float | None = None


class Arc(NamedTuple):
    head: int  # an index into the words, or ROOT
    dependent: int
    label: str
    probability: float = 1.0


@dataclass(frozen=True, slots=True)
class Syntax:
    words: tuple[Span, ...]
    tags: tuple[str, ...] = ()
    tree: tuple[Arc, ...] = ()
    forest: tuple[Arc, ...] = ()


class Cause(StrEnum):
    """Why a stretch was cut short. docs/dumps.md gives each one's limit."""

    SENTENCE = "sentence"  # read in windows
    WORD = "word"  # read in parts, or only in part
    PAIRS = "pairs"  # the more distant pairs were not read
    EVENTS = "events"  # the less likely triggers or combinations were left out
    GIVEN = "given"  # a given entity or connective that was not read, or only in part
    SECTIONS = "sections"  # no more headings were looked for
    DOCUMENT = "document"  # not read at all


class Cut(NamedTuple):
    """A stretch of the text that was not analysed in full."""

    start: int
    end: int
    cause: str


def merged_cuts(cuts: Iterable[Cut]) -> tuple[Cut, ...]:
    """In order, with those of one cause that touch or overlap as one."""
    merged: list[Cut] = []
    for start, end, cause in sorted(cuts, key=lambda cut: (cut.cause, cut.start)):
        if merged and merged[-1].cause == cause and start <= merged[-1].end:
            start, end = merged[-1].start, max(end, merged.pop().end)
        merged.append(Cut(start, end, str(cause)))
    return tuple(sorted(merged))


class Origin(NamedTuple):
    source: str
    line: int | None


@dataclass(frozen=True, slots=True)
class Document:
    """A text with its annotations. A layer is None when absent, and empty when nothing is in it."""

    id: str
    text: str
    sentences: tuple[Span, ...] | None = None
    entities: tuple[Entity, ...] | None = None
    relations: tuple[Relation, ...] | None = None
    events: tuple[Event, ...] | None = None
    syntax: Syntax | None = None
    equivalences: tuple[tuple[str, ...], ...] = ()  # groups of entity ids; the first speaks for all
    sections: list[Any] | None = None
    meta: dict[str, Any] | None = None
    deleted: bool = False
    bare: bool = False  # annotations without their text, which scoring borrows from the other side
    concept_relations: tuple[ConceptRelation, ...] | None = None  # part of the relations layer
    discourse: tuple[DiscourseRelation, ...] | None = None
    warnings: tuple[str, ...] = field(default=(), compare=False)  # what could not be kept
    cut_short: tuple[Cut, ...] = ()
    origin: Origin | None = field(default=None, compare=False)  # where it was read


def inner_first(events: tuple[Event, ...]) -> list[Event]:
    """The events, each after those that are its arguments. Raises CycleError on a cycle."""
    by_id = {event.id: event for event in events}
    graph = {e.id: [arg.ref for arg in e.args if arg.ref in by_id] for e in events}
    return [by_id[name] for name in TopologicalSorter(graph).static_order()]


def find_fault(document: Document) -> str | None:
    """The first thing that makes the annotations inconsistent, in words, or None."""
    return (
        _offset_fault(document)
        or _reference_fault(document)
        or _discourse_fault(document.discourse or ())
        or _syntax_fault(document.syntax)
    )


def _offset_fault(document: Document) -> str | None:
    spans = [(e.id, part) for e in document.entities or () for part in e.parts]
    for event in document.events or ():
        parts = (event.trigger[:2], *event.trigger.spans)
        spans += [(f"the trigger of {event.id}", part) for part in parts]
    for link in document.discourse or ():
        spans += [(link.id, part) for part in link.connective + link.arg1 + link.arg2]
    spans += [("a sentence", span) for span in document.sentences or ()]
    spans += [("a word", span) for span in (document.syntax.words if document.syntax else ())]
    for name, (start, end) in spans:
        if not 0 <= start < end:
            return f"{name} has the impossible offsets {start}-{end}"
        if end > len(document.text) and not document.bare:
            return f"{name} ends at {end}, past the text's {len(document.text)} characters"
    return None


def _reference_fault(document: Document) -> str | None:
    entities, relations = document.entities or (), document.relations or ()
    events = document.events or ()
    known: set[str] = set()
    for name in [e.id for e in entities] + [r.id for r in relations] + [e.id for e in events]:
        if name in known:
            return f"the id {name} is used twice"
        known.add(name)
    known -= {r.id for r in relations}
    triggers = {e.trigger.id for e in events}  # GE 2013's coreference relations point at them
    references = [(r.id, ref) for r in relations for ref in (r.head, r.tail) if ref not in triggers]
    references += [(e.id, arg.ref) for e in events for arg in e.args]
    references += [("an equivalence", ref) for group in document.equivalences for ref in group]
    for name, ref in references:
        if ref not in known and not document.bare:
            return f"{name} refers to {ref}, which is not defined"
    try:
        inner_first(events)
    except CycleError as error:
        return f"the event {error.args[1][0]} is nested inside itself"
    return None


def _discourse_fault(relations: tuple[DiscourseRelation, ...]) -> str | None:
    known: set[str] = set()
    for relation in relations:
        if relation.id in known:
            return f"the id {relation.id} is used twice"
        known.add(relation.id)
        if relation.kind not in DISCOURSE_KINDS:
            kinds = ", ".join(DISCOURSE_KINDS)
            return f"{relation.id} is of the kind {relation.kind!r}; the kinds are {kinds}"
        if not (relation.arg1 and relation.arg2):
            return f"{relation.id} lacks an argument"
        if relation.kind == EXPLICIT and not relation.connective:
            return f"{relation.id} is Explicit, but has no connective"
    return None


def _syntax_fault(syntax: Syntax | None) -> str | None:
    if syntax is None:
        return None
    count = len(syntax.words)
    if any(a[1] > b[0] for a, b in pairwise(syntax.words)):
        return "the words overlap or are out of order"
    if syntax.tags and len(syntax.tags) != count:
        return f"there are {len(syntax.tags)} tags for {count} words"
    for arc in syntax.tree + syntax.forest:
        if not (ROOT <= arc.head < count and 0 <= arc.dependent < count):
            return f"the arc from {arc.head} to {arc.dependent} leaves the {count} words"
    return None
