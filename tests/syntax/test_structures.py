from itertools import product

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from bioextract.document import ROOT
from bioextract.syntax.biaffine import BiaffineParser
from bioextract.syntax.eisner import eisner
from bioextract.syntax.forest import FAR, Forest, edgewise, hops
from bioextract.syntax.grn import GRN

seeds = st.integers(0, 10_000)
batches = st.lists(st.integers(1, 5), min_size=1, max_size=3)


def projective_trees(size):
    def descends(heads, word, ancestor):
        for _ in range(size + 1):
            if word in (ancestor, ROOT):
                break
            word = heads[word]
        return word == ancestor

    for heads in product(range(ROOT, size), repeat=size):
        if heads.count(ROOT) == 1 and all(
            descends(heads, word, ROOT)
            and all(descends(heads, k, head) for k in range(min(head, word) + 1, max(head, word)))
            for word, head in enumerate(heads)
        ):
            yield heads


TREES = {size: list(projective_trees(size)) for size in range(1, 6)}


def test_the_enumerator_finds_the_known_numbers_of_trees():
    assert [len(trees) for trees in TREES.values()] == [1, 2, 7, 30, 143]


@given(batches, seeds)
def test_eisner_finds_the_best_of_all_projective_trees(lengths, seed):
    size = max(lengths)
    scores = np.random.default_rng(seed).normal(size=(len(lengths), size, size + 1)).astype("f4")
    for row, heads in zip(scores, eisner(scores, lengths), strict=True):
        totals = {t: sum(row[w, h + 1] for w, h in enumerate(t)) for t in TREES[len(heads)]}
        assert totals[tuple(heads)] == pytest.approx(max(totals.values()), abs=1e-5)


@given(batches, seeds, st.sampled_from([0.05, 0.2]))
def test_edgewise_keeps_exactly_the_labelled_arcs_above_gamma(lengths, seed, gamma):
    torch.manual_seed(seed)
    parser = BiaffineParser(6, tags=2, labels=3)
    parse = parser(8 * torch.randn(len(lengths), max(lengths), 6), torch.tensor(lengths))
    expected = []
    for row, length in enumerate(lengths):
        for word, head in product(range(length), range(length + 1)):
            labels = parser.labels(parse, *torch.tensor([[row], [head], [word]]))[0]
            joint = (labels + parse.arcs[row, word, head]).exp().tolist()
            expected += [(row, head - 1, word, label) for label in range(3) if joint[label] > gamma]
    found = zip(*(column.tolist() for column in edgewise(parser, parse, gamma)[:4]), strict=True)
    assert list(found) == expected


def forest_of(arcs, probability=1.0):
    heads, dependents = torch.tensor(arcs, dtype=torch.long).view(-1, 2).unbind(1)
    zeros = torch.zeros_like(heads)
    return Forest(zeros, heads, dependents, zeros, torch.full(heads.shape, probability))


@given(st.lists(st.tuples(st.integers(ROOT, 11), st.integers(0, 11)), max_size=16))
def test_hops_are_shortest_paths(arcs):
    expected = [[0 if a == b else FAR for b in range(12)] for a in range(12)]
    for head, word in arcs:
        if head not in (ROOT, word):
            expected[head][word] = expected[word][head] = 1
    for k, a, b in product(range(12), repeat=3):
        expected[a][b] = min(expected[a][b], expected[a][k] + expected[k][b])
    assert hops(forest_of(arcs), 1, 12)[0].tolist() == expected


def test_the_grn_hears_two_arcs_away_and_weighs_arcs_by_probability():
    torch.manual_seed(0)
    grn, words = GRN(4, labels=1), torch.randn(1, 4, 4)
    chain = [(0, 1), (1, 2), (2, 3)]
    changed = words.clone()
    changed[0, 0] += 1
    moved = (grn(changed, forest_of(chain)) - grn(words, forest_of(chain))).abs().amax(-1)[0]
    assert moved[1] > 0 and moved[2] > 0 and moved[3] == 0
    torch.testing.assert_close(grn(words, forest_of(chain, 0.0)), grn(words, forest_of([])))
