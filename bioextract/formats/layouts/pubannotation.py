"""PubAnnotation's JSON: a text, its denotations, and statements about them."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

from bioextract.document import Document, Entity, Normalisation, Relation, Span
from bioextract.formats.fields import folded
from bioextract.formats.layouts.annotations import Annotations, Json, extent, objects, span, word
from bioextract.formats.layouts.bioc_annotations import ID_INFONS

_FRAGMENT, _CHAINED = "_FRAGMENT", "_lexicallyChainedTo"  # its model of a discontinuous mention
_ID_PREDICATES = (*ID_INFONS, "id", "dbid", "meshid", "resolvedto")


def is_layout(record: Json) -> bool:
    return isinstance(record.get("text"), str) and (
        "denotations" in record or ("tracks" in record and "sourcedb" in record)
    )


def annotated(document: Document, record: Json, layers: Collection[str]) -> Document:
    """Each of a document's tracks has ids of its own."""
    document, found = replace(document, text=record["text"], sections=None), Annotations()
    for track in [record, *objects(record.get("tracks"))] if "entities" in layers else ():
        _add_track(found, track, len(document.text))
    return found.onto(document, layers)


def _add_track(found: Annotations, track: Json, size: int) -> None:
    said: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for item in objects(track.get("attributes")):
        said[word(item.get("subj"))].append((word(item.get("pred")), word(item.get("obj"))))
    for item in objects(track.get("modifications")):
        said[word(item.get("obj"))].append((word(item.get("pred")), "true"))
    links = [
        [word(item.get(key)) for key in ("id", "pred", "subj", "obj")]
        for item in objects(track.get("relations"))
    ]
    chain = {head: tail for _, label, head, tail in links if label == _CHAINED}
    items = objects(track.get("denotations"))
    fragments = {word(d.get("id")): _parts(d) for d in items if d.get("obj") == _FRAGMENT}
    names = {}
    for item in (item for item in items if item.get("obj") != _FRAGMENT):
        link = own = word(item.get("id"))
        parts = _parts(item)
        while (link := chain.get(link, "")) in fragments:
            parts += fragments.pop(link)
        if not (parts and all(start < end <= size for start, end in parts)):
            found.faults.append(f"{own[:40]}, whose span is not in the text")
            continue
        names[own], label = found.name(own, "T"), word(item.get("obj")) or "Entity"
        ids = (value for key, value in said.pop(own, ()) if folded(key) in _ID_PREDICATES)
        place, entries = extent(tuple(sorted(parts))), tuple(map(Normalisation, ids))
        found.entities.append(Entity(names[own], label, normalisations=entries, **place))
    for own, label, head, tail in (link for link in links if link[1] != _CHAINED):
        flags = {key.lower() for key, value in said.pop(own, ()) if value != "false"}
        ends = names.get(head, ""), names.get(tail, "")
        found.relations.append(
            Relation(
                found.name(own, "R"), label, *ends, "negation" in flags, "speculation" in flags
            )
        )


def _parts(denotation: Json) -> list[Span]:
    spans = denotation.get("span")
    items = objects(spans if isinstance(spans, list) else [spans])
    return [span(item.get("begin"), item.get("end")) for item in items]
