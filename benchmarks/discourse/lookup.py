"""Testing the connective-only classifier: scenarios, folds and the learning curve."""

import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from benchmarks.discourse.corpus import Connective
from bioextract.baselines.connectives import learn_lookup
from bioextract.discourse.senses import LEVELS
from bioextract.scoring.counts import Counts, Tally, percent

SEED = 1
FOLDS = 10
HELD_OUT, STEP = 276, 236  # of the paper's learning curve

# Which of a connective's one or two senses become instances.
SCENARIOS = {"first": slice(1), "second": slice(-1, None), "both": slice(None)}

Split = tuple[list[Connective], list[Connective]]  # to learn from, and to test on


@dataclass
class Result:
    tally: Tally = field(default_factory=Tally)  # by sense
    as_default: int = 0  # instances of the sense that was the most frequent in training

    @property
    def accuracy(self) -> float:
        return self.tally.total.recall

    @property
    def macro_f1(self) -> float:
        return float(self.tally.to_json()["macro_f1"])

    @property
    def majority(self) -> float:
        return percent(self.as_default, self.tally.total.gold)


def evaluate(splits: Sequence[Split], level: str, scenario: str = "first") -> Result:
    """The answers of all the splits are pooled."""
    result = Result()
    for split in splits:
        train, test = (_instances(part, LEVELS[level], SCENARIOS[scenario]) for part in split)
        lookup = learn_lookup(train)
        gold = Counter(sense for _, sense in test)
        predicted = Counter(lookup(string) for string, _ in test)
        right = Counter(sense for string, sense in test if lookup(string) == sense)
        counts = {s: Counts(gold[s], right[s], predicted[s], right[s]) for s in gold | predicted}
        result.tally.add(Tally(counts))
        result.as_default += gold[lookup.default]
    return result


def _instances(
    connectives: Sequence[Connective], at_level: Callable[[str], str], chosen: slice
) -> list[tuple[str, str]]:
    return [(c.string, at_level(sense)) for c in connectives for sense in c.senses[chosen]]


def folds(connectives: Sequence[Connective], by_paper: bool = False) -> list[Split]:
    """Connectives are dealt out, not instances, so that both senses of one stay in one fold."""
    units = [c.paper if by_paper else str(number) for number, c in enumerate(connectives)]
    order = list(dict.fromkeys(units))
    random.Random(SEED).shuffle(order)
    fold_of = {unit: place % FOLDS for place, unit in enumerate(order)}
    dealt = [(fold_of[unit], c) for unit, c in zip(units, connectives, strict=True)]
    return [
        ([c for own, c in dealt if own != fold], [c for own, c in dealt if own == fold])
        for fold in range(FOLDS)
    ]


def growing(connectives: Sequence[Connective], seed: int = SEED) -> Iterator[Split]:
    """One test set, and ever more of the rest to learn from."""
    shuffled = random.Random(seed).sample(connectives, len(connectives))
    test, rest = shuffled[:HELD_OUT], shuffled[HELD_OUT:]
    for size in range(STEP, len(rest) + 1, STEP):
        yield rest[:size], test
