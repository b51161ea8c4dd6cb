"""A BioC document, in the shape of BioC JSON. Its XML is brought into that shape first."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import groupby
from typing import Any

import ujson

from bioextract.document import Cut, Document
from bioextract.errors import RecordError
from bioextract.formats.fields import by_folded_key
from bioextract.formats.layouts import bioc_annotations
from bioextract.formats.layouts.annotations import Json, number, objects, span, word
from bioextract.formats.layouts.bioc_annotations import infons_of
from bioextract.formats.layouts.metadata import meta_in
from bioextract.formats.layouts.passages import Passage, Placement, placed
from bioextract.formats.layouts.structured import kind_of, section
from bioextract.formats.streams.xml_elements import Element

# The `section_type`s of BioC-PMC that are no words of a heading.
_HEADINGS = {
    "INTRO": "Introduction",
    "DISCUSS": "Discussion",
    "CONCL": "Conclusion",
    "FIG": "Figure",
}


def document_from(record: Json, name: str, layers: Collection[str]) -> Document:
    units = list(_units(record))
    passages = [passage for _, passage, _ in units]
    marks = [
        (item, bioc_annotations.quoted(item, index))
        for index, (_, _, owners) in enumerate(units)
        for owner in owners
        for item in objects(owner.get("annotations"))
    ]
    marks += [(a, bioc_annotations.quoted(a, None)) for a in objects(record.get("annotations"))]
    placement = placed(passages, [quoted for _, quoted in marks])
    meta: Json = {}
    for fields in (infons_of(units[0][0]) if units else {}, record, infons_of(record)):
        meta |= meta_in(by_folded_key(fields))
    document = Document(
        name,
        placement.text,
        sections=_sections([infons_of(outer) for outer, _, _ in units], passages, placement),
        meta=meta or None,
        cut_short=_cuts(infons_of(record).get("cut_short")),
    )
    owners = [*(owner for _, _, inner in units for owner in inner), record]
    links = [item for owner in owners for item in objects(owner.get("relations"))]
    return bioc_annotations.found_in(marks, links, placement, layers).onto(document, layers)


def _units(record: Json) -> Iterator[tuple[Json, Passage, list[Json]]]:
    """Each passage, or each of its sentences, and the objects that hold its annotations."""
    if len(passages := objects(record["passages"])) < len(record["passages"]):
        raise RecordError("a passage must be an object with an offset and a text")
    for passage in passages:
        sentences = objects(passage.get("sentences"))
        if passage.get("text") or not sentences:
            yield passage, _passage(passage, False), [passage, *sentences]
            continue
        for index, sentence in enumerate(sentences):
            yield passage, _passage(sentence, index > 0), [sentence, *[passage] * (index == 0)]


def _passage(item: Json, is_continued: bool) -> Passage:
    if "text" not in item and "offset" not in item:
        raise RecordError("a passage has neither a text nor an offset")
    if not isinstance(text := item.get("text") or "", str):
        raise RecordError(f"a passage's text must be a string, not {type(text).__name__}")
    return Passage(number(item.get("offset")), text, is_continued)


def _sections(
    infons: list[Json], passages: list[Passage], placement: Placement
) -> list[Any] | None:
    sections = []
    filled = [index for index, passage in enumerate(passages) if passage.text]
    for label, group in groupby(filled, key=lambda index: word(infons[index].get("section_type"))):
        first, *_, last = 2 * list(group)
        if label and label != "TITLE":
            is_heading = word(infons[first].get("type")).startswith("title")
            heading = passages[first].text.strip() if is_heading else ""
            end = placement.starts[last] + len(passages[last].text)
            kind = kind_of(_HEADINGS.get(label, label))
            sections.append(section(placement.starts[first], end, heading, kind))
    return sections or None


def _cuts(infon: Any) -> tuple[Cut, ...]:
    items = []
    with suppress(ValueError):
        items = objects(ujson.loads(word(infon)))
    cuts = (Cut(*span(c.get("start"), c.get("end")), word(c.get("cause"))) for c in items)
    return tuple(cut for cut in cuts if cut.start < cut.end and cut.cause.isprintable())


def as_json(element: Element) -> Json:
    """A `document` of BioC XML, or anything in it."""
    record: Json = {**element.attrib, "infons": {}}  # type: ignore[dict-item]
    for child in element:
        if child.tag == "infon":
            record["infons"][child.get("key", "")] = child.text or ""
        elif child.tag in ("id", "offset", "text"):
            record[child.tag] = "".join(child.itertext())  # type: ignore[arg-type]
        elif isinstance(items := record.setdefault(f"{child.tag}s", []), list):
            items.append(as_json(child))
    return record
