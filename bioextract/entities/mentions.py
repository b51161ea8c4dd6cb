"""From scored spans to a consistent set of nested mentions."""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

from bioextract.entities.spans import SpanScores
from bioextract.schemas import merged_type

# These are fixed, not tied to --threshold, so that a threshold changes no score.
FLOOR = 0.05  # nothing less likely is ever written
CANDIDATE = 0.2  # a mention this likely may be an argument
LIKELY = 0.5


class Node(NamedTuple):
    """Tokens [first, stop) of a segment, as a mention (by its merged type) or a trigger."""

    first: int
    stop: int
    kind: str


class Mention(NamedTuple):
    node: Node
    label: str
    probability: float
    given_id: str | None = None


def scored_mentions(scores: SpanScores, labels: Sequence[str], batch: int) -> list[list[Mention]]:
    """For each row, every span and type above the floor."""
    probabilities = scores.logits.detach().sigmoid()
    span, label = (probabilities >= FLOOR).nonzero().unbind(1)
    kinds = [merged_type(name) for name in labels]
    mentions: list[list[Mention]] = [[] for _ in range(batch)]
    columns = scores.spans[span].tolist(), label.tolist(), probabilities[span, label].tolist()
    for (row, first, last), index, probability in zip(*columns, strict=True):
        mentions[row].append(
            Mention(Node(first, last + 1, kinds[index]), labels[index], probability)
        )
    return mentions


def likely_nodes(scores: SpanScores, labels: Sequence[str], batch: int) -> list[list[Node]]:
    found = scored_mentions(scores, labels, batch)
    return [[m.node for m in mentions if m.probability >= LIKELY] for mentions in found]


def cross(a: Node, b: Node) -> bool:
    return a.first < b.first < a.stop < b.stop or b.first < a.first < b.stop < a.stop


def is_within(inner: Node, outer: Node) -> bool:
    return outer.first <= inner.first and inner.stop <= outer.stop


def consistent(
    ranked: Iterable[Mention], flat: Collection[str], clash: Callable[[Node, Node], bool] = cross
) -> list[Mention]:
    """Keep each mention, best first, unless it is at odds with one already kept. In reading order.

    Two are at odds if they cross, if they clash, or if they nest and have the same flat type.
    """

    def are_at_odds(a: Node, b: Node) -> bool:
        if a.stop <= b.first or b.stop <= a.first:
            return False
        return cross(a, b) or (a.kind == b.kind and a.kind in flat) or clash(a, b)

    kept: list[Mention] = []
    for mention in ranked:
        if not any(are_at_odds(mention.node, other.node) for other in kept):
            kept.append(mention)
    return sorted(kept, key=lambda m: (m.node.first, -m.node.stop, m.label))


def select_mentions(mentions: Iterable[Mention], flat: Collection[str] = ()) -> list[Mention]:
    """In one schema's labels, where a span may have several types."""
    return consistent(sorted(mentions, key=lambda mention: -mention.probability), flat)
