from dataclasses import replace
from itertools import pairwise

import conllu
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bioextract.document import ROOT, Arc, Document, Entity, Syntax
from bioextract.formats import conllu as reader
from bioextract.formats.conllu_writer import render
from bioextract.formats.records import STDIN
from bioextract.formats.rendering import render as render_as
from bioextract.text.segments import segment
from tests.strategies import texts

probabilities = st.integers(0, 10_000).map(lambda n: n / 10_000)
labels = st.sampled_from(["nsubj", "acl:relcl", "root"])


def read(text):
    return list(reader.read(STDIN, enumerate(text.encode().split(b"\n"), 1)))


@st.composite
def parsed_documents(draw):
    text = draw((texts | texts.map("a|b=c_ {}".format)).filter(lambda t: words_of(t).segments))
    split = words_of(text)
    words = tuple(word for part in split.segments for word in part.words)
    tree, forest, base = [], [], 0
    for part in split.segments:
        heads = st.sampled_from([ROOT, *range(base, base + len(part.words))])
        for word in range(base, base + len(part.words)):
            arcs = st.builds(Arc, heads, st.just(word), labels, probabilities)
            tree.append(draw(arcs))
            forest += sorted(draw(st.lists(arcs, max_size=2)))
        base += len(part.words)
    syntax = Syntax(words, ("NN",) * len(words), tuple(tree), tuple(forest))
    return Document("PMID 1", text, tuple(split.sentences), syntax=syntax)


def words_of(text):
    return segment(Document("1", text))


@given(parsed_documents())
def test_text_offsets_tree_and_forest_survive_a_round_trip(document):
    assert read(render(document) * 2) == [document] * 2


@given(parsed_documents())
def test_the_usual_library_reads_every_word(document):
    written = render(document)
    assert written.splitlines() == written.split("\n")[:-1]
    sentences = conllu.parse(written)
    assert len(sentences) == len(document.sentences)
    assert sum(map(len, sentences)) == len(document.syntax.words)


TREE = (Arc(1, 0, "nsubj", 0.6), Arc(ROOT, 1, "root"), Arc(1, 2, "punct"))
FOREST = (Arc(ROOT, 0, "root", 0.3), Arc(1, 0, "nsubj", 0.6))
SYNTAX = Syntax(((0, 2), (3, 8), (8, 9)), ("PRP", "VBZ", "."), TREE, FOREST)
BINDS = Document("7", "It binds.", ((0, 9),), syntax=SYNTAX)


def test_the_forest_stands_in_deps_and_its_probabilities_in_misc():
    assert render(BINDS).splitlines() == [
        "# newdoc id = 7",
        "# sent_id = 7",
        "# text = It binds.",
        "1\tIt\t_\t_\tPRP\t_\t2\tnsubj\t0:root|2:nsubj\tProb=0.6|ForestProbs=0.3,0.6",
        "2\tbinds\t_\t_\tVBZ\t_\t0\troot\t_\tSpaceAfter=No",
        "3\t.\t_\t_\t.\t_\t2\tpunct\t_\t_",
        "",
    ]


def test_sentences_that_an_arc_joins_are_written_as_one():
    cut = replace(BINDS, sentences=tuple(pairwise((0, 3, 9))))
    assert read(render(cut)) == [BINDS]


@pytest.mark.parametrize("odds", ["0.3", "0.3,high", "0.3,7"])
def test_bad_forest_probabilities_reject_the_document(odds):
    (rejected,) = read(render(BINDS).replace("0.3,0.6", odds))
    assert rejected.cause.startswith("word 1: ")


def test_an_empty_last_column_rejects_the_document():
    (rejected,) = read("1\tx" + "\t_" * 7 + "\t\n")
    assert "column is empty" in rejected.cause


def test_enhanced_dependencies_are_no_forest():
    (document,) = read(render(BINDS).replace("|ForestProbs=0.3,0.6", ""))
    assert document.syntax == replace(SYNTAX, forest=())


def test_what_conllu_cannot_hold_is_reported():
    named = replace(BINDS, entities=(Entity("T1", "Gene", 0, 2),), relations=())
    assert render_as(named, "conllu").losses == ("entities",)
    assert render_as(Document("1", "Unparsed."), "conllu").losses == ("a text that has no words",)
