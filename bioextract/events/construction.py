"""Event construction: from scored triggers and arguments to whole, nested events."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from itertools import product
from typing import NamedTuple

from bioextract.document import Span
from bioextract.entities.mentions import Node

CERTAIN = 0.4  # a Cause, or a Theme among several, is attached from this probability up
MODIFIED = 0.4  # and an event is negated or speculated
EVENT_FLOOR = 0.01
MOST_GROUPED = 10  # Themes of one trigger that may share events
MOST_EVENTS = 32  # of one trigger, so that nested cross products stay small


class TriggerScore(NamedTuple):
    tokens: Span
    probability: float


class Edge(NamedTuple):
    trigger: Node
    filler: Node
    role: str
    probability: float
    negated: float = 0.0
    speculated: float = 0.0


@dataclass
class EventGraph:
    """One segment's scored parts. `together` holds P(two Themes of a trigger share an event)."""

    triggers: dict[Node, TriggerScore] = field(default_factory=dict)
    edges: list[Edge] = field(default_factory=list)
    together: dict[tuple[Node, frozenset[Node]], float] = field(default_factory=dict)


@dataclass(frozen=True, slots=True, eq=False)
class Frame:
    """An event within its segment. It is never more probable than an event nested in it."""

    trigger: Node
    tokens: Span
    args: tuple[tuple[str, "Node | Frame"], ...]
    probability: float
    negated: bool
    speculated: bool


def construct(graph: EventGraph, mentions: Mapping[Node, float]) -> list[Frame]:
    """Every event of the graph, each after its arguments. `mentions` gives their probabilities."""
    edges = _without_cycles(graph)
    built: list[Frame] = []

    def values(edge: Edge) -> list[tuple[Node | Frame, float]]:
        if edge.filler in graph.triggers:
            return [(frame, frame.probability) for frame in frames(edge.filler)]
        return [(edge.filler, mentions[edge.filler])]

    @cache
    def frames(trigger: Node) -> list[Frame]:
        found = [
            frame
            for frame in _frames(trigger, graph, edges[trigger], values)
            if frame.probability >= EVENT_FLOOR
        ]
        best = sorted(found, key=lambda frame: -frame.probability)[:MOST_EVENTS]
        kept = [frame for frame in found if frame in best]
        built.extend(kept)
        return kept

    for trigger in sorted(graph.triggers):
        frames(trigger)
    return built


def _without_cycles(graph: EventGraph) -> dict[Node, list[Edge]]:
    """Each trigger's edges, in reading order. Of the edges of a cycle, the weakest is left out."""
    kept: dict[Node, list[Edge]] = defaultdict(list)

    def reaches(start: Node, goal: Node) -> bool:
        seen, open_nodes = {start}, [start]
        while open_nodes:
            following = {edge.filler for edge in kept[open_nodes.pop()]} - seen
            seen |= following
            open_nodes += following
        return goal in seen

    def strength(edge: Edge) -> float:
        ends = [graph.triggers[node] for node in edge[:2] if node in graph.triggers]
        return edge.probability * min(end.probability for end in ends)

    for edge in sorted(graph.edges, key=strength, reverse=True):
        if edge.filler not in graph.triggers or not reaches(edge.filler, edge.trigger):
            kept[edge.trigger].append(edge)
    for edges in kept.values():
        edges.sort()
    return kept


def _frames(
    trigger: Node,
    graph: EventGraph,
    edges: list[Edge],
    values: Callable[[Edge], list[tuple[Node | Frame, float]]],
) -> Iterator[Frame]:
    """One event for each group of Themes with each Cause."""
    tokens, prior = graph.triggers[trigger]
    causes = [
        (value, edge.probability * probability)
        for edge in edges
        if edge.role == "Cause"
        for value, probability in values(edge)
    ]
    options: list[tuple[Node | Frame | None, float]] = [c for c in causes if c[1] >= CERTAIN]
    if not options:
        options = [(None, 1 - max((probability for _, probability in causes), default=0.0))]
    for group in _theme_groups(trigger, [e for e in edges if e.role == "Theme"], graph):
        negated = max(edge.negated for edge in group) >= MODIFIED
        speculated = max(edge.speculated for edge in group) >= MODIFIED
        for *themes, (cause, cause_probability) in product(*map(values, group), options):
            args = [
                (f"Theme{number if number > 1 else ''}", value)
                for number, (value, _) in enumerate(themes, 1)
                if value is not None
            ]
            weakest = min(e.probability * p for e, (_, p) in zip(group, themes, strict=True))
            args += [] if cause is None else [("Cause", cause)]
            probability = prior * weakest * cause_probability
            yield Frame(trigger, tokens, tuple(args), probability, negated, speculated)


def _theme_groups(trigger: Node, themes: list[Edge], graph: EventGraph) -> Iterator[list[Edge]]:
    """The maximal sets of Themes that all go together (Bron and Kerbosch 1973)."""

    def beside(edge: Edge, others: list[Edge]) -> list[Edge]:
        keys = [(trigger, frozenset((edge.filler, other.filler))) for other in others]
        return [o for o, key in zip(others, keys, strict=True) if graph.together.get(key, 0) >= 0.5]

    def extend(group: list[Edge], waiting: list[Edge], done: list[Edge]) -> Iterator[list[Edge]]:
        if group and not waiting and not done:
            yield group
        for index, edge in enumerate(waiting):
            later, earlier = waiting[index + 1 :], done + waiting[:index]
            yield from extend([*group, edge], beside(edge, later), beside(edge, earlier))

    return extend([], themes, [])
