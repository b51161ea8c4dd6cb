"""What a learner asks about one annotated segment: the optimal action, and what a path costs."""

from collections.abc import Callable, Hashable, Iterable, Sequence

from bioextract.entities.mentions import Node
from bioextract.events.construction import construct
from bioextract.events.gold import GoldEvents
from bioextract.events.graph import Anchor, Edge, EventGraph, Frame
from bioextract.events.search import Decision, Search, Slot, Space, possible_edges
from bioextract.inventory import EventLabels

_Key = tuple[Node, frozenset[Hashable]]  # a trigger, and what else makes an event the same
_Wrong = tuple[set[_Key], set[_Key]]  # the false events, and the missed ones


class Oracle:
    """`graph` completes a finished search, as its policy would before construction."""

    def __init__(
        self, space: Space, gold: GoldEvents, graph: Callable[[Search], EventGraph]
    ) -> None:
        self.space, self.gold, self.graph = space, gold, graph
        self.sure = dict.fromkeys(space.mentions, 1.0)
        self.expected = self._keys(gold.events)
        self.judged: dict[Hashable, _Wrong] = {}

    def start(self) -> Search:
        return Search(self.space)

    def optimal(self, search: Search, decision: Decision) -> int:
        """A gold edge is worth taking only where it can still be part of a right event."""
        gold = self.gold
        if isinstance(decision, Slot):
            sizes = [len(o) * all(node in gold.anchors for node in o) for o in decision.options]
            return sizes.index(max(sizes))
        if decision not in gold.edges:
            return 0
        ends = decision[:2] if search.stage else decision[1:2]
        return all(
            any(edge in gold.edges for edge in search.arguments.get(node, ()))
            for node in ends
            if node.kind in self.space.labels.needing_lead
        )

    def errors(self, decision: Decision, outcomes: Sequence[Search]) -> list[tuple[int, int]]:
        """Each outcome's false and missed events, among those connected with the decision.

        That is focused costing: the rest of a long sentence would only add noise.
        """
        wrong = [self._wrong(outcome) for outcome in outcomes]
        if all(found == wrong[0] for found in wrong[1:]):
            return [(0, 0)] * len(wrong)
        edges = self.gold.edges.union(*(outcome.edges for outcome in outcomes))
        nodes = sum(decision.options, ()) if isinstance(decision, Slot) else decision[:2]
        focus = connected(nodes, edges)
        return [
            (sum(key[0] in focus for key in false), sum(key[0] in focus for key in missed))
            for false, missed in wrong
        ]

    def _wrong(self, search: Search) -> _Wrong:
        name = search.ready, frozenset(search.arguments.values())
        if name not in self.judged:
            found = self._keys(construct(self.graph(search), self.sure))
            self.judged[name] = found - self.expected, self.expected - found
        return self.judged[name]

    def _keys(self, frames: Iterable[Frame]) -> set[_Key]:
        """As the shared task matches events: a nested one by its trigger and Themes alone."""
        aliases, lead = self.gold.aliases, self.space.labels.roles[:1]
        nested: dict[Frame, _Key] = {}
        keys = set()
        for frame in frames:
            args = [
                (role, nested[value] if isinstance(value, Frame) else aliases.get(value, value))
                for role, value in frame.args
            ]
            nested[frame] = frame.trigger, frozenset([arg for arg in args if arg[0] in lead])
            keys.add((frame.trigger, frozenset[Hashable](args)))
        return keys


def connected(nodes: Iterable[Node], edges: Iterable[Edge]) -> set[Node]:
    """The nodes, and all that the edges join to them, in either direction."""
    reached, rest = set(nodes), list(edges)
    while True:
        apart = []
        for edge in rest:
            if edge.trigger in reached or edge.filler in reached:
                reached.update(edge[:2])
            else:
                apart.append(edge)
        if len(apart) == len(rest):
            return reached
        rest = apart


def gold_graph(search: Search, gold: GoldEvents) -> EventGraph:
    """A search's graph, with the gold's word on which arguments share an event."""
    together = {
        both: both in gold.together
        for edges in search.arguments.values()
        for index, edge in enumerate(edges)
        for other in edges[:index]
        if (both := frozenset((edge, other))) <= gold.edges
    }
    anchors = {node: Anchor(gold.anchors.get(node, node[:2])) for node in search.anchors}
    return EventGraph(search.space.labels, anchors, dict.fromkeys(search.edges, 1.0), together)


def ceiling(gold: GoldEvents, labels: EventLabels) -> EventGraph:
    """What the optimal policy makes of a segment: the most that any policy could find."""
    anchors = [node for node in gold.anchors if node.kind in labels.anchor_kinds]
    slots = [Slot(((), (node,))) for node in anchors]
    space = Space(labels, gold.mentions, slots, possible_edges(labels, anchors, gold.mentions))
    oracle = Oracle(space, gold, lambda search: gold_graph(search, gold))
    graph = oracle.graph(oracle.start().finish(oracle.optimal))
    graph.flags = gold.flags
    return graph
