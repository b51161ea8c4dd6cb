"""BioC's annotations and relations. The format leaves their infons to each corpus."""

from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

from bioextract.document import (
    Argument,
    ConceptRelation,
    DiscourseRelation,
    Entity,
    Event,
    Relation,
    Span,
    Trigger,
)
from bioextract.formats.fields import by_folded_key
from bioextract.formats.layouts.annotations import Annotations, Json, extent, number, objects, word
from bioextract.formats.layouts.passages import Placement, Quoted
from bioextract.formats.losses import DENIAL
from bioextract.formats.pubtator import NOVEL, normalisations

ID_INFONS = ("identifier", "mesh", "cui", "conceptid", "ncbigene", "ncbigeneidentifier")
_CONCEPT_PAIRS = (("entity1", "entity2"), ("chemical", "disease"), ("role1", "role2"))
_UNTYPED = "Entity"


class _Mark(NamedTuple):
    id: str
    parts: tuple[Span, ...]


def infons_of(item: Json) -> Json:
    infons = item.get("infons")
    return infons if isinstance(infons, dict) else {}


def quoted(annotation: Json, passage: int | None) -> Quoted:
    parts = []
    for location in objects(annotation.get("locations")):
        start, length = number(location.get("offset")), number(location.get("length"))
        parts.append((0, 0) if start is None or length is None else (start, start + length))
    return Quoted(tuple(parts), word(annotation.get("text")) or None, passage)


def found_in(
    marks: list[tuple[Json, Quoted]],
    links: list[Json],
    placement: Placement,
    layers: Collection[str],
) -> Annotations:
    found = Annotations()
    if {"entities", "relations", "discourse"}.isdisjoint(layers):
        return found
    taken = {word(item.get("id")) for item in (*(item for item, _ in marks), *links)}
    triggers = {ref for link in links for role, ref in _nodes(link) if role.lower() == "trigger"}
    by_id: dict[str, _Mark] = {}
    for item, mention in marks:
        own, infons = word(item.get("id")), by_folded_key(infons_of(item))
        if (parts := placement.parts(mention)) is None:
            found.faults.append(f"{(mention.quote or own)[:40]!r}, which is not at its offsets")
            continue
        name = found.name(own, "T", taken)
        by_id.setdefault(own, _Mark(name, parts))
        is_trigger = own in triggers or _is(infons, "trigger")
        if not is_trigger and infons.get("layer") != "discourse":
            found.entities.append(_entity(name, parts, infons))
    names = [found.name(word(link.get("id")), "R", taken) for link in links]
    refs = {word(link.get("id")): name for link, name in zip(links, names, strict=True)}
    refs |= {own: mark.id for own, mark in by_id.items()}
    for link, name in zip(links, names, strict=True):
        _add_link(found, link, name, by_id, refs)
    return found


def _entity(name: str, parts: tuple[Span, ...], infons: Json) -> Entity:
    return Entity(
        name,
        word(infons.get("type")) or _UNTYPED,
        given=word(infons.get("given")) != "false",
        **extent(parts),
        **_details(infons),
    )


def _details(infons: Json) -> Json:
    ids = next(filter(None, (word(infons.get(key)) for key in ID_INFONS)), "")
    score = None
    with suppress(ValueError):
        score = float(word(infons.get("score")))
    is_probability = score is not None and 0 <= score <= 1
    return {"normalisations": normalisations(ids), "score": score if is_probability else None}


def _is(infons: Json, flag: str) -> bool:
    return word(infons.get(flag)).lower() == "true"


def _nodes(link: Json) -> list[tuple[str, str]]:
    return [(word(n.get("role")), word(n.get("refid"))) for n in objects(link.get("nodes"))]


def _add_link(
    found: Annotations, link: Json, name: str, marks: dict[str, _Mark], refs: dict[str, str]
) -> None:
    infons, nodes = by_folded_key(infons_of(link)), _nodes(link)
    label = word(infons.get("type") or infons.get("relation") or infons.get("relationtype"))
    flags = _is(infons, "negated"), _is(infons, "speculated")
    claim = (label.removeprefix(DENIAL) if flags[0] else label) or "Relation"
    trigger = next((ref for role, ref in nodes if role.lower() == "trigger"), None)
    args = [Argument(role, refs.get(ref, "")) for role, ref in nodes if role.lower() != "trigger"]
    if concepts := _concepts(infons):
        novel = NOVEL.get(word(infons.get("novel")).lower())
        found.concept_relations.append(ConceptRelation(label or claim, *concepts, novel))
    elif infons.get("layer") == "discourse":
        parts = {role: marks[ref].parts for role, ref in nodes if ref in marks}
        found.discourse.append(_discourse(name, infons, parts))
    elif trigger is not None and trigger in marks:
        anchor = Trigger(id=marks[trigger].id, **extent(marks[trigger].parts))
        found.events.append(Event(name, claim, anchor, tuple(args), *flags, **_details(infons)))
    elif trigger is None and len(args) == 2:
        head, tail = args[::-1] if (args[0].role, args[1].role) == ("Arg2", "Arg1") else args
        roles = head.role or "Arg1", tail.role or "Arg2"
        found.relations.append(
            Relation(name, claim, head.ref, tail.ref, *flags, roles=roles, **_details(infons))
        )
    else:
        found.faults.append(f"the relation {name[:40]}, which has neither two ends nor a trigger")


def _concepts(infons: Json) -> tuple[str, str] | None:
    def concept(key: str) -> str:
        value = infons.get(key)
        if isinstance(value, dict):  # PubTator3's JSON
            return word(value.get("identifier"))
        return word(value).split("|", 1)[-1] if key.startswith("role") else word(value)  # TYPE|ID

    pairs = ((concept(head), concept(tail)) for head, tail in _CONCEPT_PAIRS)
    return next((pair for pair in pairs if all(pair)), None)


def _discourse(name: str, infons: Json, parts: dict[str, tuple[Span, ...]]) -> DiscourseRelation:
    return DiscourseRelation(
        name,
        word(infons.get("kind")),
        word(infons.get("sense")) or None,
        parts.get("Connective", ()),
        parts.get("Arg1", ()),
        parts.get("Arg2", ()),
        sense2=word(infons.get("sense2")) or None,
        inserted=word(infons.get("inserted")) or None,
        **_details(infons),
    )
