import math
from collections import defaultdict
from itertools import product

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from bioextract.architecture import FORESTS, ForestChoice
from bioextract.document import ROOT
from bioextract.syntax.biaffine import BiaffineParser
from bioextract.syntax.eisner import k_best_trees
from bioextract.syntax.forest import FAR, Forest, edgewise, grow, hops, k_best_eisner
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


def ranked_trees(scores, length):
    """Every labelled tree of one sentence as (score, arcs), best first."""
    table = scores.tolist()
    trees = [
        frozenset(zip(range(length), (head + 1 for head in heads), labels, strict=True))
        for heads in TREES[length]
        for labels in product(range(scores.shape[-1]), repeat=length)
    ]
    return sorted(
        ((sum(table[w][h][label] for w, h, label in t), t) for t in trees), key=best_first
    )


def best_first(scored):
    return -scored[0]


@given(batches, st.integers(1, 2), st.sampled_from([1, 2, 5, 10, 50]), seeds, st.integers(1, 9))
def test_k_best_eisner_gives_the_top_of_all_labelled_trees(lengths, labels, k, seed, spread):
    torch.manual_seed(seed)
    scores = torch.randn(len(lengths), max(lengths), max(lengths) + 1, labels, dtype=torch.double)
    scores *= spread  # so that the floor holds for some sentences, and not for others
    trees = k_best_trees(scores, torch.tensor(lengths), k)
    found = defaultdict(set)
    for row, rank, *arc in zip(*(column.tolist() for column in trees[1:]), strict=True):
        found[row, rank].add(tuple(arc))
    for row, length in enumerate(lengths):
        best = ranked_trees(scores[row], length)[:k]
        assert [found.pop((row, rank)) for rank in range(len(best))] == [tree for _, tree in best]
        totals = [score for score, _ in best] + [-math.inf] * (k - len(best))
        assert trees.scores[row].tolist() == pytest.approx(totals)
    assert not found


def test_tied_trees_are_all_different():
    trees = k_best_trees(torch.zeros(1, 4, 5, 1), torch.tensor([4]), 30)
    found = [[ROOT] * 4 for _ in range(30)]
    for _, rank, word, head, _ in zip(*(column.tolist() for column in trees[1:]), strict=True):
        found[rank][word] = head - 1
    assert sorted(map(tuple, found)) == sorted(TREES[4])


@settings(max_examples=30)
@given(batches, seeds, st.sampled_from([1, 3, 10]))
def test_a_k_best_forest_is_the_union_of_the_parsers_best_trees(lengths, seed, k):
    torch.manual_seed(seed)
    parser = BiaffineParser(6, tags=2, labels=2).double()
    torch.nn.init.normal_(parser.label_product.weight, std=0.05)
    words = 4 * torch.randn(len(lengths), max(lengths), 6, dtype=torch.double)
    parse = parser(words, torch.tensor(lengths))
    rows, dependents, heads = torch.ones_like(parse.arcs).nonzero().unbind(1)
    labels = parser.labels(parse, rows, heads, dependents).view(*parse.arcs.shape, 2)
    scores = (labels + parse.arcs[..., None]).detach()
    for row, forest in enumerate(k_best_eisner(parser, parse, k).by_row(len(lengths))):
        arcs = sorted({arc for _, t in ranked_trees(scores[row], lengths[row])[:k] for arc in t})
        columns = (forest.dependents, forest.heads + 1, forest.labels)
        assert list(zip(*(column.tolist() for column in columns), strict=True)) == arcs
        odds = [scores[row][arc].exp().item() for arc in arcs]
        assert forest.probabilities.tolist() == pytest.approx(odds)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")
@pytest.mark.parametrize("kind", FORESTS)
def test_a_gpu_grows_the_same_forests(kind):
    torch.manual_seed(0)
    parser = BiaffineParser(6, tags=2, labels=3).double()
    words, counts = 4 * torch.randn(3, 12, 6, dtype=torch.double), torch.tensor([12, 7, 1])
    on_cpu = grow(parser, parser(words, counts), ForestChoice(kind))
    on_gpu = grow(parser.cuda(), parser(words.cuda(), counts.cuda()), ForestChoice(kind))
    torch.testing.assert_close(tuple(on_gpu), tuple(on_cpu), check_device=False)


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
