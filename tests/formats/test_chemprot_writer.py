from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import given, settings

from bioextract.document import Document, Relation
from bioextract.formats.reading import read_strictly
from tests.exports import PAPER, files, lost, odd_documents, written


def read_back(*documents):
    with TemporaryDirectory() as folder:
        for key, content in files("chemprot-tables", *documents).items():
            Path(folder, f"x{key}").write_bytes(content)
        return list(read_strictly([Path(folder)]))


def test_a_submission_leaves_denials_out_and_says_so():
    assert written("chemprot", PAPER) == "1\tINHIBITOR\tArg1:T1\tArg2:T2\n"
    assert {"negated relations", "entities"} < set(lost(PAPER, "chemprot"))


def test_the_tables_give_each_relation_its_group():
    others = [Relation(label, label, "T1", "T2") for label in ("CPR:9", "COFACTOR", "Bind")]
    document = replace(PAPER, relations=(*PAPER.relations, *others))
    assert files("chemprot-tables", document)["_relations.tsv"].decode().splitlines() == [
        "1\tCPR:4\tY \tINHIBITOR\tArg1:T1\tArg2:T2",
        "1\tCPR:10\tN \tNOT\tArg1:T1\tArg2:T3",
        "1\tCPR:9\tY \tCPR:9\tArg1:T1\tArg2:T2",
        "1\tCPR:8\tN \tCOFACTOR\tArg1:T1\tArg2:T2",
        "1\tCPR:0\tN \tBind\tArg1:T1\tArg2:T2",
    ]
    assert "the type of a negated relation" in lost(document, "chemprot-tables")


def test_what_the_tables_hold_comes_back_without_a_loss():
    entities = tuple(replace(entity, normalisations=()) for entity in PAPER.entities)
    relations = (Relation("R1", "INHIBITOR", "T1", "T2"), Relation("R2", "NOT", "T1", "T3", True))
    document = Document("1", PAPER.text, entities=entities, relations=relations)
    assert (read_back(document), lost(document, "chemprot-tables")) == ([document], ())


def test_a_relation_with_an_event_is_left_out_and_reported():
    document = replace(PAPER, relations=(Relation("R1", "INHIBITOR", "T1", "E1"),))
    assert (written("chemprot", document), read_back(document)[0].relations) == ("", ())
    for output_format in ("chemprot", "chemprot-tables"):
        assert "relations between anything but mentions" in lost(document, output_format)


@settings(max_examples=30)
@given(odd_documents())
def test_any_document_comes_back_and_no_denial_turns_plain(document):
    (found,) = read_back(document)
    plain = sum(not relation.negated for relation in document.relations)
    assert sum(not relation.negated for relation in found.relations) <= plain
    rows = [line.split("\t") for line in written("chemprot", document).splitlines()]
    assert [len(row) for row in rows] == [4] * plain
    assert not any(cell[0] in '=+-@"' for row in rows for cell in row)


def test_the_corpus_is_written_as_it_was_released(shared):
    folder = shared / "corpora/chemprot/chemprot_sample"
    for key, content in files("chemprot-tables", *read_strictly([folder])).items():
        released = (folder / f"chemprot_sample{key}").read_bytes()
        assert sorted(content.splitlines()) == sorted(released.splitlines())
