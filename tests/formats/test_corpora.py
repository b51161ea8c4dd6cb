import gzip
import json
from collections import Counter

import pytest

from bioextract.document import ROOT, Arc, Entity, Relation
from bioextract.errors import BioextractError
from bioextract.formats.reading import read, read_strictly
from bioextract.schemas import in_schema


def word(number, form, head, label, misc="_"):
    return f"{number}\t{form}\t_\tX\tNN\t_\t{head}\t{label}\t_\t{misc}\n"


def test_chemprot_tables_are_joined_by_pmid(tmp_path):
    (tmp_path / "x_abstracts.tsv").write_text("1\tα title.\tAlfanib blocks ABC.\n2\tNone.\tHere.\n")
    (tmp_path / "x_entities.tsv").write_text(
        "1\tT1\tCHEMICAL\t9\t16\tAlfanib\n1\tT2\tGENE-Y\t24\t27\tABC\n3\tT1\tGENE\t0\t1\tX\n"
    )
    (tmp_path / "x_relations.tsv").write_text("1\tCPR:4\tY \tINHIBITOR\tArg1:T1\tArg2:T2\r\n")
    (tmp_path / "Readme.txt").write_text("Not a document.")
    first, second, orphan = read([tmp_path])
    assert first.text == "α title.\nAlfanib blocks ABC."
    assert first.entities == (Entity("T1", "CHEMICAL", 9, 16), Entity("T2", "GENE-Y", 24, 27))
    assert first.relations == (Relation("R1", "INHIBITOR", "T1", "T2"),)
    assert (second.entities, second.relations) == ((), ())
    assert "x_entities.tsv:3" in str(orphan)


def test_conllu_sentences_join_their_document(tmp_path):
    path = tmp_path / "trees.conllu"
    path.write_text(
        "# newdoc id = d1\n# text = It  binds\n"
        + (word(1, "It", 2, "nsubj") + word(2, "binds", 0, "root") + "\n")
        + (word(1, "Yes", 0, "root", "SpaceAfter=No") + word(2, ".", 1, "punct") + "\n")
        + ("# newdoc\n" + word(1, "Bad", 7, "root"))
    )
    document, rejected = read([path])
    assert (document.id, document.text) == ("d1", "It  binds Yes.")
    assert document.sentences == ((0, 9), (10, 14))
    assert document.syntax.words == ((0, 2), (4, 9), (10, 13), (13, 14))
    assert document.syntax.tree[2:] == (Arc(ROOT, 2, "root"), Arc(2, 3, "punct"))
    assert rejected.line == 9


def test_genia_terms_nest_and_a_coordination_is_no_mention(tmp_path):
    path = tmp_path / "terms.xml"
    path.write_text(
        "<set><article><articleinfo><bibliomisc>MEDLINE:1</bibliomisc></articleinfo><title>"
        '<sentence><cons sem="G#DNA_N/A"><cons sem="G#protein_molecule">ABC</cons> gene</cons>.'
        '</sentence></title><abstract><sentence><cons sem="(AND G#cell_type G#cell_type)">'
        "<cons>B</cons> and <cons>T</cons> cells</cons>.</sentence></abstract></article></set>"
    )
    (document,) = read([path])
    assert document.text == "ABC gene.\nB and T cells."
    mentions = [
        (e.type, document.text[e.start : e.end]) for e in in_schema(document, "genia").entities
    ]
    assert mentions == [("DNA", "ABC gene"), ("protein", "ABC")]


def test_a_truncated_archive_is_an_error(tmp_path):
    path = tmp_path / "dump.jsonl.gz"
    whole = gzip.compress(b'\xef\xbb\xbf{"id": 1, "text": "a"}\r\n\r\n' * 3)
    path.write_bytes(whole)
    assert [document.text for document in read([path])] == ["a"] * 3
    path.write_bytes(whole[:-9])
    with pytest.raises(BioextractError, match="cannot read"):
        list(read([path]))


@pytest.mark.parametrize(
    ("path", "documents", "events"),
    [("ge11/devel", 259, 3250), ("ge13/train", 222, 2817), ("genia-treebank/dev.conllu", 1361, 0)],
)
def test_the_published_counts_are_read(shared, path, documents, events):
    found = list(read_strictly([shared / "corpora" / path]))
    assert (len(found), sum(len(d.events or ()) for d in found)) == (documents, events)


def test_the_genia_reader_gives_the_usual_five_type_mentions_within_one_percent(shared):
    folder = shared / "corpora" / "genia-term"
    documents = {d.id: d for d in read_strictly([folder / "GENIAcorpus3.02.xml"])}
    for split, count in (("dev", 4714), ("test", 5119)):
        lines = (folder / "reference" / f"{split}.jsonlines").read_text("utf-8").splitlines()
        sentences = list(map(json.loads, lines))
        theirs = Counter(
            (s["doc_id"], m["entity_type"], "".join(m["text"].split()))
            for s in sentences
            for m in s["entity_mentions"]
        )
        ours = Counter(
            (name, e.type, "".join(documents[name].text[e.start : e.end].split()))
            for name in {s["doc_id"] for s in sentences}
            for e in in_schema(documents[name], "genia").entities
        )
        assert theirs.total() == count
        assert (ours - theirs).total() + (theirs - ours).total() < count / 100
