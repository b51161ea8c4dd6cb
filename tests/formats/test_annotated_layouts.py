import json

import pytest

from bioextract.document import Normalisation
from tests.inputs import records_of


@pytest.fixture
def one(tmp_path):
    def parse(record, **options):
        (document,) = records_of(tmp_path / "a.json", json.dumps(record), **options)
        return document

    return parse


def quotes(document):
    return [" ".join(document.text[a:b] for a, b in entity.parts) for entity in document.entities]


def annotation(name, text, *offsets, **infons):
    locations = [{"offset": offset, "length": length} for offset, length in offsets]
    return {"id": name, "text": text, "locations": locations, "infons": infons}


@pytest.mark.parametrize(
    "size", [len, lambda text: len(text.encode())], ids=["characters", "bytes"]
)
def test_offsets_count_what_the_quotes_show_them_to(one, size):
    title, abstract = "TNF-α and IL-1β", "β-catenin binds p53."
    start = size(title) + 1
    marks = [
        annotation("1", "β-catenin", (start, size("β-catenin"))),
        annotation("2", "p53", (start + size("β-catenin binds "), 3)),
    ]
    passages = [{"offset": 0, "text": title}, {"offset": start, "text": abstract}]
    assert one({"passages": passages}).text == f"{title}\n{abstract}"
    passages[1]["annotations"] = marks
    document = one({"passages": passages})
    assert (document.text, quotes(document)) == (f"{title}\n{abstract}", ["β-catenin", "p53"])
    assert one({"passages": passages}, layers=()).text == document.text


@pytest.mark.parametrize(
    ("offset", "between"), [(0, "\n"), (2, "\n"), (3, "\n"), (5, "\n\n "), (10**12, "\n")]
)
def test_passages_keep_apart_and_their_mentions_follow(one, offset, between):
    sentences = [
        {"offset": offset, "text": "One."},
        {
            "offset": offset + 5,
            "text": "p53.",
            "annotations": [annotation("", "p53", (offset + 5, 3))],
        },
    ]
    passages = [{"offset": 0, "text": "T."}, {"offset": offset, "sentences": sentences}]
    document = one({"passages": passages})
    assert (document.text, quotes(document)) == (f"T.{between}One. p53.", ["p53"])


def test_a_misplaced_mention_is_left_out_with_its_relations_and_a_warning(one):
    marks = [annotation("1", "p53", (0, 3), identifier="7157;-"), annotation("2", "MDM2", (3, 4))]
    relations = [
        {"nodes": [{"refid": "1"}, {"refid": "2"}]},
        {"infons": {"relation": "CID", "Chemical": "D1", "Disease": "D2"}},
        {"infons": {"type": "Bind", "role1": "Gene|7157", "role2": {"identifier": "4193"}}},
    ]
    passage = {"offset": 0, "text": "p53 MDM2", "annotations": marks}
    document = one({"id": "9", "passages": [passage], "relations": relations})
    assert [e.normalisations for e in document.entities] == [(Normalisation("7157"),)]
    assert document.concept_relations == (("CID", "D1", "D2", None), ("Bind", "7157", "4193", None))
    assert document.warnings == ("9: left out 'MDM2', which is not at its offsets, and 1 more",)


def test_the_sections_of_a_full_text_are_kept(one):
    kinds = [("TITLE", "front"), ("DISCUSS", "title_1"), ("DISCUSS", "paragraph")]
    passages = [{"infons": {"section_type": a, "type": b}, "text": "Ab"} for a, b in kinds]
    expected = {"start": 3, "end": 8, "heading": "Ab", "kind": "discussion"}
    assert one({"passages": passages}).sections == [expected]


def test_bigbio_brings_its_mentions_relations_and_events(one):
    def item(name, text, offsets, **more):
        return {"id": name, "type": "X", "text": text, "offsets": offsets, **more}

    document = one(
        {
            "id": "0",
            "document_id": "9",
            "passages": [item("p", ["T.", "B and T cells bind"], [[0, 2], [3, 21]])],
            "entities": [
                item("a", ["B", "cells"], [[3, 4], [11, 16]]),
                item("b", ["T cells"], [[9, 16]], normalized=[{"db_name": "CL", "db_id": "84"}]),
            ],
            "relations": [{"id": "r", "type": "Y", "arg1_id": "a", "arg2_id": "b"}],
            "events": [
                {
                    "id": "e",
                    "trigger": item("", ["bind"], [[17, 21]]),
                    "arguments": [{"role": "Theme", "ref_id": "a"}],
                }
            ],
        }
    )
    assert (document.id, quotes(document)) == ("9", ["B cells", "T cells"])
    assert document.entities[1].normalisations[0].id == "CL:84"
    assert (document.relations[0].tail, document.events[0].args) == ("b", (("Theme", "a"),))


def test_pubannotation_brings_its_mentions_and_relations(one):
    def denotation(name, label, begin, end):
        return {"id": name, "obj": label, "span": {"begin": begin, "end": end}}

    document = one(
        {
            "sourceid": "9",
            "text": "B and T cells",
            "denotations": [
                denotation("T1", "_FRAGMENT", 0, 1),
                denotation("T2", "Cell", 8, 13),
                denotation("T3", "Cell", 6, 13),
            ],
            "attributes": [{"subj": "T3", "pred": "identifier", "obj": "CL:84"}],
            "relations": [
                {"id": "R1", "pred": "_lexicallyChainedTo", "subj": "T2", "obj": "T1"},
                {"id": "R2", "pred": "binds", "subj": "T2", "obj": "T3"},
            ],
            "modifications": [{"pred": "Negation", "obj": "R2"}],
        }
    )
    assert (document.id, quotes(document)) == ("9", ["B cells", "T cells"])
    assert document.entities[1].normalisations[0].id == "CL:84"
    assert [(r.type, r.negated) for r in document.relations] == [("binds", True)]
