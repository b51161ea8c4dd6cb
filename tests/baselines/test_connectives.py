from itertools import permutations

import pytest

from benchmarks.discourse.corpus import DEV, TEST, Connective, connectives_of, read_papers
from benchmarks.discourse.distributions import ambiguous, has_imrad, senses_by_segment
from benchmarks.discourse.lookup import SCENARIOS, evaluate, folds, growing
from bioextract.baselines.connectives import connective_string, learn_lookup
from bioextract.document import DiscourseRelation, Document


def test_a_connective_s_string_ignores_case_spacing_and_gaps():
    text = "Not\nonly A but  also B"
    assert connective_string(text, [(11, 20), (0, 8)]) == "not only but also"


def test_a_string_gets_its_most_frequent_sense_and_an_unseen_one_the_overall_one():
    examples = [("as", "Temporal")] * 2 + [("as", "Cause")] + [("so", "Cause")] * 2
    lookup = learn_lookup(examples)
    assert (lookup("as"), lookup("so"), lookup("hence")) == ("Temporal", "Cause", "Cause")


def test_ties_go_by_overall_frequency_and_then_by_name_in_any_order():
    examples = [("as", "C"), ("as", "A"), ("so", "C"), ("if", "B"), ("if", "A")]
    for order in permutations(examples):
        assert learn_lookup(order).senses == {"as": "A", "so": "C", "if": "A"}
    assert learn_lookup([*examples, ("so", "C")])("as") == "C"


def test_there_is_no_look_up_without_examples():
    with pytest.raises(ValueError, match="at least one"):
        learn_lookup([])


@pytest.mark.parametrize("by_paper", [False, True])
def test_folds_test_each_connective_once_and_never_learn_from_it(by_paper):
    connectives = [Connective(str(n % 12), str(n), ("Cause", "Contrast")) for n in range(50)]
    splits = folds(connectives, by_paper)
    assert sorted(c for _, test in splits for c in test) == sorted(connectives)
    for train, test in splits:
        assert sorted(train + test) == sorted(connectives)
        assert not by_paper or {c.paper for c in train}.isdisjoint(c.paper for c in test)


def test_a_scenario_chooses_among_a_connective_s_senses():
    both = [Connective("1", "as", ("Cause.Reason", "Temporal")), Connective("1", "so", ("Cause",))]
    tallies = {name: evaluate([(both, both)], "type", name).tally for name in SCENARIOS}
    assert {name: {s: c.gold for s, c in t.types.items()} for name, t in tallies.items()} == {
        "first": {"Cause": 2},
        "second": {"Cause": 1, "Temporal": 1},
        "both": {"Cause": 2, "Temporal": 1},
    }


def test_a_relation_counts_in_the_outer_section_of_its_arg2():
    text = "Abstract\nMethods: We looked. Results: We saw.\nIntroduction\nCells grow.\n"
    looked, saw, grow = (((text.index(w), text.index(w) + 3),) for w in ("look", "saw", "grow"))
    relations = (
        DiscourseRelation("D1", "Implicit", "Cause.Result", (), looked, saw),
        DiscourseRelation("D2", "Implicit", "Contrast", (), saw, grow),
    )
    paper = Document("1", text + "Discussion\nSo.", discourse=relations)
    found = {segment: counts for segment, counts in senses_by_segment([paper]).items() if counts}
    assert found == {"abstract": {"Cause": 1}, "introduction": {"Contrast": 1}}
    assert not has_imrad(paper)


def test_biodrb_gives_the_paper_s_counts_and_at_least_its_accuracy(shared):
    connectives = connectives_of(read_papers(shared))
    found = ambiguous(connectives, "type")
    assert (len(found), sum(senses.total() for senses in found.values())) == (27, 1328)
    assert evaluate(folds(connectives), "class", "both").tally.total.gold == 2831
    assert evaluate(folds(connectives), "class").accuracy >= 90.9
    assert evaluate(folds(connectives), "type").accuracy >= 69.2
    assert [len(train) for train, _ in growing(connectives)] == list(range(236, 2361, 236))
    assert len({c.paper for c in connectives} - {*TEST, *DEV}) == 18
