"""From scored spans to a consistent set of nested mentions."""

from collections.abc import Iterable, Sequence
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


def without_crossing(ranked: Iterable[Mention], one_type_per_span: bool) -> list[Mention]:
    """Keep each mention, best first, unless it crosses one already kept. In reading order."""
    kept: list[Mention] = []
    for mention in ranked:
        node = mention.node
        if not any(
            cross(node, other.node) or (one_type_per_span and node[:2] == other.node[:2])
            for other in kept
        ):
            kept.append(mention)
    return sorted(kept, key=lambda m: (m.node.first, -m.node.stop, m.label))


def select_mentions(by_schema: Sequence[Sequence[Mention]], merged: bool) -> list[Mention]:
    """Schemas are in order of precedence, which decides between two likely mentions."""
    ranked = sorted(
        ((rank, mention) for rank, mentions in enumerate(by_schema) for mention in mentions),
        key=lambda item: (
            item[0] if item[1].probability >= LIKELY else len(by_schema),
            -item[1].probability,
        ),
    )
    return without_crossing((mention for _, mention in ranked), one_type_per_span=merged)
