"""SEARN and PA-II, on a task that has nothing to do with events."""

from dataclasses import dataclass, replace
from math import sqrt
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bioextract.training.passive_aggressive import PassiveAggressive
from bioextract.training.searn import INDEPENDENT, Lesson, Searn, learn


@dataclass
class Bits:
    """A string of bits, chosen from left to right."""

    size: int
    chosen: tuple = ()

    def next(self):
        return len(self.chosen) if len(self.chosen) < self.size else None

    def choices(self, decision):
        return 2

    def take(self, decision, choice):
        self.chosen += (int(choice),)

    def finish(self, policy):
        while (decision := self.next()) is not None:
            self.take(decision, policy(self, decision))
        return self

    def copy(self):
        return replace(self)


@dataclass
class Target:
    bits: tuple

    def start(self):
        return Bits(len(self.bits))

    def optimal(self, state, decision):
        return self.bits[decision]

    def errors(self, decision, outcomes):
        pairs = [list(zip(outcome.chosen, self.bits, strict=True)) for outcome in outcomes]
        return [(found.count((1, 0)), found.count((0, 1))) for found in pairs]


def echo(state, decision):
    return state.chosen[-1] if state.chosen else 0


bit_strings = st.lists(st.integers(0, 1), min_size=1, max_size=6).map(tuple)


def costs_of(searn, bits, iteration):
    return {d: costs for _, d, costs in searn.costed(Target(bits), echo, iteration, Random(0))}


@given(bit_strings)
def test_the_first_iteration_costs_each_mistake_by_its_weight(bits):
    costs = costs_of(Searn(false_positives=2, false_negatives=5), bits, 0)
    assert costs == {index: [5, 0] if bit else [0, 2] for index, bit in enumerate(bits)}


@given(bit_strings)
def test_later_costs_are_what_the_learned_policy_makes_of_each_choice(bits):
    expected = {}
    for index in range(len(bits)):  # the echo carries a choice to the end
        wrong = bits[index:].count(1), bits[index:].count(0)
        if wrong[0] != wrong[1]:
            expected[index] = [count - min(wrong) for count in wrong]
    assert costs_of(Searn(beta=1), bits, 1) == expected


@given(bit_strings)
def test_the_independent_baseline_costs_one_for_leaving_the_gold(bits):
    assert costs_of(INDEPENDENT, bits, 0) == {i: [bit, 1 - bit] for i, bit in enumerate(bits)}


def test_the_optimal_policy_acts_as_often_as_beta_says():
    size, acted = 1000, set()
    costed = Searn(roll_outs=False).costed(
        Target((1,) * size), lambda _, decision: bool(acted.add(decision)), 2, Random(0)
    )
    assert len(list(costed)) == size
    assert 1 - len(acted) / size == pytest.approx(0.7**2, abs=0.05)


def test_later_hypotheses_weigh_more_and_a_run_can_go_on():
    class Numbered(PassiveAggressive):
        def fit(self, examples, random):
            return {str(random.random()): 1.0}

    searn, classifier = Searn(iterations=3), Numbered(1, 1.0)
    first, _, last = learn(searn, lambda _: [], classifier, {}, seed=1)
    shares = [0.3 * 0.7**age / (1 - 0.7**3) for age in (2, 1, 0)]
    assert list(last.values()) == pytest.approx(shares)
    assert list(learn(searn, lambda _: [], classifier, first, seed=1, done=1))[-1] == last


def test_searn_learns_to_recover_from_a_first_bit_that_it_cannot_know():
    """The bits are all alike, and every later one comes with a hint that is sometimes missing."""

    def features(bit, state, decision):
        hint = [f"hint {bit}"] if decision in (2, 3) else []
        return [(), ("bias", *hint, f"after {state.chosen[-1:]} at {decision}")]

    def actor(bit, weights):
        return lambda *at: sum(weights.get(f, 0) for f in features(bit, *at)[1]) > 0

    def lessons(weights):
        for bit in (0, 1) * 20:
            target = Target((bit,) * 6)
            yield Lesson(target, actor(bit, weights), lambda *at, bit=bit: features(bit, *at))

    *_, weights = learn(Searn(), lessons, PassiveAggressive(5, 1.0), {}, seed=1)
    for bit in (0, 1):
        assert Bits(6).finish(actor(bit, weights)).chosen[2:] == (bit,) * 4


examples = st.lists(
    st.tuples(
        st.sets(st.sampled_from("abcd"), min_size=1).map(sorted),
        st.permutations([0.0, 1.0, 4.0]),
    ),
    max_size=8,
)


@given(examples, st.sampled_from([0.01, 1.0]))
def test_the_weights_are_the_plain_mean_over_every_step_of_pa_ii(drawn, aggressiveness):
    data = [([[f"{c}{f}" for f in found] for c in range(3)], costs) for found, costs in drawn]
    names = [f"{choice}{feature}" for choice in range(3) for feature in "abcd"]
    weights, history, order, random = dict.fromkeys(names, 0.0), [], list(data), Random(3)
    for _ in range(3):
        random.shuffle(order)
        for choices, costs in order:
            scores = [sum(weights[name] for name in found) for found in choices]
            guess, best = scores.index(max(scores)), costs.index(0)
            if guess != best:
                loss = scores[guess] - scores[best] + sqrt(costs[guess])
                rate = loss / (2 * len(choices[0]) + 1 / (2 * aggressiveness))
                weights |= {name: weights[name] + rate for name in choices[best]}
                weights |= {name: weights[name] - rate for name in choices[guess]}
            history.append(dict(weights))
    found = PassiveAggressive(3, aggressiveness).fit(data, Random(3))
    for name in names if history else ():
        mean = sum(step[name] for step in history) / len(history)
        assert found.get(name, 0.0) == pytest.approx(mean, abs=1e-9)
