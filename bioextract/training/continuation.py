"""Going on from an earlier model: which of its labels and weights a new run keeps."""

from collections.abc import Iterator
from dataclasses import replace

from torch import Tensor

from bioextract.card import Card, calibration_key
from bioextract.errors import BioextractError
from bioextract.inventory import Inventory
from bioextract.model import Model
from bioextract.network import Network


def continued_model(old: Model, inventory: Inventory, frozen: bool) -> Model:
    """The model with this run's labels. Only the parts whose labels differ start afresh.

    What a run does not train would fall out of step with an encoder that learns, and is left
    out. On a frozen encoder it stays, with its calibration.
    """
    before = old.card.inventory
    if inventory.arcs and old.separate_parser:
        raise BioextractError("the model's parser is separate and does not learn: give no treebank")
    if not inventory.arcs:  # the readers need forests, even if no treebank is trained on
        inventory = replace(inventory, tags=before.tags, arcs=before.arcs)
    card = Card(old.card.encoder, inventory, {}, corpora=old.card.corpora)
    if frozen:  # one reader serves all the relation schemas, so those are all trained or all kept
        relations = inventory.relations or before.relations
        events = before.events | inventory.events
        card = _with_labels(old.card, replace(before, relations=relations, events=events))
    card = replace(card, architecture=old.card.architecture)

    network = Network(old.network.encoder, card.inventory, card.architecture)
    changed = tuple(_changed_parts(before, card.inventory))
    weights, earlier = network.state_dict(), old.network.state_dict()
    for key, tensor in earlier.items():
        if key in weights and weights[key].shape == tensor.shape and not key.startswith(changed):
            weights[key] = tensor
    _keep_known_kinds(weights, earlier, before.related_types, card.inventory.related_types)
    network.load_state_dict(weights)
    if frozen:
        network.requires_grad_(False)
        network.relations.requires_grad_(bool(inventory.relations))
        for schema in inventory.events:
            network.events[schema].requires_grad_(True)
    return Model(card, old.tokenizer, network, old.separate_parser)


def _with_labels(card: Card, inventory: Inventory) -> Card:
    """The card without a word on the relation schemas that are gone."""
    gone = {("relations", name) for name in card.inventory.relations.keys() - inventory.relations}
    stale = {calibration_key(*task, given) for task in gone for given in (False, True)}
    return replace(
        card,
        inventory=inventory,
        default=dict(item for item in card.default.items() if item not in gone),
        calibration={key: scale for key, scale in card.calibration.items() if key not in stale},
        dev_scores=[s for s in card.dev_scores if (s["layer"], s["schema"]) not in gone],
    )


def _changed_parts(before: Inventory, after: Inventory) -> Iterator[str]:
    """The prefixes of the weights whose rows would stand for other labels."""
    if before.tags != after.tags:
        yield "parser.tagger."
    if before.arcs != after.arcs:
        yield from ("parser.label_", "grn.upward.", "grn.downward.")
    for schema, labels in after.entities.items():
        if before.entities.get(schema) != labels:
            yield f"spans.types.{schema}."
    for schema, relations in after.relations.items():
        if schema in before.relations and before.relations[schema].types != relations.types:
            yield f"relations.types.{schema}."
    if before.related_types != after.related_types:
        yield from (f"relations.reader.{part}." for part in ("marks", "kinds", "tagger"))
    for schema, events in after.events.items():
        old = before.events.get(schema)
        if old and (old.types, old.entity_types) != (events.types, events.entity_types):
            for part in ("trigger_types", "reader.marks", "reader.kinds"):
                yield f"events.{schema}.{part}."


def _keep_known_kinds(
    weights: dict[str, Tensor], earlier: dict[str, Tensor], before: list[str], after: list[str]
) -> None:
    """The pair reader keeps what it knew of each entity type, wherever its row now is."""
    marks, kinds = "relations.reader.marks.weight", "relations.reader.kinds.weight"
    if marks not in weights:
        return
    weights[marks][0] = earlier[marks][0]
    for kind in set(before) & set(after):
        old, new = before.index(kind), after.index(kind)
        weights[marks][1 + new] = earlier[marks][1 + old]
        weights[kinds][new :: len(after)] = earlier[kinds][old :: len(before)]
