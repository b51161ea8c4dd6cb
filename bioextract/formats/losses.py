"""What a document has that a format may lack, in the words that the warning uses."""

from collections.abc import Callable, Collection, Iterator

from bioextract.document import DiscourseRelation, Document, Entity, Event, Relation
from bioextract.text.sections import find_sections

LAYERS = ENTITIES, RELATIONS, EVENTS, DISCOURSE = ("entities", "relations", "events", "discourse")
SYNTAX = "syntax"
SECTIONS = "sections"
METADATA = "metadata"
CONCEPT_RELATIONS = "relations between concepts"
EQUIVALENCES = "equivalences of mentions"
CUT_SHORT = "the flags on what was cut short"
SCORES = "scores"
SPECULATION = "speculation"
CONCEPT_IDS = "concept ids"
CONCEPT_NAMES = "the names of concepts"
REMARKS = "notes and attributes"
ROLES = "the names of a relation's roles"
DELETED = "deleted citations"

DENIAL = "NOT_"  # before the type of a negated claim, where a reader might lose its flag

Item = Entity | Relation | Event | DiscourseRelation

_OF_A_DOCUMENT: dict[str, Callable[[Document], object]] = {
    SECTIONS: lambda document: document.sections and not _has_found_sections(document),
    METADATA: lambda document: document.meta,
    CONCEPT_RELATIONS: lambda document: document.concept_relations,
    ENTITIES: lambda document: document.entities,
    RELATIONS: lambda document: document.relations,
    EVENTS: lambda document: document.events,
    DISCOURSE: lambda document: document.discourse,
    SYNTAX: lambda document: document.syntax,
    EQUIVALENCES: lambda document: document.equivalences,
    CUT_SHORT: lambda document: document.cut_short,
}
_OF_AN_ITEM: dict[str, Callable[[Item], object]] = {
    SCORES: lambda item: item.score is not None,
    SPECULATION: lambda item: isinstance(item, Relation | Event) and item.speculated,
    CONCEPT_IDS: lambda item: item.normalisations,
    CONCEPT_NAMES: lambda item: item.normalisations and any(n.name for n in item.normalisations),
    REMARKS: lambda item: item.note or item.attributes,
    ROLES: lambda item: isinstance(item, Relation) and item.roles != ("Arg1", "Arg2"),
}


def beyond(held: Collection[str], document: Document) -> Iterator[str]:
    """The document's parts that are not `held`. A lost layer's details go without saying."""
    yield from (name for name, has in _OF_A_DOCUMENT.items() if name not in held and has(document))
    items = [item for layer in LAYERS if layer in held for item in getattr(document, layer) or ()]
    yield from (n for n, has in _OF_AN_ITEM.items() if n not in held and any(map(has, items)))


def _has_found_sections(document: Document) -> bool:
    """Sections that can be found again in the text are not lost with it."""
    return document.sections == [section.to_json() for section in find_sections(document.text)]
