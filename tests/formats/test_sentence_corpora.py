"""PGR and SemEval-2010 Task 8, which label one pair of a sentence at a time."""

import pytest

from bioextract.document import Entity, Relation
from bioextract.formats import pgr
from bioextract.formats.reading import read, read_strictly

HEADER = "FILE_ID\tSENTENCE\tGENE\tPHENOTYPE\tand so on\r\n"
SEMEVAL = (
    '1\t"The <e1>storm</e1> caused a "flash" <e2>flood</e2>."\r\n'
    "Cause-Effect(e1,e2)\r\nComment: clear\r\n\r\n"
    '2\t"A <e1>cat</e1> and a <e2>hat</e2>."\r\nOther\r\nComment:\r\n\r\n'
    '3\t"A <e1>cat</e1> alone."\r\nOther\r\n\r\n'
    '4\t"A <e1>cat</e1> in a <e2>box</e2>."\r\nInside(e1,e2)\r\n\r\n'
    '5\t"An <e1>unlabelled</e1> <e2>pair</e2>."\r\n'
)


def row(label, offsets="0\t3\t14\t20"):
    return f"9\tABC &amp; its ataxia\tABC\tataxia\t1\tHP_1\t{offsets}\t{label}\r\n"


def test_each_row_of_pgr_is_a_document_and_the_curators_can_reverse_it(tmp_path):
    rows = [row("True\tC"), row("FALSE\tI"), row("TRUE\tI"), row("False")]
    bad = [row("Maybe"), row("True", "0\t3\t13\t19"), row("True", "0\t3\tx\t20"), "9\tshort\n"]
    (tmp_path / "test.tsv").write_text(HEADER + "".join(rows + bad))
    records = list(read([tmp_path]))
    documents, rejected = records[:4], records[4:]
    assert [document.id for document in documents] == ["9#1", "9#2", "9#3", "9#4"]
    assert documents[0].entities == (Entity("T1", "Gene", 0, 3), Entity("T2", "Phenotype", 14, 20))
    assert documents[0].relations == (Relation("R1", "Association", "T1", "T2"),)
    assert [len(document.relations) for document in documents] == [1, 0, 1, 0]
    assert [len(pgr.corrected(document).relations) for document in documents] == [1, 1, 0, 0]
    assert [record.line for record in rejected] == [6, 7, 8, 9]


def test_labels_are_not_read_for_a_run_on_given_entities(tmp_path):
    (tmp_path / "test.tsv").write_text(HEADER + row("Maybe\tI"))
    (document,) = read([tmp_path / "test.tsv"], ["entities"])
    assert (len(document.entities), document.relations, document.meta) == (2, None, None)


@pytest.mark.parametrize("name", ["TRAIN_FILE.TXT", "train.txt"])
def test_semeval_sentences_lose_their_tags(tmp_path, name):
    (tmp_path / name).write_bytes(SEMEVAL.encode())
    assert list(read([tmp_path])) == list(read([tmp_path / name]))
    first, other, lone, unknown, unlabelled = read([tmp_path])
    assert first.text == 'The storm caused a "flash" flood.'
    assert [first.text[e.start : e.end] for e in first.entities] == ["storm", "flood"]
    assert first.relations == (Relation("R1", "Cause-Effect(e1,e2)", "e1", "e2"),)
    assert (other.relations, unlabelled.relations) == ((), None)
    assert lone.line == 9 and "19 labels" in unknown.cause


@pytest.mark.parametrize(
    ("path", "documents", "relations"),
    [
        ("pgr/10_12_2018_corpus/train.tsv", 4083, 1443),
        ("pgr/10_12_2018_corpus/test.tsv", 219, 77),
        ("pgr/11_03_2019_corpus/train.tsv", 7963, 2480),
        ("semeval2010/TRAIN_FILE.TXT", 8000, 6590),
        ("semeval2010/TEST_FILE_FULL.TXT", 2717, 2263),
    ],
)
def test_the_published_counts_are_read(shared, path, documents, relations):
    found = list(read_strictly([shared / "corpora" / path]))
    assert (len(found), sum(len(d.relations) for d in found)) == (documents, relations)
