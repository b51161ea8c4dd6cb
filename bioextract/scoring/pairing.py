"""Which documents of two inputs are compared, and in which layers."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from bioextract.document import LAYERS, Document
from bioextract.errors import BioextractError
from bioextract.schemas import SCHEMAS
from bioextract.scoring.exact import names_direction

Pair = tuple[Document, Document]  # a prediction and its gold


def pair_up(
    predicted: Sequence[Document], gold: Sequence[Document], warnings: list[str]
) -> list[Pair]:
    ours, theirs = _by_id(predicted, "prediction"), _by_id(gold, "gold")
    if not theirs:
        raise BioextractError("the gold holds no document")
    pairs = [
        _complete(ours.get(name) or Document(name, document.text), document)
        for name, document in theirs.items()
    ]
    extra = [name for name in ours if name not in theirs]
    if all(map(_is_from_relation_table, theirs.values())):
        # A table of gold relations leaves out the documents that have none.
        pairs += [_complete(ours[name], Document(name, "", bare=True)) for name in extra]
        extra = []
    missing = [name for name in theirs if name not in ours]
    changed = [g.id for p, g in pairs if not _same_offsets(p.text, g.text)]
    for names, message in (
        (missing, "gold documents have no prediction, and count as missed"),
        (extra, "predicted documents are not in the gold, and are left out"),
        (changed, "documents differ in their text, so their offsets may not be comparable"),
    ):
        if names:
            warnings.append(f"{len(names)} {message} (the first is {names[0]})")
    return pairs


def _is_from_relation_table(document: Document) -> bool:
    """A key to given pairs is no such table: it lists the sentences without a relation too."""
    is_key = all(map(names_direction, document.relations or ()))
    return document.bare and document.events is None and not is_key


def _by_id(documents: Sequence[Document], side: str) -> dict[str, Document]:
    kept = [document for document in documents if not document.deleted]
    for name, count in Counter(document.id for document in kept).most_common(1):
        if count > 1:
            raise BioextractError(f"the {side} has {count} documents with the id {name}")
    return {document.id: document for document in kept}


def _same_offsets(one: str, other: str) -> bool:
    """Corpora differ in which space follows the title, and in what trails the text."""
    blank = str.maketrans("\n\t", "  ")
    return one.rstrip().translate(blank) == other.rstrip().translate(blank)


def _complete(predicted: Document, gold: Document) -> Pair:
    """A bare side borrows the other's text, and its entities unless it has some of its own."""

    def borrow(document: Document, lender: Document) -> Document:
        if not document.bare:
            return document
        own = document.entities or ()
        if not any(entity.given for entity in own):
            names = {entity.id for entity in own}
            own += tuple(e for e in lender.entities or () if e.given and e.id not in names)
        return replace(document, text=document.text or lender.text, entities=own, bare=lender.bare)

    return borrow(predicted, gold), borrow(gold, predicted)


def shared_layers(
    predicted: Sequence[Document], gold: Sequence[Document], schema: str | None, warnings: list[str]
) -> list[str]:
    def has(documents: Sequence[Document], layer: str) -> bool:
        if layer == "entities":  # a bare .a2 file has spans, but no claim to the mentions
            return any(
                d.entities is not None and (not d.bare or any(e.given for e in d.entities))
                for d in documents
            )
        return any(getattr(document, layer) is not None for document in documents)

    def holds(documents: Sequence[Document], layer: str) -> bool:
        return any(getattr(document, layer) for document in documents)

    in_gold = [layer for layer in LAYERS if has(gold, layer)]
    if schema in SCHEMAS and not SCHEMAS[schema].relations:
        in_gold = [layer for layer in in_gold if layer != "relations"]
    if schema in SCHEMAS and not SCHEMAS[schema].entities:  # an open schema, of mentions alone
        in_gold = [layer for layer in in_gold if layer == "entities"]
    if holds(gold, "relations") and not holds(gold, "events"):  # an empty .a2 could mean either
        in_gold = [layer for layer in in_gold if layer != "events"]
    shared = [layer for layer in in_gold if has(predicted, layer) or not predicted]
    for layer in ("relations", "events", "discourse"):
        if layer not in shared and layer in in_gold and holds(gold, layer):
            warnings.append(
                f"the gold has {layer} and the prediction has none; they are not scored"
            )
    return shared
