import json

import pytest

from bioextract.document import Cut, Document
from bioextract.formats import jsonl
from bioextract.formats.layouts.selection import LOOK_AHEAD_RECORDS
from tests.inputs import (
    EXPECTED,
    LAYOUTS,
    PAPERS,
    citation,
    json_lines,
    medline,
    records_of,
    texts,
    until_fault,
    warnings,
)

NAN = float("nan")
MIRROR = {
    "PMID": {"@Version": "2", "#text": "1"},
    "Article": {"ArticleTitle": "T.", "Abstract": {"AbstractText": "A."}},
}


@pytest.fixture
def one(tmp_path):
    def parse(record, **fields):
        (found,) = records_of(tmp_path / "a.jsonl", json_lines([record]), **fields)
        return found

    return parse


@pytest.mark.parametrize(
    ("record", "text"),
    [
        ({"PubMed ID": 1.0, "TITLE": "T.", "abstract": NAN}, "T."),
        ({"pmid": NAN, "id": 1, "title": 1984, "abstract": ["A.", None, "B."]}, "1984\nA. B."),
        ({"id": 1, "abstract": [{"label": "AIM", "text": "A."}, {"text": "B."}]}, "AIM: A. B."),
        ({"id": 1, "abstract": {"Aim": "A.", "Results": "B."}}, "Aim: A. Results: B."),
        ({"id": 1, "abstract": {"sections": [{"label": "AIM", "text": "A."}]}}, "AIM: A."),
        ({"id": 1, "abstract_inverted_index": {"b": [1], "a": [0, 2]}}, "a b a"),
        ({"id": 1, "title": "T.", "contents": "T. A."}, "T.\nA."),
        ({"_id": {"$oid": "x"}, "metadata": {"pmid": 1}, "text": "A."}, "A."),
        ({"MedlineCitation": MIRROR}, "T.\nA."),
        ({"_id": "9", "_source": {"pmid": 1, "text": "A."}}, "A."),
        ({"results": [{"text": "p53"}], "id": 1, "text": "A."}, "A."),
        ({"id": 1, "title": "T.", "references": PAPERS}, "T."),
    ],
)
def test_the_text_is_found_in_any_shape(one, record, text):
    assert texts([one(record)]) == [("1", text)]


@pytest.mark.parametrize(
    "foreign",
    [
        {"entities": ["p53"], "relations": [{"id": 1, "type": "x", "head": 0, "tail": 1}]},
        {"entities": {"Gene": ["p53"]}},
        {"entities": [[0, 3, "Gene"]], "events": 3},
        {"relations": [{"h": 0, "t": 1}], "sentences": ["p53"], "tree": "(S)"},
        {"format": "pdf", "meta": "none", "sections": "all"},
        {"format": 7, "title": None},
    ],
)
def test_the_keys_of_other_tools_reject_nothing(one, foreign):
    document = one({"id": "1", "text": "p53"} | foreign)
    assert document == Document("1", "p53")
    assert bool(document.warnings) == ("entities" in foreign or "relations" in foreign)


@pytest.mark.parametrize(
    ("record", "meta"),
    [
        ({"pubdate": "2017-05", "version": "2"}, {"year": 2017, "version": 2}),
        ({"year": "", "version": "1.0.3", "date": "2024"}, None),
        ({"meta": {"year": "2001", "x": NAN}}, {"year": 2001, "x": None}),
        (
            {"publication_types": "D016441:Retracted Publication"},
            {"publication_types": ["Retracted Publication"], "retracted": True},
        ),
        (
            {"pubTypeList": {"pubType": ["Retraction of Publication"]}},
            {"publication_types": ["Retraction of Publication"]},
        ),
        ({"MedlineCitation": MIRROR}, {"version": 2}),
        (
            {"TI": "T.", "PT": ["Letter"], "RIN": ["Gut. 2020"]},
            {"publication_types": ["Letter"], "retracted": True},
        ),
    ],
)
def test_what_is_said_of_the_citation_passes_through(one, record, meta):
    assert one({"text": "A."} | record).meta == meta


def test_pubmed_parsers_deletion_is_one(one):
    assert one({"pmid": "1", "title": NAN, "delete": True}) == Document("1", "", deleted=True)


def test_our_output_is_read_back_unchanged(tmp_path):
    meta = {"year": "n.d.", "pmid": 9, "publication_types": "a;b"}
    documents = [
        Document("1", "T.\nA.", sections=[{"a": 1}], meta=meta, cut_short=(Cut(0, 2, "long"),)),
        Document("2", "", meta={"version": 2}, deleted=True),
        Document("", " ", meta={}),
    ]
    assert records_of(tmp_path / "a.jsonl", "".join(map(jsonl.render, documents))) == documents


def test_a_bad_item_of_an_array_costs_only_itself(tmp_path):
    good = [json.dumps(paper) for paper in PAPERS]
    bad = ['{"text": "5" disc"}', '{"text": oops}', "7", '{"note": "x"}']
    content = '{"title": "Hits", "articles": [\n' + ",\n".join([good[0], *bad, good[1]]) + "\n]}"
    first, *rejected, last = records_of(tmp_path / "a.json", content)
    assert texts([first, last]) == EXPECTED and last.origin.line == 7
    assert [(r.line, r.content.decode().rstrip(",")) for r in rejected] == list(enumerate(bad, 3))


@pytest.mark.parametrize("name", ["array.json", "pretty.json", "objects.json", "pubtator3.json"])
def test_a_document_that_is_cut_off_is_an_error_after_its_whole_records(tmp_path, name):
    content = LAYOUTS[name]
    found, message = until_fault(tmp_path / name, content[: content.index("COX")])
    assert texts(found) == EXPECTED[:1] and "cut off" in message


def test_a_search_without_hits_is_empty(tmp_path):
    for content in ("[]", '{"hitCount": 0, "resultList": {"result": []}}'):
        assert records_of(tmp_path / "a.json", content) == []


@pytest.mark.parametrize(
    "frame",
    [
        {key: {str(n): paper[key] for n, paper in enumerate(PAPERS)} for key in PAPERS[0]},
        {key: {paper["pmid"]: paper[key] for paper in PAPERS} for key in ("title", "abstract")},
        {key: [paper[key] for paper in PAPERS] for key in PAPERS[0]},
        {"columns": [*PAPERS[0]], "index": [0, 1], "data": [[*p.values()] for p in PAPERS]},
    ],
)
@pytest.mark.parametrize("indent", [None, 2])
def test_a_data_frame_is_read_however_pandas_saved_it(tmp_path, frame, indent):
    assert texts(records_of(tmp_path / "a.json", json.dumps(frame, indent=indent))) == EXPECTED


def test_a_column_among_other_values_is_not_read_as_one_text(one):
    assert "orient" in one({"n": 2, "abstract": {"0": "A.", "1": "B."}}).cause


def test_a_full_text_beside_the_abstract_is_pointed_out(one):
    record = {"abstract": "A.", "full_text": "Word. " * 200}
    assert ["'full_text'" in warning for warning in one(record).warnings] == [True]
    assert not one(record, text=("abstract",)).warnings
    assert not one(record | {"full_text": "https://example.org/1.pdf"}).warnings


UNKNOWN = {"Doc": {"Key": 7}, "a.b": "Head", "a": {"b": "no"}, "parts": [{"t": "x"}, {"t": "y"}]}


@pytest.mark.parametrize("count", [1, LOOK_AHEAD_RECORDS + 1])
def test_no_known_text_field_is_an_error_that_lists_the_fields(tmp_path, count):
    for content in (json_lines([UNKNOWN] * count), json.dumps([UNKNOWN] * count, indent=1)):
        found, message = until_fault(tmp_path / "a.json", content)
        assert not found and "Doc, a.b, a, parts, Doc.Key" in message and "--text-field" in message


def test_a_record_without_text_among_others_is_only_rejected(tmp_path):
    first, *rest = records_of(tmp_path / "a.jsonl", json_lines([UNKNOWN, *PAPERS]))
    assert "fields found" in first.cause and texts(rest) == EXPECTED


def test_named_fields_cover_any_layout(tmp_path):
    fields = {"id": "doc.key", "text": ("PARTS.t", "a.b"), "keep": ("doc", "parts.t")}
    meta = {"doc": {"Key": 7}, "parts.t": ["x", "y"]}
    for content in (json_lines([UNKNOWN]), json.dumps({"anything": [UNKNOWN]}, indent=1)):
        found = records_of(tmp_path / "a.json", content, **fields)
        assert found == [Document("7", "x y\nHead", meta=meta)]


@pytest.mark.parametrize(
    ("content", "name", "value"),
    [
        ("id,text,My Group\n1,A.,007\n", "my group", "007"),
        ("PMID- 1\nTI  - T.\nMH  - a\nMH  - b\n", "mh", ["a", "b"]),
        (
            medline(citation(article="<Journal><Title>Gut</Title></Journal>")),
            "Journal/Title",
            "Gut",
        ),
        ('{"passages": [{"infons": {"journal": "Gut"}, "text": "A."}]}', "journal", "Gut"),
        ('{"format": 1, "id": "1", "text": "A.", "meta": {"doi": "x"}}', "doi", "x"),
    ],
)
def test_a_field_is_kept_from_any_layout_that_names_some(tmp_path, content, name, value):
    (document,) = records_of(tmp_path / "a", content, keep=(name,))
    assert document.meta[name] == value and "no field '" not in str(document.warnings)


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_named_field_that_does_not_occur_is_warned_of_once(tmp_path, name):
    for fields in ({"keep": ("nowhere",)}, {"id": "nowhere"}):
        found = records_of(tmp_path / name, LAYOUTS[name], **fields)
        assert texts(found) == EXPECTED
        assert ["nowhere" in warning for warning in warnings(found)] == [True]
