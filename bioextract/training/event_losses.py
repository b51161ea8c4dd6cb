"""The neural event policy's losses: each part against the gold, and against roll-out costs."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from random import Random
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import softplus

from bioextract.encoders.pieces import length_mask
from bioextract.entities.mentions import FLOOR, Node
from bioextract.events.gold import GoldEvents
from bioextract.events.graph import Edge
from bioextract.events.network import EXTENTS, Argument, EventNetwork
from bioextract.events.oracle import Oracle, gold_graph
from bioextract.events.policy import strongest_first
from bioextract.events.search import Decision, Search, Slot
from bioextract.relations.reader import Context, Pair, Reading, nearest
from bioextract.training.criteria import IGNORED, binary, categorical, with_false
from bioextract.training.searn import Searn


class RollOuts(NamedTuple):
    """SEARN at one step of training. The network itself stands in for its ensemble."""

    searn: Searn
    share: float  # of the loss of anchors and roles; the gold labels have the rest
    iteration: int
    random: Random


def event_losses(
    network: EventNetwork,
    context: Context,
    golds: Mapping[int, GoldEvents],  # by row
    mentions: Mapping[int, list[Node]],
    roll_outs: RollOuts | None,
) -> list[Tensor]:
    local = 1 - roll_outs.share if roll_outs else 1.0
    states = network.anchor_states(context)
    logits = network.anchor_kinds(states)
    counts = [n if row in golds else 0 for row, n in enumerate(context.token_counts.tolist())]
    kinds = network.labels.anchor_kinds
    known = {row: [n for n in gold.anchors if n.kind in kinds] for row, gold in golds.items()}
    losses = [local * _anchor_loss(logits, known, kinds, counts)]
    losses += _anchor_details(network, states, known, golds)

    guessed = network.likely_anchors(logits, counts)
    anchors = {row: with_false(known[row], list(guessed[row])) for row in golds}
    pairs = [
        pair
        for row in golds
        for pair in nearest(network.argument_pairs(row, anchors[row], mentions[row]))
    ]
    if not pairs:
        return losses
    marked = [golds[row].mentions if row in golds else [] for row in range(len(counts))]
    reading = network.reader.prepare(context, marked)
    hidden = network.reader(reading, pairs)
    roles = network.role_logits(hidden, pairs)
    classes = [_role_class(network, golds[pair.row], pair) for pair in pairs]
    losses.append(local * categorical(roles, classes))
    arguments = [
        (index, Edge(pair.source, pair.target, network.labels.roles[role - 1]))
        for index, (pair, role) in enumerate(zip(pairs, classes, strict=True))
        if role > 0
    ]
    losses += _edge_details(network, reading, hidden, states, pairs, arguments, golds)
    if roll_outs:
        decisions, margins = _margins(network, logits, anchors, roles, pairs)
        regrets = _regrets(network, decisions, margins, golds, mentions, roll_outs)
        losses.append(roll_outs.share * (regrets.abs() * softplus(regrets.sign() * margins)).sum())
    return losses


def _anchor_loss(
    logits: Tensor, anchors: Mapping[int, list[Node]], kinds: list[str], counts: list[int]
) -> Tensor:
    is_anchor = torch.zeros_like(logits)
    is_anchor[_places(anchors, kinds)] = 1
    visible = length_mask(torch.tensor(counts, device=logits.device), logits.shape[1])
    return binary(logits[visible], is_anchor[visible])


def _places(anchors: Mapping[int, list[Node]], kinds: list[str]) -> tuple[list[int], ...]:
    """The rows, tokens and kinds that pick the anchors from a batch's logits."""
    found = [(row, n.first, kinds.index(n.kind)) for row, nodes in anchors.items() for n in nodes]
    return tuple([place[axis] for place in found] for axis in range(3))


def _anchor_details(
    network: EventNetwork,
    states: Tensor,
    anchors: Mapping[int, list[Node]],
    golds: Mapping[int, GoldEvents],
) -> list[Tensor]:
    """How far each gold anchor reaches, and each trigger's flags."""
    found = [(golds[row], node) for row, nodes in anchors.items() for node in nodes]
    if not found:
        return []
    at = states[_places(anchors, network.labels.anchor_kinds)[:2]]
    reach = [
        min(size, EXTENTS - 1)
        for gold, node in found
        for size in (node.first - gold.anchors[node][0], gold.anchors[node][1] - node.stop)
    ]
    flags = {i: gold.flags[n, n] for i, (gold, n) in enumerate(found) if (n, n) in gold.flags}
    flag_logits = network.anchor_flags(at[list(flags)])
    return [
        categorical(network.anchor_extents(at).view(-1, EXTENTS), reach) / 2,
        binary(flag_logits, torch.tensor(list(flags.values())).view_as(flag_logits)) / 4,
    ]


def _role_class(network: EventNetwork, gold: GoldEvents, pair: Pair) -> int:
    if pair[1:] not in gold.roles:
        return 0
    role, labels = gold.roles[pair.source, pair.target], network.labels
    if role is None or role not in labels.roles_by_filler[pair.source.kind][pair.target.kind]:
        return IGNORED
    return 1 + labels.roles.index(role)


def _edge_details(
    network: EventNetwork,
    reading: Reading,
    hidden: Tensor,
    states: Tensor,
    pairs: Sequence[Pair],
    arguments: list[Argument],
    golds: Mapping[int, GoldEvents],
) -> list[Tensor]:
    """The flags of the gold events' pairs, and which gold edges share an event."""
    losses = []
    if flagged := {i: pair for i, pair in enumerate(pairs) if pair[1:] in golds[pair.row].flags}:
        flags = [golds[row].flags[trigger, node] for row, trigger, node in flagged.values()]
        logits = network.pair_flag_logits(hidden[list(flagged)], states, list(flagged.values()))
        losses.append(binary(logits, torch.tensor(flags)) / 2)
    if both := network.open_groupings(pairs, arguments):
        together = [frozenset((a, b)) in golds[pairs[i].row].together for (i, a), (_, b) in both]
        logits = network.grouping_logits(reading, hidden, pairs, both)
        losses.append(binary(logits, torch.tensor(together)))
    return losses


def _margins(
    network: EventNetwork,
    logits: Tensor,
    anchors: Mapping[int, list[Node]],
    roles: Tensor,
    pairs: Sequence[Pair],
) -> tuple[list[tuple[int, Node | Edge]], Tensor]:
    """Every anchor and edge with its row, and the log-odds of saying yes to it."""
    labels = network.labels
    parts: list[tuple[int, Node | Edge]] = [(r, n) for r, nodes in anchors.items() for n in nodes]
    indices, classes = [], []
    for index, (row, trigger, filler) in enumerate(pairs):
        for role in labels.roles_by_filler[trigger.kind][filler.kind]:
            parts.append((row, Edge(trigger, filler, role)))
            indices.append(index)
            classes.append(1 + labels.roles.index(role))
    own = torch.tensor(classes, device=roles.device)[:, None]
    rivals = roles[indices].scatter(1, own, -1e9).logsumexp(1)
    at_anchors = logits[_places(anchors, labels.anchor_kinds)]
    return parts, torch.cat([at_anchors, roles[indices, classes] - rivals])


def _regrets(
    network: EventNetwork,
    parts: list[tuple[int, Node | Edge]],
    margins: Tensor,
    golds: Mapping[int, GoldEvents],
    mentions: Mapping[int, list[Node]],
    roll_outs: RollOuts,
) -> Tensor:
    """For each part, how much more a yes costs than a no, by the events that follow from each."""
    probabilities = margins.detach().sigmoid().tolist()
    by_row: dict[int, dict[Node | Edge, int]] = defaultdict(dict)
    for index, (row, part) in enumerate(parts):
        by_row[row][part] = index
    regrets = [0.0] * len(parts)
    for row, places in by_row.items():
        gold = golds[row]
        scores = {part: probabilities[index] for part, index in places.items()}
        anchors = {node: p for node, p in scores.items() if isinstance(node, Node)}
        # An edge that neither policy would take is already learned, and not worth a roll-out.
        edges = {
            edge: p
            for edge, p in scores.items()
            if isinstance(edge, Edge) and (p >= FLOOR or edge in gold.edges)
        }
        space = strongest_first(network.labels, mentions[row], anchors, edges)
        oracle = Oracle(space, gold, partial(gold_graph, gold=gold))
        searn, _, iteration, random = roll_outs
        for _, decision, costs in searn.costed(oracle, partial(_greedy, scores), iteration, random):
            regrets[places[_part(decision)]] = costs[1] - costs[0]
    return margins.new_tensor(regrets)


def _part(decision: Decision) -> Node | Edge:
    return decision.options[1][0] if isinstance(decision, Slot) else decision


def _greedy(scores: Mapping[Node | Edge, float], _: Search, decision: Decision) -> int:
    return scores[_part(decision)] > 0.5
