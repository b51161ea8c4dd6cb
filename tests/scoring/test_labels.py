from dataclasses import replace

import pytest

from bioextract.document import Document, Entity, Relation
from bioextract.scoring.report import score


def side(labels):
    entities = (Entity(f"T{n}", label, n, n + 1) for n, label in enumerate(labels.split()))
    return [Document("1", "abcdef", entities=tuple(entities))]


@pytest.mark.parametrize(
    ("ours", "theirs", "schema"),
    [
        ("Gene", "GeneOrGeneProduct", "biored"),
        ("Gene CellLine", "GeneOrGeneProduct CellLine", "biored"),
        ("Chemical Disease Gene", "Chemical Disease", "bc5cdr"),
        ("Anatomy Anatomy Gene", "Organ Cell", "anatem"),
        ("Gene DNA", "protein DNA", "genia"),
    ],
)
def test_other_labels_get_a_hint_that_names_the_schema_that_mends_them(ours, theirs, schema):
    [warning] = score(side(ours), side(theirs)).warnings
    assert f"; --schema {schema} maps" in warning
    report = score(side(ours), side(theirs), schema)
    assert report.layers["entities"].total.f1 == 100 and not report.warnings


@pytest.mark.parametrize("schema", [None, "nerel-bio"])
def test_labels_that_no_schema_maps_need_another_run(schema):
    [warning] = score(side("Disease"), side("DISO"), schema).warnings
    assert "the gold has DISO" in warning and f"`run --schema {schema or 'NAME'}`" in warning


def test_a_schema_that_leaves_a_side_nothing_is_said_so():
    [warning] = score(side("DISO"), side("Disease"), "bc5cdr").warnings
    assert "none of the prediction's types (DISO)" in warning


def test_a_wrong_type_is_no_cause_for_a_hint():
    assert not score(side("DISO CHEM"), side("DISO PHYS")).warnings
    extra = side("Chemical Disease Gene"), side("Chemical Disease")
    assert not score(*extra, types={"Chemical"}).warnings


def test_nerel_bio_keeps_its_labels_and_scores_entities_alone():
    [gold] = side("DISO GENE")
    gold = replace(gold, relations=(Relation("R1", "AFFECTS", "T0", "T1"),), events=())
    report = score([gold], [gold], "nerel-bio")
    assert report.layers.keys() == {"entities"}
    assert report.layers["entities"].types.keys() == {"DISO", "GENE"}
