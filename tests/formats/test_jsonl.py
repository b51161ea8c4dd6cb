import json
from pathlib import Path

import pytest
from hypothesis import given

from bioextract.document import LAYERS, ROOT, Arc, Document, Syntax
from bioextract.formats import jsonl
from bioextract.formats.records import Rejected
from tests.strategies import curated_documents, discourse_documents


def parse(line, layers=LAYERS):
    data = line if isinstance(line, bytes) else json.dumps(line).encode()
    (record,) = jsonl.read(Path("in.jsonl"), [(7, data)], layers)
    return record


@given(curated_documents(scored=True) | discourse_documents(scored=True))
def test_a_document_survives_the_round_trip_on_one_line(document):
    line = jsonl.render(document)
    assert len(line.splitlines()) == 1
    assert parse(line.encode()) == document


def test_syntax_sections_and_deletions_survive_the_round_trip():
    arcs = (Arc(1, 0, "nsubj", 0.5), Arc(ROOT, 1, "root", 1.0))
    syntax = Syntax(((0, 2), (3, 8)), ("PRP", "VBZ"), arcs, arcs[:1])
    parsed = Document(
        "1", "It binds", ((0, 8),), syntax=syntax, sections=[[0, 8]], meta={"year": 1}
    )
    for document in (parsed, Document("2", "", deleted=True)):
        assert parse(jsonl.render(document).encode()) == document


@pytest.mark.parametrize(
    ("record", "name", "text"),
    [
        ({"pmid": 12, "title": "T.", "abstract": " A. "}, "12", "T.\n A. "),
        ({"PMID": 12.0, "Title": "T.", "Abstract": None}, "12", "T."),
        ({"id": "x", "title": "T.", "text": "A."}, "x", "T.\nA."),
        ({"id": "x", "title": "T.", "text": "T.\nA."}, "x", "T.\nA."),
        ({"id": 3, "pmid": "4", "title": "", "abstractText": ["A.", "B."]}, "4", "A. B."),
        ({"text": "A.", "meta": {"pmid": 5}}, "5", "A."),
        ({"text": "", "sentences": ["of another tool"]}, "in-7", ""),
    ],
)
def test_the_id_and_text_are_found(record, name, text):
    document = parse(record)
    assert (document.id, document.text) == (name, text)


GENE = {"id": "T1", "type": "Gene", "start": 0, "end": 3}
LINK = {"kind": "NoRel", "arg1": [[0, 1]], "arg2": [[2, 3]]}
LOOP = {"id": "E1", "type": "X", "trigger": GENE, "args": [{"role": "Theme", "ref": "E1"}]}


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        (b'{"id": 1,', "not valid JSON"),
        (b"[1]", "expected a JSON object"),
        (b'{"text": "caf\xe9"}', "not UTF-8"),
        (b'{"text": "\\ud800"}', "surrogate"),
        ({"id": 1, "body": "x"}, "fields found: id, body"),
        ({"id": 1, "text": 5}, "'text' must be a string"),
        ({"id": [1], "text": "x"}, "'id' must be a string"),
        ({"format": 2, "text": "x"}, "upgrade"),
        ({"text": "p5", "entities": [GENE]}, "past the text"),
        ({"text": "p53", "entities": [GENE, GENE]}, "used twice"),
        ({"text": "p53", "entities": [GENE | {"text": "p63"}]}, "offsets count code points"),
        ({"format": 1, "text": "p53", "entities": [{"id": "T1"}]}, "lacks the key 'start'"),
        ({"format": 1, "text": "p53", "entities": ["p53"]}, "malformed"),
        ({"text": "p53", "entities": [GENE | {"attributes": ["a"]}]}, "malformed"),
        ({"text": "p53", "entities": [GENE | {"normalisations": [{}]}]}, "lacks the key 'id'"),
        ({"text": "p53", "events": [LOOP]}, "nested inside itself"),
        ({"text": "p53", "relations": [GENE | {"head": "T8", "tail": "T9"}]}, "not defined"),
        ({"text": "a b", "discourse": [LINK | {"kind": "EntRel"}]}, "the kinds are"),
        ({"text": "a b", "discourse": [LINK | {"arg1": [0, 1]}]}, "a list of [start, end]"),
        ({"text": "a b", "discourse": [LINK | {"arg2": [[2, 4]]}]}, "past the text"),
    ],
)
def test_a_bad_record_is_rejected_with_its_line_and_cause(record, cause):
    rejected = parse(record)
    assert isinstance(rejected, Rejected)
    assert str(rejected).startswith("in.jsonl:7: ")
    assert cause in rejected.cause


def test_a_fault_in_a_layer_that_is_not_read_rejects_nothing():
    record = {"id": "1", "text": "p53", "entities": [GENE], "events": "broken", "discourse": 1}
    assert parse(record, ["entities"]).entities[0].id == "T1"


def test_discourse_needs_only_a_kind_and_arguments_and_its_refs_are_derived():
    event = {"id": "E1", "type": "X", "trigger": {"start": 2, "end": 3}, "args": []}
    links = [LINK | {"arg1_refs": ["E9"]}, LINK | {"id": "D1"}]
    document = parse({"text": "a b", "events": [event], "discourse": links})
    record = json.loads(jsonl.render(document))
    assert list(record)[-2:] == ["events", "discourse"]
    derived = {"id": "D2", "sense": None, "connective": [], "arg1_refs": [], "arg2_refs": ["E1"]}
    assert record["discourse"][0] == LINK | derived
