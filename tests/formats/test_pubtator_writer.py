from dataclasses import replace
from pathlib import Path
from tempfile import NamedTemporaryFile

import pytest
from bioc import pubtator
from hypothesis import given, settings

from bioextract.document import ConceptRelation, Document, Entity, Relation
from bioextract.formats.reading import read_strictly
from tests.exports import PAPER, lost, mention, odd_documents, written


def read_back(*documents):
    with NamedTemporaryFile(suffix=".pubtator") as file:
        Path(file.name).write_bytes(written("pubtator", *documents).encode())
        return list(read_strictly([Path(file.name)]))


def test_relations_hold_between_concepts_and_a_denial_is_in_the_type():
    assert written("pubtator", PAPER).split("\n") == [
        "1|t|😀 Aspirin inhibits IKKβ.",
        "1|a|It did not induce the phosphorylation of IκBα, so cells died.",
        "1\t2\t9\tAspirin\tChemical\tMESH:D001241",
        "1\t19\t23\tIKKβ\tGene\t3551",
        "1\t66\t70\tIκBα\tGene\t4792",
        "1\tINHIBITOR\tMESH:D001241\t3551",
        "1\tNOT_ACTIVATOR\tMESH:D001241\t4792",
        "",
        "",
    ]
    assert {"events", "discourse", "scores"} < set(lost(PAPER, "pubtator"))


def test_a_relation_without_concepts_is_left_out_and_reported():
    document = replace(PAPER, entities=tuple(replace(e, normalisations=()) for e in PAPER.entities))
    (found,) = pubtator.loads(written("pubtator", document))
    assert ([a.id for a in found.annotations], found.relations) == (["-"] * 3, [])
    assert "relations between mentions that have no concept id" in lost(document, "pubtator")


def test_a_hedge_is_reported_and_a_repeated_relation_is_written_once():
    hedged = Relation("R3", "INHIBITOR", "T1", "T2", speculated=True)
    document = replace(PAPER, relations=(*PAPER.relations, hedged))
    assert written("pubtator", document) == written("pubtator", PAPER)
    assert set(lost(document, "pubtator")) - set(lost(PAPER, "pubtator")) == {"speculation"}


def test_what_pubtator_holds_comes_back_without_a_loss():
    entities = (
        mention("T1", "Gene", "IKKβ", "1", "2"),
        mention("T2", "Variant", "IκBα", "c|DEL|1|"),
    )
    relations = (ConceptRelation("Bind", "1", "c|DEL|1|", False), ConceptRelation("CID", "1", "2"))
    document = Document("1", PAPER.text, entities=entities, concept_relations=relations)
    title = Document("2", "A title alone.", entities=(), concept_relations=())
    assert read_back(document, title) == [document, title]
    assert lost(document, "pubtator") == lost(title, "pubtator") == ()


@pytest.mark.parametrize(
    "text",
    ["T\r\nx p53", "T \nx\n\np53", "T\n|t| > 2 in p53", "T\nt|p53", "\np53", "T\u2028x\np53"],
)
def test_offsets_hold_where_the_text_would_break_a_reader(text):
    document = Document("1", text, entities=(mention("T1", "Gene", "p53", text=text),))
    (found,) = pubtator.loads(written("pubtator", document))
    (gene,) = found.annotations
    assert (found.pmid, found.text[gene.start : gene.end]) == ("1", "p53")
    assert bool(lost(document, "pubtator")) == (found.text != text)


def test_an_odd_id_is_escaped_and_reported():
    document = Document("a|b c\n", "p53", entities=(Entity("T1", "Gene", 0, 3),))
    assert [found.id for found in read_back(document)] == ["a%7Cb%20c%0A"]
    assert lost(document, "pubtator") == ("spaces and other odd characters in ids and labels",)


@settings(max_examples=40)
@given(odd_documents())
def test_any_document_is_read_by_both_readers(document):
    ours, _ = read_back(document, PAPER)
    *theirs, _ = pubtator.loads(written("pubtator", document, PAPER))
    annotations = [(a, found.text) for found in theirs for a in found.annotations]
    assert all(text[a.start : a.end] == a.text for a, text in annotations)
    assert [(a.start, a.end) for a, _ in annotations] == [(e.start, e.end) for e in ours.entities]
    assert all(a in (b, " ", "\n") for a, b in zip(ours.text, document.text, strict=False))
    assert sum(len(found.relations) for found in theirs) == len(ours.concept_relations)
