"""The neural policy: the networks score a whole batch at once, and the search follows them.

It says yes to all that is not very unlikely, and leaves the verdict to each event's score. So one
search serves every threshold.
"""

from collections.abc import Mapping, Sequence

from torch import Tensor

from bioextract.document import Cause
from bioextract.entities.mentions import FLOOR, Node, cross
from bioextract.events.construction import CERTAIN
from bioextract.events.graph import Anchor, Edge, EventGraph, Flags
from bioextract.events.network import EXTENTS, Argument, EventNetwork
from bioextract.events.search import Search, Slot, Space
from bioextract.inventory import EventLabels, is_span
from bioextract.relations.reader import MOST_PAIRS, Context, Pair, Reading, nearest

# Low, since a denial that reads as a fact does more harm than a fact that reads as doubtful.
FLAGGED = 0.15
# Edges are learned on false triggers too, so a Theme's probability holds some of its trigger's.
TRIGGER_POWER = 0.5


def strongest_first(
    labels: EventLabels,
    mentions: Sequence[Node],
    anchors: Mapping[Node, float],
    edges: Mapping[Edge, float],
) -> Space:
    """The space of these parts. Of the edges of a cycle, the search then leaves out the weakest."""

    def strength(edge: Edge) -> float:
        return edges[edge] * min(anchors[edge.trigger], anchors.get(edge.filler, 1.0))

    slots = [Slot(((), (node,))) for node in anchors]
    return Space(labels, mentions, slots, sorted(edges, key=strength, reverse=True))


def predict_graphs(
    network: EventNetwork,
    context: Context,
    candidates: Sequence[Sequence[Node]],
    marked: Sequence[Sequence[Node]],
) -> list[EventGraph]:
    """For each row, the scored parts from which `construct` builds events."""
    labels = network.labels
    graphs = [EventGraph(labels) for _ in candidates]
    fillers = [[n for n in nodes if n.kind in labels.entity_types] for nodes in candidates]
    sizes = context.token_counts.tolist()
    counts = [n * labels.may_occur(nodes) for n, nodes in zip(sizes, fillers, strict=True)]
    if not any(counts):
        return graphs
    states = network.anchor_states(context)
    logits = network.anchor_kinds(states)
    found = network.likely_anchors(logits, counts)
    for row in network.crowded_rows(logits, counts):
        graphs[row].cuts.add(Cause.EVENTS)
    extents = network.anchor_extents(states).unflatten(-1, (2, EXTENTS)).argmax(-1).tolist()
    flags = (network.anchor_flags(states).sigmoid() >= FLAGGED).tolist()
    pairs = []
    for row, (graph, anchors) in enumerate(zip(graphs, found, strict=True)):
        for node, probability in anchors.items():
            left, right = extents[row][node.first]
            tokens = max(0, node.first - left), min(sizes[row], node.stop + right)
            if is_span(node.kind) and (
                probability < CERTAIN or _clashes(Node(*tokens, ""), marked[row], fillers[row])
            ):
                continue
            if node.kind in labels.needing_lead:
                probability **= TRIGGER_POWER
            graph.anchors[node] = Anchor(tokens, probability)
            graph.flags[node, node] = Flags(*flags[row][node.first])
        possible = network.argument_pairs(row, list(graph.anchors), fillers[row])
        if len(possible) > MOST_PAIRS:
            graph.cuts.add(Cause.PAIRS)
        pairs += nearest(possible)
    if pairs:
        reading = network.reader.prepare(context, marked)
        hidden = network.reader(reading, pairs)
        arguments = _add_edges(network, graphs, hidden, states, pairs)
        for graph, mentions in zip(graphs, fillers, strict=True):
            anchors = {node: anchor.probability for node, anchor in graph.anchors.items()}
            space = strongest_first(labels, mentions, anchors, graph.edges)
            kept = Search(space).finish(lambda *_: 1).edges
            graph.edges = {edge: graph.edges[edge] for edge in kept}
        _add_grouping(network, graphs, reading, hidden, pairs, arguments)
    return graphs


def _clashes(span: Node, mentions: Sequence[Node], fillers: Sequence[Node]) -> bool:
    """A site crosses no mention, and is not the very protein that it would be a site of."""
    return any(cross(span, node) for node in mentions) or span[:2] in (n[:2] for n in fillers)


def _add_edges(
    network: EventNetwork,
    graphs: list[EventGraph],
    hidden: Tensor,
    states: Tensor,
    pairs: list[Pair],
) -> list[Argument]:
    """Each pair in its likeliest role. Gives back the confident ones, best first."""
    roles = network.labels.roles
    probabilities, chosen = network.role_logits(hidden, pairs).softmax(1)[:, 1:].max(1)
    flags = (network.pair_flag_logits(hidden, states, pairs).sigmoid() >= FLAGGED).tolist()
    confident = []
    for index, (p, role) in enumerate(zip(probabilities.tolist(), chosen.tolist(), strict=True)):
        row, trigger, filler = pairs[index]
        if any(flags[index]):
            graphs[row].flags[trigger, filler] = Flags(*flags[index])
        if p >= FLOOR:
            edge = Edge(trigger, filler, roles[role])
            graphs[row].edges[edge] = p
            confident += [(-p, index, edge)] * (p >= CERTAIN)
    return [(index, edge) for _, index, edge in sorted(confident)]


def _add_grouping(
    network: EventNetwork,
    graphs: list[EventGraph],
    reading: Reading,
    hidden: Tensor,
    pairs: list[Pair],
    arguments: list[Argument],
) -> None:
    kept = [(index, edge) for index, edge in arguments if edge in graphs[pairs[index].row].edges]
    for row in network.ungrouped_rows(pairs, kept):
        graphs[row].cuts.add(Cause.EVENTS)
    if both := network.open_groupings(pairs, kept):
        verdicts = (network.grouping_logits(reading, hidden, pairs, both) > 0).tolist()
        for ((index, one), (_, other)), verdict in zip(both, verdicts, strict=True):
            graphs[pairs[index].row].together[frozenset((one, other))] = verdict
