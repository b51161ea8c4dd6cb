"""Going on from an earlier model: which of its labels and weights a new run keeps."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import product

from bioextract.card import Card, calibration_key
from bioextract.errors import BioextractError
from bioextract.inventory import Inventory
from bioextract.model import Model
from bioextract.network import Network

Rows = Sequence[Hashable]  # the label of each row of a weight


def continued_model(old: Model, inventory: Inventory, frozen: bool, entity_head: str) -> Model:
    """The model with this run's labels. Only the parts whose labels differ start afresh.

    What a run does not train would fall out of step with an encoder that learns, and is left
    out. On a frozen encoder it stays, with its calibration.
    """
    before = old.card.inventory
    if inventory.arcs and old.separate_parser:
        raise BioextractError("the model's parser is separate and does not learn: give no treebank")
    if frozen and old.network.baseline:
        raise BioextractError("a model with a baseline's entity head takes no other layers")
    has_readers = bool(inventory.relations or inventory.events)
    if has_readers and not inventory.arcs:  # they need forests, even if no treebank is trained on
        inventory = replace(inventory, tags=before.tags, arcs=before.arcs)
    card = Card(old.card.encoder, inventory, {}, corpora=old.card.corpora, scripts=old.card.scripts)
    if frozen:  # one reader serves all the relation schemas, so those are all trained or all kept
        relations = inventory.relations or before.relations
        events = before.events | inventory.events
        card = with_labels(old.card, replace(before, relations=relations, events=events))
    parser = old.separate_parser if card.inventory.arcs else None
    shape = replace(old.card.architecture, entity_head=entity_head, separate_parser=bool(parser))
    card = replace(card, architecture=shape)

    network = Network(old.network.encoder, card.inventory, card.architecture)
    relabelled = [row for row in _labelled_rows(before, card.inventory) if row[1] != row[2]]
    changed = (*_changed_parts(before, card.inventory), *(key for key, _, _ in relabelled))
    weights, earlier = network.state_dict(), old.network.state_dict()
    if not old.network.baseline:  # MRC's classifiers start from the span classifier
        earlier |= {f"baseline.{key}": t for key, t in earlier.items() if key.startswith("spans.")}
    for key, tensor in earlier.items():
        if key in weights and weights[key].shape == tensor.shape and not key.startswith(changed):
            weights[key] = tensor
    for key, old_rows, new_rows in relabelled:
        if key in weights and key in earlier:
            for row in set(old_rows) & set(new_rows):
                weights[key][new_rows.index(row)] = earlier[key][old_rows.index(row)]
    network.load_state_dict(weights)
    if frozen:
        network.requires_grad_(False)
        network.relations.requires_grad_(bool(inventory.relations))
        for schema in inventory.events:
            network.events[schema].requires_grad_(True)
    return Model(card, old.tokenizer, network, parser)


def with_labels(card: Card, inventory: Inventory) -> Card:
    """The card without a word on the relation and event schemas that are gone."""
    gone = {("relations", name) for name in card.inventory.relations.keys() - inventory.relations}
    gone |= {("events", name) for name in card.inventory.events.keys() - inventory.events}
    stale = {calibration_key(*task, given) for task in gone for given in (False, True)}
    return replace(
        card,
        inventory=inventory,
        default=dict(item for item in card.default.items() if item not in gone),
        calibration={key: scale for key, scale in card.calibration.items() if key not in stale},
        dev_scores=[s for s in card.dev_scores if (s["layer"], s["schema"]) not in gone],
    )


def without_discourse(model: Model) -> Model:
    """The model with no such layer, and no word on it in its card."""
    card, model.network.discourse = model.card, None
    kept = ([layer for layer in c["layers"] if layer != "discourse"] for c in card.corpora)
    card = replace(
        card,
        inventory=replace(card.inventory, discourse=None),
        calibration={k: c for k, c in card.calibration.items() if not k.startswith("discourse/")},
        dev_scores=[score for score in card.dev_scores if score["layer"] != "discourse"],
        corpora=[c | {"layers": own} for c, own in zip(card.corpora, kept, strict=True) if own],
    )
    return replace(model, card=card)


def _changed_parts(before: Inventory, after: Inventory) -> Iterator[str]:
    """The prefixes of the weights whose rows would stand for other labels."""
    if before.tags != after.tags:
        yield "parser.tagger."
    if before.arcs != after.arcs:
        yield from ("parser.label_", "grn.upward.", "grn.downward.")
    if before.entities != after.entities:
        yield "baseline.tags."
    for schema, relations in after.relations.items():
        if schema in before.relations and before.relations[schema].types != relations.types:
            yield f"relations.types.{schema}."
    if before.related_types != after.related_types:
        yield "relations.reader.tagger."


def _labelled_rows(before: Inventory, after: Inventory) -> Iterator[tuple[str, Rows, Rows]]:
    """The weights that keep what they knew of each label, wherever its row now is."""
    new = dict(_rows(after))
    return ((key, rows, new[key]) for key, rows in _rows(before) if key in new)


def _rows(inventory: Inventory) -> Iterator[tuple[str, Rows]]:
    for (schema, types), part in product(inventory.entities.items(), ("weight", "bias")):
        yield f"spans.types.{schema}.{part}", types
    readers = {"relations": inventory.related_types}
    for schema, labels in inventory.events.items():
        readers[f"events.{schema}"] = labels.entity_types + labels.anchor_kinds
        for part in ("weight", "bias"):
            yield f"events.{schema}.anchor_kinds.{part}", labels.anchor_kinds
            yield f"events.{schema}.roles.{part}", [None, *labels.roles]
    for owner, kinds in readers.items():
        yield f"{owner}.reader.marks.weight", [None, *kinds]
        yield f"{owner}.reader.kinds.weight", list(product(("source", "target"), kinds))
