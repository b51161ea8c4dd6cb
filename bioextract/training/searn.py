"""SEARN (Daumé III et al. 2009), as Vlachos and Craven 2012 give it in their Algorithm 1.

It turns structured prediction into cost-sensitive classification, and knows no more of the task
than the protocols below say.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, Generic, NamedTuple, Protocol, Self, TypeVar

D = TypeVar("D", bound=Hashable)  # a decision
D_contra = TypeVar("D_contra", bound=Hashable, contravariant=True)
S = TypeVar("S", bound="State[Any]")
H = TypeVar("H")  # a hypothesis
X = TypeVar("X")  # the features of a decision


class State(Protocol[D]):
    """A prediction in the making."""

    def next(self) -> D | None: ...

    def choices(self, decision: D) -> int: ...

    def take(self, decision: D, choice: int) -> None: ...

    def finish(self, policy: Callable[[Self, D], int]) -> Self: ...

    def copy(self) -> Self: ...


class Instance(Protocol[S, D_contra]):
    """An input with its right answer."""

    def start(self) -> S: ...

    def optimal(self, state: S, decision: D_contra) -> int: ...

    def errors(self, decision: D_contra, outcomes: Sequence[S]) -> list[tuple[int, int]]:
        """For each finished state, the false positives and negatives that bear on the decision."""


@dataclass(frozen=True)
class Searn:
    beta: float = 0.3
    iterations: int = 12
    false_positives: float = 1.0  # their weight in the loss
    false_negatives: float = 1.0
    roll_outs: bool = True  # without them, a choice costs 1 unless it is the optimal one

    def optimal_share(self, iteration: int) -> float:
        """How often the optimal policy acts in an iteration, counted from 0."""
        return (1 - self.beta) ** iteration

    def costed(
        self,
        instance: Instance[S, D],
        learned: Callable[[S, D], int],
        iteration: int,
        random: Random,
    ) -> Iterator[tuple[S, D, list[float]]]:
        """The decisions on one path that matter, each with its state and each choice's regret.

        The policies are interpolated by one coin per decision, which all roll-outs share. So two
        choices differ by their effects alone, and the roll-out of the choice that the path takes
        is the path itself.
        """
        share = self.optimal_share(iteration)
        acting: dict[D, Callable[[S, D], int]] = {}

        def policy(state: S, decision: D) -> int:
            if (actor := acting.get(decision)) is None:
                actor = acting[decision] = instance.optimal if random.random() < share else learned
            return actor(state, decision)

        def roll_out(state: S, decision: D, choice: int) -> S:
            branch = state.copy()
            branch.take(decision, choice)
            return branch.finish(policy)

        end, state = instance.start().finish(policy), instance.start()
        while (decision := state.next()) is not None:
            taken, choices = policy(state, decision), range(state.choices(decision))
            if self.roll_outs:
                outcomes = [end if c == taken else roll_out(state, decision, c) for c in choices]
                costs = [
                    self.false_positives * false + self.false_negatives * missed
                    for false, missed in instance.errors(decision, outcomes)
                ]
            else:
                best = instance.optimal(state, decision)
                costs = [float(choice != best) for choice in choices]
            if (least := min(costs)) < max(costs):
                yield state, decision, [cost - least for cost in costs]
            state.take(decision, taken)


INDEPENDENT = Searn(beta=1.0, iterations=1, roll_outs=False)  # a pipeline trained on gold stages


class Lesson(NamedTuple, Generic[S, D, X]):
    """An instance, with how a hypothesis acts on it and what a classifier sees of it."""

    instance: Instance[S, D]
    learned: Callable[[S, D], int]
    features: Callable[[S, D], X]


class Classifier(Protocol[H, X]):
    def fit(self, examples: list[tuple[X, list[float]]], random: Random) -> H: ...

    def blend(self, new: H, old: H, share: float) -> H:
        """The ensemble in which `new` has this share."""


def learn(
    searn: Searn,
    lessons: Callable[[H], Iterable[Lesson[S, D, X]]],
    classifier: Classifier[H, X],
    hypothesis: H,
    seed: int,
    done: int = 0,
) -> Iterator[H]:
    """The ensemble of the hypotheses so far, without the optimal policy, after each iteration.

    To go on from an earlier run, give its ensemble and the number of iterations `done`.
    """
    for iteration in range(done, searn.iterations):
        random = Random(f"{seed}/{iteration}")
        examples = [
            (features(state, decision), costs)
            for instance, learned, features in lessons(hypothesis)
            for state, decision, costs in searn.costed(instance, learned, iteration, random)
        ]
        share = searn.beta / (1 - searn.optimal_share(iteration + 1))
        hypothesis = classifier.blend(classifier.fit(examples, random), hypothesis, share)
        yield hypothesis
