"""The losses of relations and events, which need no more of the encoder than a context."""

from collections import defaultdict
from collections.abc import Sequence

import torch
from torch import Tensor

from bioextract.encoders.pieces import length_mask
from bioextract.entities.mentions import Node
from bioextract.events.network import EXTENTS, EventNetwork
from bioextract.inventory import ROLES
from bioextract.network import Network
from bioextract.relations.classifier import RelationClassifier, candidate_pairs
from bioextract.relations.pooled import PooledMentions
from bioextract.relations.reader import Context, Pair
from bioextract.training.criteria import binary, categorical, summed
from bioextract.training.examples import EventTarget, Example

MOST_FALSE = 4  # of the model's own wrong mentions, and of its wrong triggers, in one example
IGNORED = -100  # cross_entropy's mark for "no target"

Guesses = dict[tuple[str, int], list[Node]]  # (schema, row) -> the mentions that the model finds


def reader_losses(
    network: Network, context: Context, examples: Sequence[Example], guesses: Guesses
) -> dict[str, Tensor]:
    events: list[Tensor] = []
    for schema in network.events:
        targets = {
            row: target
            for row, example in enumerate(examples)
            if (target := example.events.get(schema)) and target.mentions
        }
        if targets:
            mentions = {r: _with_false(t.mentions, guesses[schema, r]) for r, t in targets.items()}
            events += _events(network.event_network(schema), context, targets, mentions)
    relations = _relations(network.relations, context, examples, guesses)
    return summed({"relations": relations, "events": events})


def _with_false(gold: list[Node], guessed: list[Node]) -> list[Node]:
    """A layer runs on predicted nodes, so it learns from the model's own mistakes too."""
    return gold + [node for node in guessed if node not in gold][:MOST_FALSE]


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
                nodes = _with_false(target.mentions, guesses[schema, row])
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


def _events(
    network: EventNetwork,
    context: Context,
    targets: dict[int, EventTarget],
    mentions: dict[int, list[Node]],
) -> list[Tensor]:
    states = network.trigger_states(context)
    logits = network.trigger_types(states)
    counts = [n if row in targets else 0 for row, n in enumerate(context.token_counts.tolist())]
    losses = _triggers(network, states, logits, targets, counts)

    guessed = network.likely_triggers(logits, counts)
    pairs = []
    for row, target in targets.items():
        triggers = _with_false(list(target.triggers), list(guessed[row]))
        pairs += network.argument_pairs(row, triggers, mentions[row])
    if not pairs:
        return losses
    marked = [targets[row].mentions if row in targets else [] for row in range(len(counts))]
    reading = network.reader.prepare(context, marked)
    hidden = network.reader(reading, pairs)
    roles = [_role_class(network, targets[pair.row], pair) for pair in pairs]
    losses.append(categorical(network.role_logits(hidden, pairs), roles))

    themes = [index for index, (row, a, b) in enumerate(pairs) if (a, b) in targets[row].modifiers]
    if themes:
        chosen = [pairs[index] for index in themes]
        flags = torch.tensor([targets[row].modifiers[a, b] for row, a, b in chosen])
        losses.append(binary(network.modifier_logits(hidden[themes], states, chosen), flags) / 2)
    if both := network.theme_pairs(pairs, themes):
        together = [
            (pairs[i].source, frozenset((pairs[i].target, pairs[j].target)))
            in targets[pairs[i].row].together
            for i, j in both
        ]
        grouping = network.grouping_logits(reading, hidden, pairs, both)
        losses.append(binary(grouping, torch.tensor(together)))
    return losses


def _role_class(network: EventNetwork, target: EventTarget, pair: Pair) -> int:
    if pair[1:] not in target.roles:
        return 0
    role = target.roles[pair.source, pair.target]
    if role is None or not network.labels.allows(pair.source.kind, role, pair.target.kind):
        return IGNORED
    return 1 + ROLES.index(role)


def _triggers(
    network: EventNetwork,
    states: Tensor,
    logits: Tensor,
    targets: dict[int, EventTarget],
    counts: list[int],
) -> list[Tensor]:
    gold = [(row, *item) for row, target in targets.items() for item in target.triggers.items()]
    rows, heads = [row for row, _, _ in gold], [node.first for _, node, _ in gold]
    is_trigger = torch.zeros_like(logits)
    is_trigger[rows, heads, [network.labels.types.index(node.kind) for _, node, _ in gold]] = 1
    visible = length_mask(torch.tensor(counts, device=logits.device), logits.shape[1])
    losses = [binary(logits[visible], is_trigger[visible])]
    if gold:
        reach = [n for _, node, (a, b) in gold for n in (node.first - a, b - node.stop)]
        extents = network.trigger_extents(states[rows, heads]).view(-1, EXTENTS)
        losses.append(categorical(extents, [min(n, EXTENTS - 1) for n in reach]) / 2)
    return losses
