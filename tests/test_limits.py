"""What the analysis cuts short is flagged, and how a long text is divided changes nothing."""

from dataclasses import replace

import pytest

from bioextract import assembly, passages
from bioextract.card import find_model
from bioextract.document import (
    EXPLICIT,
    LAYERS,
    Cut,
    DiscourseRelation,
    Document,
    Entity,
    find_fault,
)
from bioextract.formats.reading import read_strictly
from bioextract.model import load_model
from bioextract.pipeline import Pipeline
from bioextract.plan import Request, make_plan
from bioextract.text import sections
from tests.shell import EXAMPLES

PROSE = "\n".join(document.text for document in read_strictly([EXAMPLES]))
OPENING = "Imatinib inhibits ABL1. "


@pytest.fixture(scope="module")
def annotate():
    model = load_model(find_model("en"))

    def run(document, **request):
        (result,) = Pipeline(model, make_plan(model.card, Request(**request)))([document])
        assert find_fault(result) is None and result.text == document.text
        return result

    return run


def cuts(document, cause):
    return [document.text[cut.start : cut.end] for cut in document.cut_short if cut.cause == cause]


def listed(words, kind, start):
    entities = []
    for word in words:
        entities.append(Entity(f"T{start}", kind, start, start + len(word)))
        start += len(word) + 1
    return tuple(entities)


def test_ordinary_text_is_not_flagged(annotate):
    assert annotate(Document("1", PROSE)).cut_short == ()


def test_an_endless_sentence_is_flagged_and_read_to_its_end(annotate):
    endless = "We saw that " + "the cells grew and " * 100 + "that imatinib inhibits KIT."
    document = annotate(Document("1", OPENING + endless))
    assert cuts(document, "sentence") == [endless] and len(document.sentences) == 2
    assert document.entities[-1].end == len(document.text) - 1


@pytest.mark.parametrize("length", [150, 1000])
def test_an_endless_word_is_flagged(annotate, length):
    word = ("acgt" * length)[:length]
    assert cuts(annotate(Document("1", f"The probe {word} was used.")), "word") == [word]


def test_of_too_many_pairs_the_closest_are_read(annotate):
    drugs, genes = ["aspirin"] * 60, ["COX"] * 60
    text = " ".join([*drugs, "inhibits", *genes])
    entities = listed(drugs, "Chemical", 0) + listed(genes, "Gene", text.index("COX"))
    request = {"layers": frozenset(["relations"]), "thresholds": {"relations": 0}}
    document = annotate(Document("1", text, entities=entities), given_entities=True, **request)
    pairs = {(relation.head, relation.tail) for relation in document.relations}
    assert cuts(document, "pairs") == [text] and len(pairs) <= 1000
    assert (entities[59].id, entities[60].id) in pairs


def test_too_many_triggers_are_flagged(annotate):
    text = "IL-4 " + "induces expression and phosphorylation of CD23 and " * 15 + "binds STAT6."
    document = annotate(Document("1", OPENING + text))
    assert cuts(document, "events") == [text] and document.events


def test_a_given_entity_that_is_not_read_is_flagged_and_written_back(annotate):
    spans = [("Chemical", 0, 8), ("Gene", 18, 22), ("Gene", 18, 22), ("Gene", 23, 24)]
    entities = tuple(Entity(f"T{number}", *span) for number, span in enumerate(spans))
    document = annotate(Document("1", OPENING, entities=entities), given_entities=True)
    assert document.cut_short == (Cut(18, 22, "given"), Cut(23, 24, "given"))
    assert [entity.id for entity in document.entities] == ["T0", "T1", "T2", "T3"]
    assert [(relation.head, relation.tail) for relation in document.relations] == [("T0", "T1")]


def test_a_given_connective_outside_any_sentence_is_flagged(annotate):
    stray = DiscourseRelation("D1", EXPLICIT, "Cause", ((23, 24),), ((0, 8),), ((9, 17),))
    document = annotate(Document("1", OPENING, discourse=(stray,)), given_connectives=True)
    assert document.cut_short == (Cut(23, 24, "given"),)


def test_the_text_after_the_last_heading_that_is_looked_for_is_flagged(annotate, monkeypatch):
    monkeypatch.setattr(sections, "MOST_SECTIONS", 2)
    text = "BACKGROUND: It grew. METHODS: We cut it. RESULTS: It died. CONCLUSIONS: Do not."
    (rest,) = cuts(annotate(Document("1", text)), "sections")
    assert rest.endswith("RESULTS: It died. CONCLUSIONS: Do not.") and "grew" not in rest


def test_a_document_that_is_full_is_flagged_from_where_it_was_left(annotate, monkeypatch):
    monkeypatch.setattr(passages, "PASSAGE_TOKENS", 1)
    monkeypatch.setattr(assembly, "MOST_ANNOTATIONS", 4)
    document = annotate(Document("1", OPENING * 4), layers=frozenset(["entities"]))
    assert len(document.sentences) == 2 and cuts(document, "document") == [OPENING * 2]


@pytest.mark.parametrize("given", [False, True])
def test_passages_give_the_result_of_one_pass(annotate, monkeypatch, given):
    """With a schema, since the merged inventory votes on each name's type by passage."""
    request = {"schema": "ge", "layers": frozenset(LAYERS) - {"relations"}}
    source = annotate(Document("1", PROSE), **request) if given else Document("1", PROSE)
    request |= {"given_entities": given, "given_connectives": given}
    whole = annotate(source, **request)
    monkeypatch.setattr(passages, "PASSAGE_TOKENS", 60)
    divided = annotate(source, **request)
    assert whole.events and whole.discourse and divided.sentences == whole.sentences
    for layer in ("entities", "events", "discourse"):
        one, other = getattr(whole, layer), getattr(divided, layer)
        assert [replace(x, score=0) for x in one] == [replace(x, score=0) for x in other]
    for layer in ("entities", "events"):  # discourse also looks a sentence ahead
        one, other = getattr(whole, layer), getattr(divided, layer)
        assert [x.score for x in one] == pytest.approx([x.score for x in other], abs=2e-3)
    assert [arc[:3] for arc in divided.syntax.tree] == [arc[:3] for arc in whole.syntax.tree]
