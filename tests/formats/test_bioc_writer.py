from dataclasses import replace

import bioc
import pytest
from bioc import biocjson, biocxml
from hypothesis import given, settings

from bioextract.document import ConceptRelation, Cut, Document, Entity, Relation
from tests.exports import PAPER, lost, mention, odd_documents, span, written

FORMATS = {"bioc-xml": biocxml, "bioc-json": biocjson}
both = pytest.mark.parametrize("output_format", FORMATS)


def loaded(output_format, *documents):
    collection = FORMATS[output_format].loads(written(output_format, *documents))
    bioc.validate(collection)
    assert collection.infons == {"offsets": "characters"}
    return collection.documents


def passages(text, **layers):
    (found,) = loaded("bioc-json", Document("1", text, **layers))
    return [(passage.infons["type"], passage.text) for passage in found.passages]


@both
def test_a_collection_holds_any_number_of_documents(output_format):
    documents = [PAPER, Document("2", "", deleted=True), Document("3", "")]
    assert [document.id for document in loaded(output_format, *documents)] == ["1", "3"]
    assert loaded(output_format) == []


@both
def test_offsets_count_characters_from_the_start_of_the_document(output_format):
    (found,) = loaded(output_format, PAPER)
    title, abstract = found.passages
    assert (title.infons, abstract.infons) == ({"type": "title"}, {"type": "abstract"})
    gene = abstract.annotations[0]
    assert (gene.text, gene.infons) == ("IκBα", {"type": "Gene", "identifier": "4792"})
    assert (gene.total_span.offset, gene.total_span.end) == span("IκBα")


@both
def test_every_layer_becomes_relations_and_a_denial_is_in_the_type(output_format):
    document = replace(PAPER, concept_relations=(ConceptRelation("Bind", "1", "2", True),))
    (found,) = loaded(output_format, document)
    plain, denied, _, outer, concepts, discourse = found.relations
    assert plain.infons == {"type": "INHIBITOR", "score": "0.9"}
    assert denied.infons == {"type": "NOT_ACTIVATOR", "negated": "true"}
    assert outer.infons["type"] == "NOT_Positive_regulation"
    nodes = [(node.role, node.refid) for node in outer.nodes]
    assert nodes == [("Trigger", "T5"), ("Theme", "E1"), ("Cause", "T1")]
    assert concepts.infons == {"type": "Bind", "entity1": "1", "entity2": "2", "novel": "Novel"}
    quotes = {a.id: a.text for passage in found.passages for a in passage.annotations}
    ends = {node.role: quotes[node.refid] for node in discourse.nodes}
    assert ends == {"Connective": "so", "Arg1": "It did not", "Arg2": "died"}
    assert lost(document, output_format) == ()


@settings(max_examples=40)
@given(odd_documents())
def test_any_document_is_valid_and_its_passages_restore_the_text(document):
    for output_format in FORMATS:
        (found,) = loaded(output_format, document)
        text = "\n".join(passage.text for passage in found.passages)
        assert all(text.startswith(passage.text, passage.offset) for passage in found.passages)
        assert len(text) == len(document.text)
        assert text == document.text or "control characters" in lost(document, output_format)
        annotations = [a for passage in found.passages for a in passage.annotations]
        names = [item.id for item in annotations + found.relations]
        assert len(set(names)) == len(names)
        places = {tuple((at.offset, at.end) for at in a.locations) for a in annotations}
        assert {entity.parts for entity in document.entities} <= places


def test_xml_keeps_carriage_returns_and_replaces_what_it_forbids():
    kept = Document("a\tb", "x\r\ny\x85\u2028z", meta={'a\n"b': "\r"})
    (found,) = loaded("bioc-xml", kept)
    assert [passage.text for passage in found.passages] == ["x\r", "y\x85\u2028z"]
    assert (found.id, found.infons, lost(kept, "bioc-xml")) == (kept.id, kept.meta, ())
    odd = Document("1", "a\x00\x0cb", entities=(Entity("T1", "Gene", 3, 4),))
    assert loaded("bioc-xml", odd)[0].passages[0].text == "a\ufffd b"
    assert (lost(odd, "bioc-xml"), lost(odd, "bioc-json")) == (("control characters",), ())


def test_a_paper_has_a_passage_for_each_section():
    assert passages("A title.\n\nIntroduction\nOne.\nTwo.\n\nResults\nThree.\n") == [
        ("title", "A title.\n"),
        ("introduction", "Introduction\nOne.\nTwo.\n"),
        ("results", "Results\nThree.\n"),
    ]


def test_no_passage_ends_inside_a_mention_or_a_sentence():
    text = "Tumour necrosis\nfactor binds."
    assert len(passages(text)) == 2
    crossing = mention("T1", "Gene", "necrosis\nfactor", text=text)
    assert passages(text, entities=(crossing,)) == [("text", text)]
    assert passages(text, sentences=((0, len(text)),)) == [("text", text)]


def test_a_relation_may_end_at_a_trigger():
    document = replace(PAPER, relations=(Relation("R1", "Coreference", "T1", "T4"),))
    assert loaded("bioc-json", document)[0].relations[0].nodes[1].refid == "T4"


@both
def test_metadata_and_cuts_become_infons(output_format):
    meta = {"year": 2020, "retracted": True, "types": ["Review"], "lab": "α"}
    (found,) = loaded(output_format, replace(PAPER, meta=meta, cut_short=(Cut(0, 5, "why"),)))
    assert found.infons == {
        "year": "2020",
        "retracted": "true",
        "types": '["Review"]',
        "lab": "α",
        "cut_short": '[{"start":0,"end":5,"cause":"why"}]',
    }
