"""The search space of Vlachos and Craven 2012: triggers, then Themes, then each further role.

A policy says which slots and edges a segment has, and in what order; the search says which of them
are open to a decision, given those taken so far. Choice 0 always means "no".
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from heapq import heapify, heappop, heappush
from typing import NamedTuple, Self

from bioextract.entities.mentions import Node
from bioextract.events.graph import Edge
from bioextract.inventory import EventLabels


class Slot(NamedTuple):
    """A token's alternatives. Each is a set of anchors, since a word may start several events."""

    options: tuple[tuple[Node, ...], ...]  # the first is empty


Decision = Slot | Edge
_Ranked = tuple[int, Edge]


def possible_edges(
    labels: EventLabels, anchors: Sequence[Node], mentions: Sequence[Node]
) -> list[Edge]:
    """Every edge that the labels allow; each trigger's mentions come before its anchors."""
    return [
        Edge(trigger, filler, role)
        for trigger in anchors
        if (roles := labels.roles_by_filler.get(trigger.kind))
        for filler in (*mentions, *anchors)
        if filler != trigger
        for role in roles.get(filler.kind, ())
    ]


class Space:
    def __init__(
        self,
        labels: EventLabels,
        mentions: Iterable[Node],
        slots: Sequence[Slot],
        edges: Iterable[Edge],  # in the order in which a stage decides them
    ) -> None:
        self.labels, self.mentions, self.slots = labels, frozenset(mentions), slots
        self.edges: dict[tuple[str, Node], list[_Ranked]] = defaultdict(list)
        for rank, edge in enumerate(edges):
            self.edges[edge.role, edge.trigger].append((rank, edge))


class Search:
    """One path through a space. It is cheap to copy, so that a roll-out can branch off."""

    __slots__ = ("agenda", "anchors", "arguments", "ready", "slot", "space", "stage", "waiting")

    def __init__(self, space: Space) -> None:
        self.space = space
        self.slot = 0
        self.stage = -1  # an index into the roles, once the slots are decided
        self.anchors: tuple[Node, ...] = ()
        self.arguments: dict[Node, tuple[Edge, ...]] = {}  # by trigger
        self.ready = space.mentions  # what may fill a role; a trigger may once it has its Theme
        self.agenda: list[_Ranked] = []
        self.waiting: dict[Node, list[_Ranked]] = {}  # edges to a trigger that is not yet ready

    def copy(self) -> Self:
        twin = object.__new__(type(self))
        twin.space, twin.slot, twin.stage = self.space, self.slot, self.stage
        twin.anchors, twin.ready, twin.waiting = self.anchors, self.ready, self.waiting
        twin.arguments, twin.agenda = self.arguments.copy(), self.agenda.copy()
        return twin

    @property
    def edges(self) -> list[Edge]:
        return [edge for edges in self.arguments.values() for edge in edges]

    def next(self) -> Decision | None:
        """The decision to take now, or None at the end."""
        space = self.space
        if self.slot < len(space.slots):
            self.slot += 1
            return space.slots[self.slot - 1]
        while True:
            while self.agenda:
                edge = heappop(self.agenda)[1]
                if self._is_open(edge):
                    return edge
            if self.stage + 1 == len(space.labels.roles):
                return None
            self._begin_stage()

    @staticmethod
    def choices(decision: Decision) -> int:
        return len(decision.options) if isinstance(decision, Slot) else 2

    def take(self, decision: Decision, choice: int) -> None:
        if not choice:
            return
        if isinstance(decision, Slot):
            nodes = decision.options[choice]
            self.anchors += nodes
            self.ready |= {n for n in nodes if n.kind not in self.space.labels.needing_lead}
            return
        trigger = decision.trigger
        self.arguments[trigger] = (*self.arguments.get(trigger, ()), decision)
        if trigger not in self.ready:
            self.ready |= {trigger}
            for ranked in self.waiting.get(trigger, ()):
                heappush(self.agenda, ranked)

    def finish(self, policy: Callable[[Self, Decision], int]) -> Self:
        while (decision := self.next()) is not None:
            self.take(decision, policy(self, decision))
        return self

    def _begin_stage(self) -> None:
        self.stage += 1
        edges, role, ready = self.space.edges, self.space.labels.roles[self.stage], self.ready
        triggers = [node for node in self.anchors if not self.stage or node in ready]
        unready = () if self.stage else [node for node in triggers if node not in ready]
        self.waiting = {node: [] for node in unready}
        for trigger in triggers:
            for ranked in edges.get((role, trigger), ()):
                if (filler := ranked[1].filler) in ready:
                    self.agenda.append(ranked)
                elif filler in self.waiting:
                    self.waiting[filler].append(ranked)
        heapify(self.agenda)

    def _is_open(self, edge: Edge) -> bool:
        """A pair has one role, and no event is nested in itself."""
        trigger, filler, _ = edge
        for earlier in self.arguments.get(trigger, ()) if self.stage else ():
            if earlier.filler == filler:
                return False
        if filler not in self.arguments:
            return True
        seen, nodes = {filler}, [filler]
        while nodes:
            for _, below, _ in self.arguments.get(nodes.pop(), ()):
                if below not in seen:
                    seen.add(below)
                    nodes.append(below)
        return trigger not in seen
