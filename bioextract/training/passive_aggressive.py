"""Averaged cost-sensitive PA-II (Crammer et al. 2006); Algorithm 2 of Vlachos and Craven 2012."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import repeat
from math import sqrt
from random import Random

Weights = Mapping[str, float]
Choices = Sequence[Sequence[str]]  # each choice's binary features; no two choices share one


@dataclass(frozen=True)
class PassiveAggressive:
    rounds: int
    aggressiveness: float

    def fit(self, examples: list[tuple[Choices, list[float]]], random: Random) -> Weights:
        """The mean of the weights after each example. A choice's cost is 0 if none is better."""
        weights: dict[str, float] = {}
        early: dict[str, float] = defaultdict(float)  # each update, times the steps that lacked it
        examples, steps, weight = list(examples), 0, weights.get
        for _ in range(self.rounds):
            random.shuffle(examples)
            for choices, costs in examples:
                scores = [sum(map(weight, features, repeat(0.0))) for features in choices]
                guess = scores.index(max(scores))
                if costs[guess]:
                    free = (choice for choice, cost in enumerate(costs) if not cost)
                    best = max(free, key=scores.__getitem__)
                    loss = scores[guess] - scores[best] + sqrt(costs[guess])
                    norm = len(choices[guess]) + len(choices[best])
                    rate = loss / (norm + 1 / (2 * self.aggressiveness))
                    for choice, change in ((best, rate), (guess, -rate)):
                        for feature in choices[choice]:
                            weights[feature] = weight(feature, 0.0) + change
                            early[feature] += steps * change
                steps += 1
        return {feature: last - early[feature] / steps for feature, last in weights.items()}

    def blend(self, new: Weights, old: Weights, share: float) -> Weights:
        """A weighted vote of linear classifiers is one linear classifier."""
        return {
            feature: share * new.get(feature, 0.0) + (1 - share) * old.get(feature, 0.0)
            for feature in {**old, **new}
        }
