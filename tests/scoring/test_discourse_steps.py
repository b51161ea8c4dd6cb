import json
from dataclasses import replace

import pytest
from hypothesis import given, settings

from bioextract.document import Document, Entity
from bioextract.errors import BioextractError
from bioextract.formats import jsonl
from bioextract.formats.reading import read_strictly
from bioextract.scoring.discourse import score_discourse
from bioextract.scoring.discourse_steps import score_steps
from bioextract.scoring.report import score
from tests.scoring.test_discourse import (
    BECAUSE,
    LONG,
    MICE,
    RATS,
    TEXT,
    document,
    relation,
    relations,
    spans,
)
from tests.shell import bioextract

DOGS = relation("AltLex", "Similarity", "Rats did not", "Dogs did too", "did too")
SAW = relation("Implicit", "Cause.Result", "Cells grew", "they died")
GOLD = document(replace(BECAUSE, sense2="Purpose.Goal"), SAW, LONG, RATS, DOGS)
PREDICTED = document(
    replace(BECAUSE, sense="Purpose.Goal", score=0.9),
    replace(BECAUSE, connective=spans("that"), score=0.05),
    replace(MICE, score=0.6),
    replace(RATS, kind="NoRel", sense=None, arg1=spans("Cells grew"), score=0.3),
    replace(DOGS, sense="Conjunction", score=0.7),
)


def pick(scores, *keys):
    return tuple(scores[key] for key in keys)


@pytest.fixture(scope="module")
def scores():
    return score([PREDICTED], [GOLD]).to_json()["discourse"]


def test_the_layer_is_scored_end_to_end_by_kind(scores):
    assert pick(scores, "gold", "matched_gold", "predicted", "f1") == (5, 1, 5, 20)
    assert list(scores["types"]) == ["AltLex", "Explicit", "Implicit", "NoRel"]
    lenient = {name: found["matched_gold"] for name, found in scores["end_to_end"].items()}
    assert lenient == {"class": 2, "type": 1, "partial": 2}


def test_connectives_and_expressions_are_scored_by_their_spans(scores):
    assert pick(scores["connectives"], "precision", "recall") == (50, 100)
    assert pick(scores["altlex"], "gold", "f1") == (1, 100)


def test_arguments_are_scored_on_the_aligned_relations(scores):
    assert scores["arguments"]["explicit"]["exact"]["both"]["accuracy"] == 100
    others = scores["arguments"]["non_explicit"]
    assert pick(others, "gold", "aligned") == (4, 3)
    assert [found["right"] for found in others["exact"].values()] == [2, 2, 1]
    assert [found["accuracy"] for found in others["partial"].values()] == [66.67, 100, 66.67]


def test_senses_are_grouped_by_the_gold_s_kind(scores):
    explicit, implicit, altlex = pick(scores["senses"], "explicit", "implicit", "altlex")
    assert pick(explicit["type"], "accuracy", "accuracy_either") == (0, 100)
    assert explicit["class"]["accuracy"] == altlex["class"]["accuracy"] == 100
    assert pick(implicit, "gold", "aligned") == (3, 2)
    keys = "accuracy", "majority", "majority_sense", "macro_f1"
    assert pick(implicit["class"], *keys) == (50, 100, "Comparison", 66.67)
    assert implicit["class"]["types"]["NoRel"]["predicted"] == 1


@settings(max_examples=50)
@given(relations)
def test_a_document_matches_itself_in_every_step(found):
    gold = document(*found)
    for tally in (score_discourse(gold, gold), *score_steps(gold, gold).values()):
        total = tally.total
        assert total.gold == total.matched_gold == total.predicted == total.matched_predicted


def test_a_bare_prediction_borrows_the_text_and_a_missing_one_is_missed():
    bare = replace(document(replace(BECAUSE, arg1=spans("they", "died"))), text="", bare=True)
    report = score([bare], [document(BECAUSE), document(BECAUSE, name="2")])
    assert pick(report.layers["discourse"].to_json(), "precision", "recall") == (100, 50)
    assert "the first is 2" in report.warnings[0]


def test_discourse_is_scored_and_signed_only_where_both_sides_have_it():
    mentions = Document("1", TEXT, entities=(Entity("T1", "Species", 53, 57),))
    both = replace(mentions, discourse=GOLD.discourse)
    assert score([both], [mentions]).to_json() == score([mentions], [mentions]).to_json()
    assert "discourse" not in score([both], [both], layers=["entities"]).signature
    assert "discourse" in score([both], [both]).signature
    assert "the gold has discourse" in score([mentions], [both]).warnings[0]
    with pytest.raises(BioextractError, match="no layer in common"):
        score([mentions], [GOLD])


def test_the_command_prints_the_steps_the_curve_and_a_comparison(tmp_path):
    pred, gold = tmp_path / "pred.jsonl", tmp_path / "gold.jsonl"
    pred.write_text(jsonl.render(PREDICTED), "utf-8")
    gold.write_text(jsonl.render(GOLD), "utf-8")
    arguments = "score", pred, gold, "--curve", "--against", gold
    found = json.loads(bioextract(*arguments, "--json").stdout)["discourse"]
    assert pick(found["curve"]["best"], "threshold", "predicted") == (0.9, 1)
    assert found["connectives"]["against"]["precision"]["difference"] == -50
    assert found["senses"]["implicit"]["type"]["against"]["accuracy"]["other"] == 100
    rows = [" ".join(line.split()) for line in bioextract(*arguments).stdout.splitlines()]
    assert "explicit connectives 50.00 100.00 66.67 1 2 1" in rows
    assert "others, exact 66.67 66.67 33.33 3 4" in rows
    assert "Implicit, type 50.00 50.00 100.00 66.67 2 3" in rows


def test_biodrb_matches_itself(shared):
    papers = list(read_strictly([shared / "corpora" / "biodrb"]))
    total = score(papers, papers).layers["discourse"].total
    assert (total.gold, total.f1) == (5859, 100)
