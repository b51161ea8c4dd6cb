"""Our exports, read by our own readers. The writers' tests use each format's usual library."""

import re
import tempfile
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings

from bioextract.document import ConceptRelation, Cut
from tests.exports import PAPER, odd_documents, written
from tests.inputs import records_of
from tests.strategies import discourse_documents

BIOC = pytest.mark.parametrize("name", ["bioc-xml", "bioc-json"])
NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def read_back(name, *documents):
    with tempfile.TemporaryDirectory() as folder:
        return records_of(Path(folder, "a"), written(name, *documents))


def held_by(name, text):
    if name == "bioc-json":
        return text
    return NOT_IN_XML.sub(lambda odd: " " if odd[0].isspace() else "\ufffd", text)


@BIOC
def test_a_paper_comes_back_from_bioc_unchanged(name):
    paper = replace(
        PAPER,
        meta={"year": 2020, "publication_types": ["A; B"], "retracted": True, "version": 2},
        cut_short=(Cut(0, 5, "sentence"),),
        concept_relations=(ConceptRelation("Bind", "1", "2", True),),
    )
    assert read_back(name, paper, paper) == [paper] * 2


@BIOC
@settings(max_examples=25)
@given(document=discourse_documents(scored=True))
def test_any_documents_annotations_survive_bioc(name, document):
    def annotations(d):
        return (
            {(e.id, e.type, e.parts, e.given, e.score) for e in d.entities},
            {(e.id, e.trigger.parts, e.args, e.negated, e.speculated) for e in d.events or ()},
            {(r.id, r.type, r.head, r.tail, r.negated) for r in d.relations or ()},
            [(r.kind, r.sense, r.connective, r.arg1, r.arg2) for r in d.discourse or ()],
        )

    (found,) = read_back(name, document)
    assert (found.text, found.warnings) == (held_by(name, document.text), ())
    assert annotations(found) == annotations(document)


@BIOC
@settings(max_examples=25)
@given(document=odd_documents())
def test_odd_names_cost_no_span_claim_or_denial_in_bioc(name, document):
    def shape(d):
        return (
            sorted(e.parts for e in d.entities),
            sorted((e.trigger.parts, len(e.args), e.negated) for e in d.events or ()),
            sorted(r.negated for r in d.relations or ()),
        )

    found, paper = read_back(name, document, PAPER)
    assert (found.text, shape(found)) == (held_by(name, document.text), shape(document))
    assert paper == PAPER


def test_a_paper_comes_back_from_pubtator_with_its_claims_between_concepts():
    (found,) = read_back("pubtator", PAPER)
    assert (found.id, found.text, found.entities) == (PAPER.id, PAPER.text, PAPER.entities)
    assert found.concept_relations == (
        ConceptRelation("INHIBITOR", "MESH:D001241", "3551"),
        ConceptRelation("NOT_ACTIVATOR", "MESH:D001241", "4792"),
    )
