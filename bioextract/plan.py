"""What a run asks for, and which of a model's output layers will answer. Needs no torch."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from bioextract.architecture import ForestChoice
from bioextract.card import Calibration, Card, calibration_key
from bioextract.document import LAYERS
from bioextract.errors import UsageError
from bioextract.schemas import SCHEMAS, merged_type

MENTION_LAYERS = frozenset(["entities", "relations", "events"])
DISCOURSE_GROUPS = ("explicit", "implicit")  # each is calibrated as a schema is


@dataclass(frozen=True)
class Request:
    layers: frozenset[str] | None = None  # None: all that the schema has, but syntax
    schema: str | None = None  # None: the merged inventory
    given_entities: bool = False
    thresholds: Mapping[str, float] = field(default_factory=dict)  # by layer
    forest: Mapping[str, Any] = field(default_factory=dict)  # where it differs from the model's
    given_connectives: bool = False


@dataclass(frozen=True)
class DiscoursePlan:
    explicit: Calibration
    implicit: Calibration  # of AltLex and NoRel too
    sure: float  # the probability that the default threshold asks of an explicit relation
    given_connectives: bool


@dataclass(frozen=True)
class Plan:
    layers: frozenset[str]
    schema: str | None
    given_entities: bool
    # For each schema that finds mentions: its label -> the written one.
    entities: dict[str, dict[str, str]]
    relations: str | None  # the schema, if the layer is on
    events: str | None
    entity_scales: dict[str, Calibration]  # by written label
    relation_scale: Calibration
    event_scale: Calibration
    span_threshold: float  # for sites and the like, which by default only their events decide on
    forest: ForestChoice
    cues: bool
    sure: dict[str, float]  # by written label: the probability that the default threshold asks for
    flat: frozenset[str]  # the merged types whose source never nests one in another
    merged: bool  # whether the mentions are those of the merged inventory
    discourse: DiscoursePlan | None


def make_plan(card: Card, request: Request) -> Plan:
    inventory, schema = card.inventory, request.schema
    if schema is not None and schema not in inventory.schemas:
        known = ", ".join(inventory.schemas) or "none"
        raise UsageError(f"the model has no schema {schema!r}; it has {known}")
    entities = _entity_sources(card, schema)
    relations = schema or card.default.get("relations")
    events = schema or card.default.get("events")
    has_mentions = bool(entities) or request.given_entities
    available = {
        "entities": has_mentions,
        "relations": has_mentions and relations in inventory.relations,
        "events": has_mentions and events in inventory.events,
        "discourse": bool(inventory.discourse),
        "syntax": bool(inventory.arcs),
    }
    offered = [layer for layer in LAYERS if available[layer]]
    # A corpus's own scorer knows nothing of discourse, so a schema has it only on request.
    wants_discourse = schema is None or request.given_connectives
    default = frozenset(offered) - {"syntax"} - (set() if wants_discourse else {"discourse"})
    layers = request.layers or default or frozenset(["entities" if inventory.schemas else "syntax"])
    if missing := sorted(layers - set(offered)):
        owner = f"the schema {schema}" if schema else "the model"
        hint = ", ".join(offered) or "nothing"
        hint += " without --given-entities" * (not has_mentions and bool(inventory.schemas))
        raise UsageError(f"{owner} has no {missing[0]} layer; it offers {hint}")
    if request.given_connectives and "discourse" not in layers:
        raise UsageError("--given-connectives needs the discourse layer")

    def stored(layer: str, source: str | None, given: bool) -> Calibration:
        return card.calibration.get(calibration_key(layer, source or "", given), Calibration())

    def scale(layer: str, source: str | None, given: bool) -> Calibration:
        found = stored(layer, source, given)
        threshold = request.thresholds.get(layer, found.threshold)
        return Calibration(found.slope, found.intercept, threshold)

    predicts_mentions = bool(layers & MENTION_LAYERS) and not request.given_entities
    sources = {label: source for source, labels in entities.items() for label in labels.values()}
    return Plan(
        layers,
        schema,
        request.given_entities,
        entities if predicts_mentions else {},
        relations if "relations" in layers else None,
        events if "events" in layers else None,
        {label: scale("entities", source, False) for label, source in sources.items()},
        scale("relations", relations, request.given_entities),
        scale("events", events, request.given_entities),
        request.thresholds.get("entities", 0.0),
        _forest(card, request.forest),
        card.architecture.cues,
        sure={k: stored("entities", v, False).least_probability for k, v in sources.items()},
        flat=frozenset(
            merged_type(label)
            for label, source in sources.items()
            if source in SCHEMAS and not SCHEMAS[source].nests
        ),
        merged=schema is None and "entities" not in card.default,
        discourse=_discourse(card, request) if "discourse" in layers else None,
    )


def _forest(card: Card, wishes: Mapping[str, Any]) -> ForestChoice:
    if wishes and not card.inventory.arcs:
        raise UsageError("the model has no parser, so it has no forest to choose")
    return replace(card.architecture.grown_forest, **wishes)


def _discourse(card: Card, request: Request) -> DiscoursePlan:
    """Given connectives have no threshold, unless one is asked for."""
    explicit, implicit = (
        card.calibration.get(calibration_key("discourse", group, False), Calibration())
        for group in DISCOURSE_GROUPS
    )
    sure = explicit.least_probability
    if request.given_connectives:
        explicit, sure = Calibration(threshold=0.0), 0.0
    if (asked := request.thresholds.get("discourse")) is not None:
        explicit, implicit = replace(explicit, threshold=asked), replace(implicit, threshold=asked)
    return DiscoursePlan(explicit, implicit, sure, request.given_connectives)


def _entity_sources(card: Card, schema: str | None) -> dict[str, dict[str, str]]:
    """A built-in schema with no mentions of its own borrows them, if the model finds all types."""
    known = card.inventory.entities
    schema = schema or card.default.get("entities")
    if schema in known:
        return {schema: {label: label for label in known[schema]}}
    written = {kind: kind for kind in card.default}
    if schema is not None:
        written = dict(SCHEMAS[schema].entities) if schema in SCHEMAS else {}
    sources: dict[str, dict[str, str]] = {}
    for kind, source in card.default.items():
        for label in known.get(source, ()):
            if merged_type(label) == kind and kind in written:
                sources.setdefault(source, {})[label] = written[kind]
    found = {label for labels in sources.values() for label in labels.values()}
    return sources if schema is None or found == set(written.values()) else {}
