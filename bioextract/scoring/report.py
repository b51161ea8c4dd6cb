"""Scoring whole inputs: pairing their documents, and summing each layer that both sides have."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property, partial
from typing import Any

from bioextract import __version__
from bioextract.document import LAYERS, Document
from bioextract.errors import BioextractError, UsageError
from bioextract.schemas import SCHEMAS, in_schema
from bioextract.scoring import bootstrap
from bioextract.scoring.counts import Tally, summed
from bioextract.scoring.events import Matching, count_denied_events, score_events
from bioextract.scoring.exact import (
    count_denials,
    names_direction,
    score_arcs,
    score_entities,
    score_relations,
)
from bioextract.scoring.groups import group_totals
from bioextract.scoring.labels import disjoint_hint, entity_hint, entity_labels, listed
from bioextract.scoring.nesting import LEVELS, score_levels

FORMAT = 1
Pair = tuple[Document, Document]  # a prediction and its gold


@dataclass
class Report:
    documents: dict[str, dict[str, Tally]]  # by layer, and then by document
    pairs: list[Pair]  # completed, and in the schema's labels
    schema: str | None
    matching: Matching
    types: Collection[str] | None = None  # the only entity types that are scored
    levels: dict[str, dict[str, Tally]] = field(default_factory=dict)  # by level, then document
    unlabelled_arcs: Tally = field(default_factory=Tally)
    denials: dict[str, Counter[str]] = field(default_factory=dict)  # by layer
    warnings: list[str] = field(default_factory=list)

    @property
    def signature(self) -> str:
        return _signature(self.schema, self.matching, self.types, len(self.pairs))

    def pairs_for(self, layer: str) -> list[Pair]:
        """As that layer is scored. Relations and events need their arguments, of any type."""
        if layer != "entities" or self.types is None:
            return self.pairs
        return [(_only(p, self.types), _only(g, self.types)) for p, g in self.pairs]

    @cached_property
    def layers(self) -> dict[str, Tally]:
        return {layer: summed(tallies.values()) for layer, tallies in self.documents.items()}

    def to_json(self, other: "Report | None" = None) -> dict[str, Any]:
        """`other` is another system's report on the same gold."""
        report: dict[str, Any] = {}
        for layer, tallies in self.documents.items():
            scores = _figures(tallies, other.documents.get(layer) if other else None)
            if layer == "entities":
                for level, part in self.levels.items():
                    scores[level] = _figures(part, other.levels.get(level) if other else None)
            if layer == "syntax":
                unlabelled = self.unlabelled_arcs.total.to_json()
                scores = {"uas": unlabelled["f1"], "las": scores["f1"], **scores}
                scores["unlabelled"] = unlabelled
            if layer == "events" and (
                groups := group_totals(self.layers[layer].types, self.matching)
            ):
                scores["groups"] = {name: counts.to_json() for name, counts in groups.items()}
            if layer in self.denials and self.denials[layer]["gold"]:
                scores["denials"] = dict(self.denials[layer])
            report[layer] = scores
        return report | {"signature": self.signature}


def _figures(tallies: bootstrap.ByDocument, rival: bootstrap.ByDocument | None) -> dict[str, Any]:
    ours, *theirs = bootstrap.resample(tallies, *([rival] if rival else []))
    scores = summed(tallies.values()).to_json() | {"intervals": bootstrap.intervals(ours)}
    if theirs:
        differences = bootstrap.compare(ours, theirs[0])
        scores["against"] = {name: asdict(found) for name, found in differences.items()}
    return scores


def _only(document: Document, types: Collection[str]) -> Document:
    return replace(document, entities=tuple(e for e in document.entities or () if e.type in types))


def tally_layer(pairs: Iterable[Pair], scorer: Callable[[Document, Document], Tally]) -> Tally:
    return summed(scorer(predicted, gold) for predicted, gold in pairs)


def scorers(matching: Matching) -> dict[str, Callable[[Document, Document], Tally]]:
    return {
        "entities": score_entities,
        "relations": score_relations,
        "events": partial(score_events, matching=matching),
        "syntax": score_arcs,
    }


def score(
    predicted: Sequence[Document],
    gold: Sequence[Document],
    schema: str | None = None,
    matching: Matching | None = None,
    layers: Collection[str] = LAYERS,
    types: Collection[str] | None = None,
) -> Report:
    """`types` restricts the entities layer, and names its types as `schema` does."""
    matching = matching or Matching()
    if schema is None and _speaks_chemprot(predicted) != _speaks_chemprot(gold):
        schema = "chemprot"
    warnings: list[str] = []
    pairs = unmapped = _pair_up(predicted, gold, warnings)
    if schema is not None:
        pairs = [(in_schema(ours, schema), in_schema(theirs, schema)) for ours, theirs in pairs]
    shared = [
        layer for layer in _shared_layers(predicted, gold, schema, warnings) if layer in layers
    ]
    if not shared:
        raise BioextractError("the prediction and the gold have no layer in common")
    if types is not None and "entities" not in shared:
        raise UsageError("--types chooses among entities, and that layer is not scored here")
    report = Report({}, pairs, schema, matching, types, warnings=warnings)
    for layer in shared:
        scorer = scorers(matching)[layer]
        tallies = report.documents[layer] = {g.id: scorer(p, g) for p, g in report.pairs_for(layer)}
        if layer == "entities":
            warnings += _label_warnings(report, unmapped)
            split = {g.id: score_levels(p, g) for p, g in report.pairs_for(layer)}
            report.levels = {level: {n: split[n][level] for n in split} for level in LEVELS}
        elif hint := disjoint_hint(layer, summed(tallies.values())):
            warnings.append(hint)
    if "syntax" in shared:
        report.unlabelled_arcs = tally_layer(pairs, partial(score_arcs, labelled=False))
    counters: dict[str, Callable[[Document, Document], Counter[str]]] = {
        "relations": count_denials,
        "events": partial(count_denied_events, matching=matching),
    }
    for layer in counters.keys() & shared:
        report.denials[layer] = Counter()
        for pair in unmapped:
            report.denials[layer].update(counters[layer](*pair))
    return report


def _speaks_chemprot(documents: Sequence[Document]) -> bool:
    labels = {relation.type for document in documents for relation in document.relations or ()}
    return bool(labels) and all(label.startswith("CPR:") for label in labels)


def _pair_up(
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


def _shared_layers(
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
    for layer in ("relations", "events"):
        if layer not in shared and layer in in_gold and holds(gold, layer):
            warnings.append(
                f"the gold has {layer} and the prediction has none; they are not scored"
            )
    return shared


def _label_warnings(report: Report, unmapped: Sequence[Pair]) -> Iterator[str]:
    """Raises UsageError if the gold has none of the report's types."""
    ours, theirs = map(entity_labels, zip(*report.pairs, strict=True))
    originals = map(entity_labels, zip(*unmapped, strict=True))
    for side, before, after in zip(("prediction", "gold"), originals, (ours, theirs), strict=True):
        if before and not after:
            yield f"--schema {report.schema} has none of the {side}'s types ({listed(before)})"
    if absent := set(report.types or ()) - theirs:
        known = ", ".join(sorted(theirs)) or "none"
        message = f"--types names {listed(absent)}, which the gold lacks; it has {known}"
        if theirs.isdisjoint(report.types or ()):
            raise UsageError(message)
        yield message
    is_settled = report.types is not None and theirs.intersection(report.types) <= ours
    if not is_settled and (hint := entity_hint(ours, theirs, report.schema)):
        yield hint


def _signature(
    schema: str | None, matching: Matching, types: Collection[str] | None, documents: int
) -> str:
    span = "approximate" if matching.approximate_span else "strict"
    parts = {
        "bioextract": __version__,
        "format": FORMAT,
        "documents": documents,
        "schema": schema or "none",
        "mentions": "offsets+type",
        "types": "all" if types is None else ",".join(sorted(types)),
        "inner": "contained-on-own-side",
        "events": f"ge11-task{matching.task}" + "-decomposed" * matching.decomposed,
        "span": "ignore" if matching.ignore_triggers else span,
        "recursive": "approximate" if matching.approximate_recursive else "strict",
        "punctuation": "scored",
        "bootstrap": bootstrap.SAMPLES,
        "seed": bootstrap.SEED,
    }
    return "|".join(f"{key}:{value}" for key, value in parts.items())
