"""Scores are counts that add; precision, recall and F1 are read off their sum."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any


def percent(part: float, whole: float) -> float:
    return 100 * part / whole if whole else 0.0


@dataclass(frozen=True, slots=True)
class Counts:
    gold: int = 0
    matched_gold: int = 0
    predicted: int = 0
    matched_predicted: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(
            self.gold + other.gold,
            self.matched_gold + other.matched_gold,
            self.predicted + other.predicted,
            self.matched_predicted + other.matched_predicted,
        )

    @property
    def precision(self) -> float:
        return percent(self.matched_predicted, self.predicted)

    @property
    def recall(self) -> float:
        return percent(self.matched_gold, self.gold)

    @property
    def f1(self) -> float:
        both = self.precision + self.recall
        return 2 * self.precision * self.recall / both if both else 0.0

    def to_json(self) -> dict[str, Any]:
        figures = {"precision": self.precision, "recall": self.recall, "f1": self.f1}
        return {name: round(value, 2) for name, value in figures.items()} | asdict(self)


@dataclass
class Tally:
    """One layer's counts by type, and whether each scored prediction was right."""

    types: dict[str, Counts] = field(default_factory=dict)
    verdicts: list[tuple[float, bool]] = field(default_factory=list)

    def add(self, other: "Tally") -> None:
        for label, counts in other.types.items():
            self.types[label] = self.types.get(label, Counts()) + counts
        self.verdicts += other.verdicts

    @property
    def total(self) -> Counts:
        return sum(self.types.values(), Counts())

    def to_json(self) -> dict[str, Any]:
        in_gold = [counts for counts in self.types.values() if counts.gold]
        return self.total.to_json() | {
            "macro_precision": _mean([counts.precision for counts in in_gold]),
            "macro_recall": _mean([counts.recall for counts in in_gold]),
            "macro_f1": _mean([counts.f1 for counts in in_gold]),
            "types": {label: self.types[label].to_json() for label in sorted(self.types)},
        }


def _mean(figures: list[float]) -> float:
    return round(sum(figures) / len(figures), 2) if figures else 0.0


def summed(tallies: Iterable[Tally]) -> Tally:
    total = Tally()
    for tally in tallies:
        total.add(tally)
    return total


Item = tuple[str, Hashable]  # a type, and whatever else must be equal


def compare_sets(predicted: Mapping[Item, float | None], gold: Iterable[Item]) -> Tally:
    """Exact matching; an item that is repeated counts once. `predicted` gives each one's score."""
    gold = set(gold)
    in_gold, in_predicted, in_both = (
        Counter(label for label, _ in items) for items in (gold, predicted, gold & predicted.keys())
    )
    return Tally(
        {
            t: Counts(in_gold[t], in_both[t], in_predicted[t], in_both[t])
            for t in in_gold | in_predicted
        },
        [(score, item in gold) for item, score in predicted.items() if score is not None],
    )
