"""Event construction: from a graph of triggers and arguments to whole, nested events."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from heapq import nlargest
from itertools import chain, islice, product
from typing import NamedTuple, TypeVar

from bioextract.document import Cause
from bioextract.entities.mentions import Node
from bioextract.events.graph import PLAIN, Edge, EventGraph, Frame, any_flags
from bioextract.inventory import Role, is_span

CERTAIN = 0.4  # an argument that an event could do without is attached from this probability up
EVENT_FLOOR = 0.01
MOST_EVENTS = 128  # of one trigger: enough for any list, and a bound on nested cross products

Item = TypeVar("Item")


class _Filled(NamedTuple):
    """An edge with one value: its mention or span, or one of the events of its trigger."""

    edge: Edge
    value: Node | Frame
    probability: float


class _Draft(NamedTuple):
    args: tuple[_Filled, ...]
    probability: float


def construct(graph: EventGraph, mentions: Mapping[Node, float]) -> list[Frame]:
    """Every event of the graph, each after its arguments. `mentions` gives their probabilities.

    If there are too many, that is noted in the graph's `cuts`.
    """
    by_trigger: dict[Node, list[Edge]] = defaultdict(list)
    for edge in sorted(graph.edges):
        by_trigger[edge.trigger].append(edge)
    built: dict[Node, list[Frame]] = {}
    signatures = graph.labels.signatures

    def frames(trigger: Node) -> list[Frame]:
        if trigger not in built:
            by_role: dict[str, dict[Edge, list[_Filled]]] = {}
            for edge in by_trigger[trigger]:
                by_role.setdefault(edge.role, {})[edge] = values(edge)
            built[trigger] = _frames(trigger, by_role, graph)
        return built[trigger]

    def values(edge: Edge) -> list[_Filled]:
        filler, probability = edge.filler, graph.edges[edge]
        if filler not in graph.anchors:
            return [_Filled(edge, filler, probability * mentions[filler])]
        if filler.kind not in signatures:
            return [_Filled(edge, filler, probability * graph.anchors[filler].probability)]
        return [_Filled(edge, frame, probability * frame.probability) for frame in frames(filler)]

    for node in sorted(graph.anchors):
        if node.kind in signatures:
            frames(node)
    return [frame for found in built.values() for frame in found]


def _frames(
    trigger: Node, by_role: dict[str, dict[Edge, list[_Filled]]], graph: EventGraph
) -> list[Frame]:
    """Role by role, each event so far meets each group of the role's arguments."""
    drafts = [_Draft((), graph.anchors[trigger].probability)]
    for name, role in graph.labels.signatures[trigger.kind].items():
        if name in by_role:
            extended = (new for old in drafts for new in _extended(old, role, by_role[name], graph))
            drafts = _likeliest(extended, graph)
        elif role.required:
            return []
    frames = [
        Frame(trigger, tuple([(arg.edge.role, arg.value) for arg in args]), probability)
        for args, probability in drafts
        if probability >= EVENT_FLOOR
    ]
    for frame in frames if graph.flags else ():
        frame.flags = any_flags(graph.flags.get(pair, PLAIN) for pair in frame.scope)
    return frames


def _likeliest(drafts: Iterator[_Draft], graph: EventGraph) -> list[_Draft]:
    kept = list(islice(drafts, MOST_EVENTS + 1))
    if len(kept) > MOST_EVENTS:
        kept = nlargest(MOST_EVENTS + 1, chain(kept, drafts), key=lambda draft: draft.probability)
        if kept.pop().probability >= EVENT_FLOOR:
            graph.cuts.add(Cause.EVENTS)
    return kept


def _first(items: Iterable[Item], graph: EventGraph) -> list[Item]:
    kept = list(islice(items, MOST_EVENTS + 1))
    if len(kept) > MOST_EVENTS:
        graph.cuts.add(Cause.EVENTS)
    return kept[:MOST_EVENTS]


def _extended(
    draft: _Draft, role: Role, values: dict[Edge, list[_Filled]], graph: EventGraph
) -> Iterator[_Draft]:
    """A site or another span does not count in the probability: the claim holds without it."""
    if draft.args and graph.together:
        values = {edge: filled for edge, filled in values.items() if _fits(edge, draft, graph)}
    if role.needs and not {arg.edge.role for arg in draft.args}.issuperset(role.needs):
        values = {}
    floor = EVENT_FLOOR if role.required else CERTAIN
    likely = {
        edge: kept
        for edge, filled in values.items()
        if (kept := [one for one in filled if one.probability >= floor])
    }
    if not likely and not role.required:
        missed = [one for filled in values.values() for one in filled]
        yield _Draft(draft.args, draft.probability * (1 - max(_weights(missed), default=0.0)))
    most = role.most
    if role.numbered_as_lead:  # no Site2 without a Theme2
        most = min(most, sum(arg.edge.role == graph.labels.roles[0] for arg in draft.args) or 1)
    for group in _groups(list(likely), most, graph):
        for args in _first(product(*[likely[edge] for edge in group]), graph):
            yield _Draft(draft.args + args, draft.probability * min(_weights(args), default=1.0))


def _weights(args: list[_Filled] | tuple[_Filled, ...]) -> list[float]:
    return [arg.probability for arg in args if not is_span(arg.edge.filler.kind)]


def _fits(edge: Edge, draft: _Draft, graph: EventGraph) -> bool:
    votes = [graph.together.get(frozenset((edge, arg.edge)), True) for arg in draft.args]
    return 2 * sum(votes) > len(votes)


def _groups(edges: list[Edge], most: int, graph: EventGraph) -> list[list[Edge]]:
    """The maximal sets of edges that all go together (Bron and Kerbosch 1973).

    A set that is larger than any in the training data is cut into several.
    """
    if most == 1 or len(edges) < 2:
        return [[edge] for edge in edges]

    def beside(edge: Edge, others: list[Edge]) -> list[Edge]:
        return [other for other in others if graph.together.get(frozenset((edge, other)))]

    def extend(group: list[Edge], waiting: list[Edge], done: list[Edge]) -> Iterator[list[Edge]]:
        if not waiting and not done:
            yield from (sorted(group)[at : at + most] for at in range(0, len(group), most))
            return
        near_pivot = max((beside(edge, waiting) for edge in waiting + done), key=len)
        for edge in [edge for edge in waiting if edge not in near_pivot]:
            yield from extend([*group, edge], beside(edge, waiting), beside(edge, done))
            waiting, done = [other for other in waiting if other != edge], [*done, edge]

    return sorted(_first(extend([], edges, []), graph))
