"""The losses of relations and events, which need no more of the encoder than a context."""

from collections import defaultdict
from collections.abc import Sequence

import torch
from torch import Tensor

from bioextract.entities.mentions import Node
from bioextract.network import Network
from bioextract.relations.classifier import RelationClassifier, candidate_pairs
from bioextract.relations.pooled import PooledMentions
from bioextract.relations.reader import Context, Pair
from bioextract.training.criteria import binary, summed, with_false
from bioextract.training.event_losses import RollOuts, event_losses
from bioextract.training.examples import Example

Guesses = dict[tuple[str, int], list[Node]]  # (schema, row) -> the mentions that the model finds


def reader_losses(
    network: Network,
    context: Context,
    examples: Sequence[Example],
    guesses: Guesses,
    roll_outs: RollOuts | None,
) -> dict[str, Tensor]:
    events: list[Tensor] = []
    for schema in network.events:
        layer = network.event_network(schema)
        golds = {
            row: gold
            for row, example in enumerate(examples)
            if (gold := example.events.get(schema)) and layer.labels.may_occur(gold.mentions)
        }
        if golds:
            mentions = {r: with_false(g.mentions, guesses[schema, r]) for r, g in golds.items()}
            events += event_losses(layer, context, golds, mentions, roll_outs)
    relations = _relations(network.relations, context, examples, guesses)
    return summed({"relations": relations, "events": events})


def _relations(
    classifier: RelationClassifier, context: Context, examples: Sequence[Example], guesses: Guesses
) -> list[Tensor]:
    """A pair that several schemas annotate is read once, and its losses are averaged."""
    position: dict[Pair, int] = {}
    by_schema: dict[str, list[Pair]] = defaultdict(list)
    marked: list[list[Node]] = [[] for _ in examples]
    for row, example in enumerate(examples):
        for schema, target in example.relations.items():
            if labels := classifier.schemas.get(schema):
                marked[row] = target.mentions
                nodes = with_false(target.mentions, guesses[schema, row])
                for pair in candidate_pairs(row, nodes, labels):
                    position.setdefault(pair, len(position))
                    by_schema[schema].append(pair)
    if not position:
        return []
    reader = classifier.reader
    hidden = reader.read(context, marked, list(position))
    losses = _denials(classifier, hidden, list(position), examples)
    if isinstance(reader, PooledMentions) and reader.tagger is not None:
        losses.append(reader.entity_loss(context, marked, list(position)))
    for schema, pairs in by_schema.items():
        classes = [None, *classifier.schemas[schema].types]
        weights = []
        for row, head, tail in pairs:
            relations = examples[row].relations
            right: Sequence[str | None] = relations[schema].links.get((head, tail), [None])
            weights.append([(label in right) / len(right) / len(relations) for label in classes])
        logits = classifier.types[schema](hidden[[position[pair] for pair in pairs]])
        losses.append(-(logits.log_softmax(1) * logits.new_tensor(weights)).sum())
    return losses


def _denials(
    classifier: RelationClassifier, hidden: Tensor, pairs: list[Pair], examples: Sequence[Example]
) -> list[Tensor]:
    """Learned on the pairs that have no relation, where a corpus marks denials."""
    denied = {
        index: (head, tail) in target.denied
        for index, (row, head, tail) in enumerate(pairs)
        for target in examples[row].relations.values()
        if target.denied is not None and (head, tail) not in target.links
        if head in target.mentions and tail in target.mentions
    }
    if classifier.denial is None or not denied:
        return []
    logits = classifier.denial(hidden[list(denied)])[:, 0]
    return [binary(logits, torch.tensor(list(denied.values())))]
