"""Precision against recall: one scored prediction, cut at each threshold as `run` would cut it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from bioextract.document import Document, inner_first
from bioextract.scoring.counts import Counts, Tally

THRESHOLDS = tuple(step / 100 for step in range(101))


class Point(NamedTuple):
    threshold: float
    counts: Counts

    def to_json(self) -> dict[str, Any]:
        return {"threshold": self.threshold} | self.counts.to_json()


@dataclass(frozen=True)
class Curve:
    points: tuple[Point, ...]

    @property
    def best(self) -> Point:
        """By F1. Of equals the highest, since a prediction cannot show what lies below its cut."""
        return max(reversed(self.points), key=lambda point: point.counts.f1)

    def to_json(self) -> dict[str, Any]:
        return {"best": self.best.to_json(), "points": [point.to_json() for point in self.points]}


def scores_of(documents: Iterable[Document], layer: str) -> list[float]:
    if layer == "syntax":  # an arc has a probability, but no threshold takes it from the tree
        return []
    items = (item for document in documents for item in getattr(document, layer) or ())
    if layer == "entities":  # a site has a score, but is no mention
        items = (entity for entity in items if entity.given)
    return [item.score for item in items if item.score is not None]


def sweep(
    pairs: Sequence[tuple[Document, Document]],
    layer: str,
    scorer: Callable[[Document, Document], Tally],
) -> Curve:
    """Each cut is scored afresh: duplicates and nesting make counts more than a sum of verdicts."""
    totals = [Counts()] * len(THRESHOLDS)
    for predicted, gold in pairs:
        items = getattr(predicted, layer) or ()
        limits = _limits(predicted, layer)
        by_size: dict[int, Counts] = {}  # the cuts are nested, so two of one size are the same
        for index, threshold in enumerate(THRESHOLDS):
            kept: Any = tuple(item for item in items if limits[item.id] >= threshold)
            if len(kept) not in by_size:
                by_size[len(kept)] = scorer(replace(predicted, **{layer: kept}), gold).total
            totals[index] += by_size[len(kept)]
    return Curve(tuple(map(Point, THRESHOLDS, totals)))


def _limits(document: Document, layer: str) -> dict[str, float]:
    """The highest threshold that each item survives. An event goes with any event inside it."""
    items = getattr(document, layer) or ()
    limits = {item.id: 1.0 if item.score is None else item.score for item in items}
    for event in inner_first(items) if layer == "events" else ():
        inner = (limits[arg.ref] for arg in event.args if arg.ref in limits)
        limits[event.id] = min([limits[event.id], *inner])
    return limits
