from dataclasses import astuple, replace

import pytest
from hypothesis import given

from bioextract.document import (
    ROOT,
    Arc,
    Argument,
    Document,
    Entity,
    Event,
    Relation,
    Syntax,
    Trigger,
)
from bioextract.errors import BioextractError
from bioextract.scoring.events import Matching
from bioextract.scoring.report import score
from tests.strategies import documents

TEXT = "A (B) and C block the strong expression of D"
A, B, C, D = (Entity(f"T{n}", "Protein", s, s + 1) for n, s in enumerate((0, 3, 10, 43), 1))


def event(name, kind, word, **args):
    trigger = Trigger(TEXT.index(word), TEXT.index(word) + len(word))
    return Event(name, kind, trigger, tuple(map(Argument._make, args.items())))


EXPRESSION = event("E1", "Gene_expression", "expression", Theme="T4")
BLOCK = event("E2", "Negative_regulation", "block", Theme="E1", Cause="T1")
GOLD = Document("1", TEXT, entities=(A, B, C, D), events=(EXPRESSION, BLOCK))
GOLD = replace(GOLD, equivalences=(("T1", "T2"),))


def counts(*events, gold=GOLD, entities=GOLD.entities, **matching):
    predicted = Document("1", TEXT, entities=entities, events=events)
    return astuple(score([predicted], [gold], None, Matching(**matching)).layers["events"].total)


@given(documents())
def test_a_document_matches_itself(document):
    report = score([document], [document]).to_json()
    assert report["entities"]["f1"] == report["events"]["f1"] == 100
    assert report["relations"]["f1"] == 100 * any(not r.negated for r in document.relations)


@pytest.mark.parametrize(("word", "matched"), [("strong", 1), ("the strong expression", 0)])
def test_an_approximate_trigger_may_stray_by_one_word(word, matched):
    strayed = event("E1", "Gene_expression", word, Theme="T4")
    assert counts(strayed) == (2, matched, 1, matched)
    assert counts(strayed, approximate_span=False) == (2, 0, 1, 0)


def test_a_nested_event_needs_only_its_themes():
    outer = event("E3", "Regulation", "and", Theme="E2")
    gold = replace(GOLD, events=(*GOLD.events, outer))
    answers = EXPRESSION, replace(BLOCK, args=BLOCK.args[:1]), outer
    assert counts(*answers, gold=gold) == (3, 2, 3, 2)
    assert counts(*answers, gold=gold, approximate_recursive=False) == (3, 1, 3, 1)


def test_own_entities_are_aligned_by_offsets_and_then_by_equiv():
    own = (replace(B, id="T4"), replace(D, id="T1"))
    inner = event("E1", "Gene_expression", "expression", Theme="T1")
    outer = event("E2", "Negative_regulation", "block", Theme="E1", Cause="T4")
    assert counts(inner, outer, entities=own) == (2, 2, 2, 2)
    assert counts(EXPRESSION, entities=(replace(D, start=40),)) == (2, 0, 1, 0)


def test_events_on_own_entities_are_false_where_the_gold_has_no_proteins():
    assert counts(EXPRESSION, gold=Document("1", TEXT, entities=(), events=())) == (0, 0, 1, 0)


def test_a_missing_prediction_is_missed_with_a_warning():
    report = score([GOLD], [GOLD, replace(GOLD, id="2")])
    assert astuple(report.layers["events"].total) == (4, 2, 2, 2)
    assert "the first is 2" in report.warnings[0]


def test_a_schema_maps_both_sides_and_macro_f1_is_over_the_gold_types():
    def document(gene, *labels):
        entities = (replace(A, type="Chemical"), replace(D, type=gene))
        relations = tuple(Relation(f"R{n}", t, "T1", "T4") for n, t in enumerate(labels))
        return Document("1", TEXT, entities=entities, relations=relations)

    gold = document("GENE-Y", "INHIBITOR", "DOWNREGULATOR", "NOT", "AGONIST")
    predicted = document("Gene", "INDIRECT-DOWNREGULATOR", "SUBSTRATE")
    report = score([predicted], [gold], "chemprot").to_json()
    assert report["entities"]["f1"] == 100
    assert {t: c["f1"] for t, c in report["relations"]["types"].items()} == {
        "CPR:4": 100,
        "CPR:5": 0,
        "CPR:9": 0,
    }
    assert report["relations"]["macro_f1"] == 50


def test_attachment_scores():
    def parsed(*tree):
        return Document("1", "a b c d", syntax=Syntax(((0, 1), (2, 3), (4, 5), (6, 7)), (), tree))

    common = Arc(ROOT, 0, "root"), Arc(0, 1, "x")
    gold = parsed(*common, Arc(0, 2, "x"), Arc(0, 3, "x"))
    report = score([parsed(*common, Arc(0, 2, "y"), Arc(1, 3, "x"))], [gold]).to_json()
    assert (report["syntax"]["uas"], report["syntax"]["las"]) == (75, 50)


def test_what_cannot_be_scored_is_an_error():
    with pytest.raises(BioextractError, match="2 documents with the id 1"):
        score([GOLD, GOLD], [GOLD])
    with pytest.raises(BioextractError, match="no layer in common"):
        score([Document("1", TEXT)], [GOLD])


def test_a_denial_is_no_claim_and_the_gold_s_denials_are_followed_up():
    def document(*relations):
        numbered = (Relation(f"R{n}", *fields) for n, fields in enumerate(relations))
        return [Document("1", TEXT, entities=(A, B, C, D), relations=tuple(numbered))]

    gold = document(("X", "T1", "T2"), *(("NOT", head, "T4", True) for head in ("T1", "T2", "T3")))
    hedged = ("X", "T1", "T2", False, True), ("X", "T3", "T4", False, True)
    predicted = document(*hedged, ("X", "T1", "T4"), ("X", "T2", "T4", True))
    report = score(predicted, gold)
    assert astuple(report.layers["relations"].total) == (1, 1, 3, 1)
    for found in (report, score(predicted, gold, "chemprot")):  # which has no type X
        assert found.denials["relations"] == {"gold": 3, "as_facts": 1, "as_denials": 1}
