import json
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bioextract.scoring import bootstrap
from bioextract.scoring.counts import Counts, Tally, summed
from tests.shell import bioextract

counts = st.builds(
    lambda right, missed, wrong: Counts(right + missed, right, right + wrong, right),
    *[st.integers(0, 3)] * 3,
)
tallies = st.dictionaries(st.sampled_from("XY"), counts).map(Tally)


def system(rights):
    return {f"{n:04}": Tally({"X": Counts(1, right, 1, right)}) for n, right in enumerate(rights)}


def intervals(tallies):
    return bootstrap.intervals(*bootstrap.resample(tallies))


def compare(ours, theirs):
    return bootstrap.compare(*bootstrap.resample(ours, theirs))


@settings(max_examples=10)
@given(st.lists(tallies, min_size=1, max_size=5))
def test_intervals_are_those_of_scoring_each_sample_afresh(documents):
    generator, size = np.random.default_rng(bootstrap.SEED), len(documents)
    samples = [
        summed(documents[index] for index in generator.integers(size, size=size)).to_json()
        for _ in range(bootstrap.SAMPLES)
    ]
    found = intervals({str(n): tally for n, tally in enumerate(documents)})
    for name in bootstrap.MEASURES:
        expected = np.percentile([sample[name] for sample in samples], [2.5, 97.5])
        assert found[name] == pytest.approx(tuple(expected), abs=0.02)


def test_p_is_near_that_of_the_normal_approximation():
    ours, theirs = [1] * 60 + [0] * 40 + [1] * 900, [0] * 60 + [1] * 40 + [1] * 900
    found = compare(system(ours), system(theirs))["f1"]
    assert (found.other, found.difference) == (94, 2)
    assert found.p == pytest.approx(math.erfc(2 / math.sqrt(2)), abs=0.02)


def test_pairing_sees_a_steady_gain_that_the_intervals_hide():
    ours, theirs = system([1] * 110 + [0] * 90), system([1] * 100 + [0] * 100)
    found = compare(ours, theirs)["f1"]
    assert intervals(ours)["f1"][0] < found.other and found.p < 0.01
    assert compare(theirs, ours)["f1"].p == found.p
    assert compare(ours, ours)["f1"].p == 1


def test_score_against_another_system(tmp_path):
    paths = []
    for name, wrong in (("ours", 2), ("gold", 0), ("theirs", 20)):
        labels = ["Cause-Effect(e2,e1)"] * wrong + ["Cause-Effect(e1,e2)"] * (40 - wrong)
        paths.append(tmp_path / f"{name}.txt")
        paths[-1].write_text("".join(f"{n}\t{label}\n" for n, label in enumerate(labels)))
    arguments = ["score", *paths[:2], "--against", paths[2]]
    printed = bioextract(*arguments, "--json").stdout
    against = json.loads(printed)["relations"]["against"]["macro_f1"]
    assert (against["other"], against["difference"], against["p"]) == (50, 45, 0.001)
    assert bioextract(*arguments, "--json").stdout == printed
    assert "+45.00" in bioextract(*arguments).stdout
    assert "CONFIRMATION" in bioextract(*arguments, "--corrected", status=2).stderr


def test_a_small_answer_key_scores_its_own_ids_alone_and_warns_of_its_size(tmp_path):
    key, answers = tmp_path / "key.txt", tmp_path / "answers.txt"
    key.write_text("\n1\tCause-Effect(e1,e2)\n")
    answers.write_text("1\tCause-Effect(e1,e2)\n2\tCause-Effect(e1,e2)\n")
    result = bioextract("score", answers, key, "--against", key, "--json")
    assert json.loads(result.stdout)["relations"]["precision"] == 100
    assert "not in the gold" in result.stderr and "not to be trusted" in result.stderr
