import csv
import io
from dataclasses import replace

import pytest
from hypothesis import given, settings

from bioextract.document import (
    Argument,
    ConceptRelation,
    Document,
    Entity,
    Event,
    Relation,
    Trigger,
)
from bioextract.formats.table_writer import COLUMNS
from tests.exports import PAPER, TEXT, lost, odd_documents, span, written

DELIMITERS = {"tsv": "\t", "csv": ","}


def table(*documents, output_format="tsv", keep=()):
    content = written(output_format, *documents, keep=keep).removeprefix("\ufeff")
    return list(csv.reader(io.StringIO(content, newline=""), delimiter=DELIMITERS[output_format]))


def rows(document, keep=()):
    header, *body = table(document, keep=keep)
    return {row[1]: dict(zip(header, row, strict=True)) for row in body}


def cells(row, names):
    return [row[name] for name in names.split()]


def test_a_relation_is_a_row_with_its_sentence():
    row = rows(replace(PAPER, meta={"year": 2020, "retracted": True}))["R1"]
    assert {name: cell for name, cell in row.items() if cell} == {
        "document": "1",
        "claim": "R1",
        "layer": "relation",
        "subject": "Aspirin",
        "type": "INHIBITOR",
        "object": "IKKβ",
        "status": "stated",
        "negated": "false",
        "speculated": "false",
        "score": "0.9",
        "sentence": "😀 Aspirin inhibits IKKβ.",
        "subject_type": "Chemical",
        "subject_concepts": "MESH:D001241",
        "subject_start": "2",
        "subject_end": "9",
        "object_type": "Gene",
        "object_concepts": "3551",
        "object_start": "19",
        "object_end": "23",
        "year": "2020",
        "retracted": "true",
    }


def test_a_claim_across_sentences_quotes_them_all():
    row = rows(PAPER)["R2"]
    assert cells(row, "status negated sentence") == ["negated", "true", TEXT.replace("\n", " ")]


def test_an_event_inside_a_denial_or_a_hedge_is_no_plain_row():
    inner, outer = PAPER.events
    found = rows(PAPER)
    assert cells(found["E1"], "status negated speculated") == [
        "inside a negated event",
        "false",
        "true",
    ]
    assert cells(found["E2"], "subject trigger object") == [
        "Aspirin",
        "induce",
        "Phosphorylation(Theme: IκBα)",
    ]
    top = replace(outer, id="E3", args=(Argument("Theme", "E2"),), negated=False, speculated=True)
    found = rows(replace(PAPER, events=(top, inner, replace(outer, negated=False))))
    assert found["E1"]["status"] == found["E2"]["status"] == "inside a speculated event"
    found = rows(replace(PAPER, events=(replace(top, speculated=False), inner, outer)))
    assert found["E3"]["object"].startswith("NOT_Positive_regulation(Theme: Phosphorylation(")


def test_several_themes_share_a_cell_and_sites_have_their_own():
    args = (Argument("Theme", "T2"), Argument("Theme2", "T3"), Argument("Site", "T1"))
    row = rows(replace(PAPER, events=(Event("E1", "Binding", Trigger(*span("induce")), args),)))[
        "E1"
    ]
    assert cells(row, "object object_concepts object_start object_end other_arguments") == [
        *("IKKβ | IκBα", "3551 | 4792", "19", "70", "Site: Aspirin")
    ]


def test_a_relation_between_concepts_keeps_its_denial():
    document = replace(PAPER, concept_relations=(ConceptRelation("NOT_Bind", "3551", "99"),))
    assert cells(rows(document)["C1"], "subject type object_concepts negated sentence") == [
        *("IKKβ", "Bind", "99", "true", "")
    ]


def test_a_claim_has_the_kind_of_its_section():
    text = "A title.\nMETHODS: We tried. RESULTS: X binds Y."
    entities = tuple(Entity(name, "Gene", *span(name, text)) for name in "XY")
    document = Document("1", text, entities=entities, relations=(Relation("R1", "B", "X", "Y"),))
    assert rows(document)["R1"]["section"] == "results"


@pytest.mark.parametrize("start", ["=", "+", "-", "@", " =", "\t=", "\r+", "\xa0@", "＝"])
def test_no_cell_is_a_formula(start):
    formula = f"{start}SUM(A1)"
    document = replace(
        PAPER, id=formula, text=formula + TEXT[len(formula) :], meta={formula: formula}
    )
    header, row, *_ = table(document, keep=[formula])
    assert header[-1] == row[0] == row[-1] == f"'{formula.strip()}"
    assert row[COLUMNS.index("sentence")].startswith("'")


def test_kept_fields_get_columns_and_numbers_stay_numbers():
    meta = {"score": -1.5, "dose": "-2", "year": 1999, "mesh": ["A", "B"], "nan": float("nan")}
    keep = [*meta, "absent", "dose"]
    header, row, *_ = table(replace(PAPER, meta=meta), keep=keep)
    assert header[len(COLUMNS) :] == ["kept_score", "dose", "mesh", "nan", "absent"]
    assert row[len(COLUMNS) :] == ["-1.5", "-2", "A; B", "", ""]
    assert lost(replace(PAPER, meta=meta), "tsv", keep) == ("discourse",)
    assert "metadata that --keep does not name" in lost(replace(PAPER, meta=meta), "tsv")


def test_an_escape_code_is_spelled_out():
    assert rows(replace(PAPER, id="\x1b[31m"))["R1"]["document"] == r"\x1b[31m"


def test_only_csv_has_the_mark_that_excel_needs():
    assert written("csv").startswith("\ufeffdocument,")
    assert written("tsv").startswith("document\t")


@settings(max_examples=30)
@given(odd_documents())
def test_any_claim_is_one_line_of_the_same_columns(document):
    claims = [*document.relations, *document.events]
    for output_format in DELIMITERS:
        header, *body = table(document, output_format=output_format, keep=list(document.meta))
        assert len(written(output_format, document).splitlines()) == 1 + len(claims)
        assert {len(row) for row in body} == {len(header)} == {len(set(header))}
        assert [row[header.index("negated")] == "true" for row in body] == [
            claim.negated for claim in claims
        ]
        texts = {c for row in (header, *body) for c in row if not c.removeprefix("-").isdecimal()}
        assert not any(text.lstrip().startswith(tuple("=+-@")) for text in texts)


def test_an_endless_sentence_and_endless_nesting_give_short_rows():
    text = "and so on, " * 2000 + "X binds " + "this and " * 2000 + "Y too " + "for ever " * 2000
    entities = tuple(Entity(name, "Gene", *span(name, text)) for name in "XY")
    events = [Event("E0", "Binding", Trigger(*span("binds", text)), (Argument("Theme", "Y"),))]
    for number in range(1, 1200):
        args = tuple(Argument(role, f"E{number - 1}") for role in ("Theme", "Cause"))
        events.append(replace(events[0], id=f"E{number}", args=args))
    relations = (Relation("R1", "Bind", "X", "Y"),)
    found = rows(Document("1", text, entities=entities, relations=relations, events=tuple(events)))
    before, after = found["R1"]["sentence"].strip("… ").split(" … ")
    assert "X binds" in before and "Y too" in after
    assert max(len(cell) for row in found.values() for cell in row.values()) <= 500
