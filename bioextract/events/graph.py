"""The parts of one segment's events, and the whole events that are built from them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from bioextract.document import Cause, Span
from bioextract.entities.mentions import Node
from bioextract.inventory import EventLabels, is_span


class Anchor(NamedTuple):
    """A trigger, or a span such as a site. Its node is its head token alone."""

    tokens: Span
    probability: float = 1.0


class Edge(NamedTuple):
    trigger: Node
    filler: Node  # a mention, a span or another trigger
    role: str


class Flags(NamedTuple):
    negated: bool = False
    speculated: bool = False


PLAIN = Flags()


def any_flags(flags: Iterable[Flags]) -> Flags:
    return Flags(*map(any, zip(*flags, strict=True)))


@dataclass
class EventGraph:
    """What a search found, with the probability of each part. The edges hold no cycle."""

    labels: EventLabels
    anchors: dict[Node, Anchor] = field(default_factory=dict)
    edges: dict[Edge, float] = field(default_factory=dict)
    # Whether two edges of a trigger share an event. Unless listed, they do if their roles differ.
    together: dict[frozenset[Edge], bool] = field(default_factory=dict)
    # What the text says of a trigger and a node; see `Frame.scope`. Unless listed, nothing.
    flags: dict[tuple[Node, Node], Flags] = field(default_factory=dict)
    cuts: set[Cause] = field(default_factory=set)  # the limits that its search or its events met


@dataclass(slots=True, eq=False)
class Frame:
    """An event within its segment. It is never more probable than an event nested in it."""

    trigger: Node
    args: tuple[tuple[str, "Node | Frame"], ...]  # roles without their numbers
    probability: float = 1.0
    flags: Flags = PLAIN

    @property
    def edges(self) -> list[Edge]:
        return [Edge(self.trigger, node_of(value), role) for role, value in self.args]

    @property
    def scope(self) -> list[tuple[Node, Node]]:
        """The pairs that can flag it: its trigger with each participant, or else with itself.

        Those of nested events count: "induced expression of A but not B" denies one regulation
        of two that differ in nothing else.
        """
        nodes: dict[Node, None] = {}
        frames = [self]
        while frames:
            for _, value in frames.pop().args:
                if isinstance(value, Frame) and value.trigger not in nodes:
                    frames.append(value)
                nodes[node_of(value)] = None
        participants = [node for node in nodes if not is_span(node.kind)]
        return [(self.trigger, node) for node in participants or [self.trigger]]


def node_of(value: Node | Frame) -> Node:
    return value.trigger if isinstance(value, Frame) else value
