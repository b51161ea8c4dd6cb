"""A document in BioC's data model, which its XML and its JSON both spell out."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from bioextract.document import (
    ConceptRelation,
    DiscourseRelation,
    Document,
    Event,
    Relation,
    Span,
    Trigger,
)
from bioextract.formats.bioc_passages import passages
from bioextract.formats.jsonl_writer import json_text
from bioextract.formats.losses import DENIAL, Item

Infons = dict[str, str]

SOURCE = "bioextract"
# BioC's DTD asks for bytes, but the `bioc` package validates characters.
COLLECTION_INFONS = {"offsets": "characters"}
_TRUE, _FALSE = "true", "false"


class Annotation(NamedTuple):
    id: str
    infons: Infons
    locations: tuple[Span, ...]

    @property
    def extent(self) -> Span:
        """Its text is all of this, gaps included, as `bioc.validate` wants it."""
        return min(self.locations)[0], max(end for _, end in self.locations)


class Link(NamedTuple):
    """What BioC calls a relation."""

    id: str
    infons: Infons
    nodes: list[tuple[str, str]]  # role and id


class Passage(NamedTuple):
    infons: Infons
    span: Span
    annotations: list[Annotation]


class Contents(NamedTuple):
    infons: Infons
    passages: list[Passage]
    links: list[Link]
    lost: dict[str, object]


def contents(document: Document) -> Contents:
    layers = _Layers(document)
    extents = [annotation.extent for annotation in layers.annotations]
    parts = [Passage({"type": p.type}, (p.start, p.end), []) for p in passages(document, extents)]
    starts = [passage.span[0] for passage in parts]
    for annotation, (start, _) in zip(layers.annotations, extents, strict=True):
        parts[bisect_right(starts, start) - 1].annotations.append(annotation)
    lost: dict[str, object] = {
        "a semicolon in a concept id": layers.has_semicolon,
        "an id that is used twice or cannot be printed": layers.is_renamed,
    }
    return Contents(_document_infons(document), parts, layers.links, lost)


def _document_infons(document: Document) -> Infons:
    values = {key: value for key, value in (document.meta or {}).items() if value is not None}
    if document.cut_short:
        values["cut_short"] = [cut._asdict() for cut in document.cut_short]
    return {key: v if isinstance(v, str) else json_text(v) for key, v in values.items()}


class _Layers:
    """All layers as annotations and links, whose ids BioC draws from one name space."""

    def __init__(self, document: Document) -> None:
        entities, events = document.entities or (), document.events or ()
        relations, discourse = document.relations or (), document.discourse or ()
        items: list[Item] = [*entities, *relations, *events]
        self.annotations: list[Annotation] = []
        self.has_semicolon = self.is_renamed = False
        self._wanted = {item.id for item in (*items, *discourse)} | {e.trigger.id for e in events}
        self._used: set[str] = set()
        self._numbers = {prefix: count(1) for prefix in "TRD"}
        self._ids = {item.id: self._id(item.id, "T") for item in items}
        self._triggers: dict[tuple[Trigger, str], str] = {}
        for entity in entities:
            infons = {"type": entity.type} | ({} if entity.given else {"given": _FALSE})
            infons |= self._details(entity)
            self.annotations.append(Annotation(self._ids[entity.id], infons, entity.parts))
        of_events = list(map(self._event, events))  # first, since a relation may end at a trigger
        self.links = [
            *map(self._relation, relations),
            *of_events,
            *map(self._concept_relation, document.concept_relations or ()),
            *map(self._discourse, discourse),
        ]

    def _id(self, own: str | None, prefix: str) -> str:
        if own and own.isprintable() and own not in self._used:
            self._used.add(own)
            return own
        self.is_renamed |= own is not None
        names = (f"{prefix}{number}" for number in self._numbers[prefix])
        return next(name for name in names if name not in self._wanted)

    def _details(self, item: Item) -> Infons:
        infons = {}
        if item.normalisations:
            infons["identifier"] = ";".join(link.id for link in item.normalisations)
            self.has_semicolon |= infons["identifier"].count(";") >= len(item.normalisations)
        if item.score is not None:
            infons["score"] = str(item.score)
        return infons

    def _claim(self, claim: Relation | Event, nodes: list[tuple[str, str]]) -> Link:
        infons = {"type": DENIAL * claim.negated + claim.type}
        infons |= {flag: _TRUE for flag in ("negated", "speculated") if getattr(claim, flag)}
        return Link(self._ids[claim.id], infons | self._details(claim), nodes)

    def _relation(self, relation: Relation) -> Link:
        ends = (self._ids[relation.head], self._ids[relation.tail])
        return self._claim(relation, list(zip(relation.roles, ends, strict=True)))

    def _event(self, event: Event) -> Link:
        trigger = event.trigger
        if (name := self._triggers.get((trigger, event.type))) is None:
            name = self._triggers[trigger, event.type] = self._id(trigger.id, "T")
            if trigger.id is not None:
                self._ids.setdefault(trigger.id, name)
            infons = {"type": event.type, "trigger": _TRUE}
            self.annotations.append(Annotation(name, infons, trigger.parts))
        args = [(role, self._ids[ref]) for role, ref in event.args]
        return self._claim(event, [("Trigger", name), *args])

    def _concept_relation(self, relation: ConceptRelation) -> Link:
        infons = {"type": relation.type, "entity1": relation.head, "entity2": relation.tail}
        if relation.novel is not None:
            infons["novel"] = "Novel" if relation.novel else "No"
        return Link(self._id(None, "R"), infons, [])

    def _discourse(self, relation: DiscourseRelation) -> Link:
        infons = {"type": f"Discourse_{relation.kind}", "layer": "discourse"}
        for field in ("kind", "sense", "sense2", "inserted"):
            if value := getattr(relation, field):
                infons[field] = value
        nodes = list(self._discourse_nodes(relation))
        return Link(self._id(relation.id, "D"), infons | self._details(relation), nodes)

    def _discourse_nodes(self, relation: DiscourseRelation) -> Iterator[tuple[str, str]]:
        for role, label, parts in (
            ("Connective", "Discourse_connective", relation.connective),
            ("Arg1", "Discourse_argument", relation.arg1),
            ("Arg2", "Discourse_argument", relation.arg2),
        ):
            if parts:
                name = self._id(None, "T")
                infons = {"type": label, "layer": "discourse"}
                self.annotations.append(Annotation(name, infons, parts))
                yield role, name
