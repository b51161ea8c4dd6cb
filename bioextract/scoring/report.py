"""Scoring whole inputs: summing each layer that both sides have over their paired documents."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, TypeVar

from bioextract import __version__
from bioextract.document import LAYERS, Document
from bioextract.errors import BioextractError, UsageError
from bioextract.schemas import in_schema
from bioextract.scoring import bootstrap, discourse_steps
from bioextract.scoring.counts import Tally, summed
from bioextract.scoring.discourse import score_discourse
from bioextract.scoring.events import Matching, count_denied_events, score_events
from bioextract.scoring.exact import (
    count_denials,
    score_arcs,
    score_entities,
    score_relations,
)
from bioextract.scoring.groups import group_totals
from bioextract.scoring.labels import disjoint_hint, entity_hint, entity_labels, listed
from bioextract.scoring.nesting import score_levels
from bioextract.scoring.pairing import Pair, pair_up, shared_layers

FORMAT = 1
Part = TypeVar("Part")


@dataclass
class Report:
    documents: dict[str, dict[str, Tally]]  # by layer, and then by document
    pairs: list[Pair]  # completed, and in the schema's labels
    schema: str | None
    matching: Matching
    types: Collection[str] | None = None  # the only entity types that are scored
    levels: dict[str, dict[str, Tally]] = field(default_factory=dict)  # by level, then document
    steps: discourse_steps.Steps = field(default_factory=dict)
    unlabelled_arcs: Tally = field(default_factory=Tally)
    denials: dict[str, Counter[str]] = field(default_factory=dict)  # by layer
    warnings: list[str] = field(default_factory=list)

    @property
    def signature(self) -> str:
        common = _signature(self.schema, self.matching, self.types, len(self.pairs))
        return common + f"|{discourse_steps.SIGNATURE}" * ("discourse" in self.documents)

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
            scores = bootstrap.figures(tallies, other.documents.get(layer) if other else None)
            if layer == "entities":
                for level, part in self.levels.items():
                    scores[level] = bootstrap.figures(
                        part, other.levels.get(level) if other else None
                    )
            if layer == "discourse":
                scores |= discourse_steps.to_json(self.steps, other.steps if other else {})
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


def _only(document: Document, types: Collection[str]) -> Document:
    return replace(document, entities=tuple(e for e in document.entities or () if e.type in types))


def tally_layer(pairs: Iterable[Pair], scorer: Callable[[Document, Document], Tally]) -> Tally:
    return summed(scorer(predicted, gold) for predicted, gold in pairs)


def scorers(matching: Matching) -> dict[str, Callable[[Document, Document], Tally]]:
    return {
        "entities": score_entities,
        "relations": score_relations,
        "events": partial(score_events, matching=matching),
        "discourse": score_discourse,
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
    pairs = unmapped = pair_up(predicted, gold, warnings)
    if schema is not None:
        pairs = [(in_schema(ours, schema), in_schema(theirs, schema)) for ours, theirs in pairs]
    shared = [
        layer for layer in shared_layers(predicted, gold, schema, warnings) if layer in layers
    ]
    if not shared:
        raise BioextractError("the prediction and the gold have no layer in common")
    if types is not None and "entities" not in shared:
        raise UsageError("--types chooses among entities, and that layer is not scored here")
    report = Report({}, pairs, schema, matching, types, warnings=warnings)
    for layer in shared:
        scorer, scored = scorers(matching)[layer], report.pairs_for(layer)
        tallies = report.documents[layer] = {g.id: scorer(p, g) for p, g in scored}
        if layer == "entities":
            warnings += _label_warnings(report, unmapped)
            report.levels = _by_part(scored, score_levels)
        elif layer == "discourse":
            report.steps = _by_part(scored, discourse_steps.score_steps)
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


def _by_part(
    pairs: Iterable[Pair], scorer: Callable[[Document, Document], dict[Part, Tally]]
) -> dict[Part, dict[str, Tally]]:
    """The tallies of a scorer that gives several: by their names, and then by document."""
    parts: dict[Part, dict[str, Tally]] = {}
    for predicted, gold in pairs:
        for name, tally in scorer(predicted, gold).items():
            parts.setdefault(name, {})[gold.id] = tally
    return parts


def _speaks_chemprot(documents: Sequence[Document]) -> bool:
    labels = {relation.type for document in documents for relation in document.relations or ()}
    return bool(labels) and all(label.startswith("CPR:") for label in labels)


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
