"""Writing PubTator. docs/exports.md says what becomes of each layer."""

import re
from collections.abc import Iterator
from itertools import product

from bioextract.document import ConceptRelation, Document
from bioextract.formats import losses
from bioextract.formats.line_fields import CONTROLS, ODD_NAMES, Names, blanked
from bioextract.formats.title_and_abstract import flatten

HOLDS = (losses.ENTITIES, losses.RELATIONS, losses.CONCEPT_RELATIONS, losses.CONCEPT_IDS)
_NO_ID = "-"  # an empty column would be stripped, and the line taken for a relation
_NOVELTY = {None: [], True: ["Novel"], False: ["No"]}
# The `bioc` package takes any line with |t| or |a| in it for a title or an abstract.
_MARK_IN_A_TEXT = re.compile(r"(?<=[ta])(?<![^|\n][ta])\|")  # also at the start of a line
_UNSAFE_IN_A_CONCEPT = re.compile(rf"[{CONTROLS}]|\A\s|\s\Z|(?<=\|[ta])\|")


def render(document: Document) -> tuple[str, dict[str, object]]:
    """The document's lines and a blank one, and whether it meets each of the format's limits."""
    title, abstract, mentions, lost = flatten(document, _cleaned)
    word = Names()
    name = word(document.id)

    def concept(entry: str) -> str:
        return word(entry, _UNSAFE_IN_A_CONCEPT)

    rows = []
    for entity, start, end, quote in mentions:
        ids = ";".join(concept(link.id) for link in entity.normalisations) or _NO_ID
        rows.append([name, str(start), str(end), quote, word(entity.type), ids])
    relations = list(document.concept_relations or ())
    stated = {relation[:3] for relation in relations}
    grounded = list(_between_concepts(document))
    relations += dict.fromkeys(r for pairs in grounded for r in pairs if r[:3] not in stated)
    for label, head, tail, novel in relations:
        # A line is told from a mention's by a second column that is no number.
        label = f"_{label}" if re.fullmatch(r"[\d.-]+", label) else label
        rows.append([name, word(label), concept(head), concept(tail), *_NOVELTY[novel]])
    lines = [f"{name}|t|{title}", f"{name}|a|{abstract}", *map("\t".join, rows)]
    lost |= {
        "relations between mentions that have no concept id": not all(grounded),
        "the mentions that a relation holds between": any(grounded),
        ODD_NAMES: word.changed,
    }
    return "\n".join(lines) + "\n\n", lost


def _cleaned(text: str) -> str:
    return blanked(_MARK_IN_A_TEXT.sub(" ", text))


def _between_concepts(document: Document) -> Iterator[list[ConceptRelation]]:
    """For each relation between mentions, those between the mentions' concepts."""
    concepts = {e.id: [link.id for link in e.normalisations] for e in document.entities or ()}
    for relation in document.relations or ():
        heads, tails = concepts.get(relation.head, []), concepts.get(relation.tail, [])
        label = losses.DENIAL * relation.negated + relation.type
        yield [ConceptRelation(label, head, tail) for head, tail in product(heads, tails)]
