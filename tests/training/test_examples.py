import random
from collections import Counter
from dataclasses import replace

import pytest
import torch

from bioextract.card import find_recipe
from bioextract.scoring.counts import Counts, Tally
from bioextract.training.calibration import best_point, platt_scaling
from bioextract.training.corpora import LoadedCorpus, load_corpora
from bioextract.training.examples import build_examples
from bioextract.training.loop import plan_epochs
from bioextract.training.recipe import Corpus, Schedule, Split
from bioextract.training.recipe_checks import load_recipe
from tests import toy


def corpus(schema, layers, document):
    described = Corpus(schema, layers, Split([]), schema)
    return LoadedCorpus(described, [(document, frozenset(layers))], [], 0, 0)


def test_a_sentence_of_two_corpora_is_one_example_with_each_ones_labels_alone():
    document = toy.drug_document("1", random.Random(0))
    trees = corpus("trees", ["syntax"], document)
    drugs = corpus("drugs", ["entities", "relations"], replace(document, syntax=None))
    (example,) = build_examples([drugs, trees])
    assert example.tree.heads == [arc.head for arc in document.syntax.tree]
    assert (list(example.mentions), list(example.events)) == (["drugs"], [])
    assert len(example.relations["drugs"].links) == 2


def test_a_rate_says_how_often_an_example_comes():
    epochs = plan_epochs([1, 0.25, 2, 0], [5] * 4, Schedule(epochs=8))
    seen = Counter(index for batches in epochs for batch in batches for index in batch)
    assert seen == {0: 8, 1: 2, 2: 16}


def test_platt_scaling_undoes_overconfidence():
    torch.manual_seed(0)
    odds = 1.5 * torch.randn(20_000)
    right = torch.rand(len(odds)) < odds.sigmoid()
    scale = platt_scaling(list(zip((2 * odds + 1).sigmoid().tolist(), right.tolist(), strict=True)))
    assert (scale.slope, scale.intercept) == pytest.approx((0.5, -0.5), abs=0.05)


def test_the_best_threshold_parts_the_right_from_the_wrong():
    tally = Tally({"X": Counts(3, 2, 4, 2)}, [(0.9, True), (0.7, True), (0.6, False), (0.2, False)])
    threshold, counts = best_point(tally)
    assert 0.6 < threshold <= 0.7 and counts == Counts(3, 2, 2, 2)


def test_the_shipped_recipe_trains_on_no_reported_document(shared):
    trained = {
        loaded.corpus.name: {document.id: layers for document, layers in loaded.train}
        for loaded in load_corpora(load_recipe(find_recipe("en")), shared)
    }
    corpora = shared / "corpora"
    devel = {path.stem.removeprefix("PMID-") for path in corpora.glob("ge11/devel/*.txt")}
    assert devel and not any(devel & documents.keys() for documents in trained.values())
    assert len(trained["DrugProt"]) == 2538
    pmids = dict(
        map(str.split, (corpora / "genia-term/MUID-PMID-map.txt").read_text().splitlines())
    )
    test = {
        pmids[name[8:]] for name in (corpora / "genia-term/splits/test.txt").read_text().split()
    }
    in_both = test & trained["GE 2009"].keys()
    assert {trained["GE 2009"][name] for name in in_both} == {frozenset(["events"])}
