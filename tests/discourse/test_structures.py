"""The discourse layer's tensor algorithms, against brute force."""

from itertools import combinations_with_replacement

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from bioextract.discourse.inputs import words_of
from bioextract.discourse.lexicon import Lexicon
from bioextract.discourse.senses import likeliest, sense_class
from bioextract.discourse.sentence import CLIMB, DEPTH, tree_places
from bioextract.discourse.spans import PARTS, best_ranges, range_scores
from bioextract.document import ROOT
from bioextract.encoders.pieces import Batch
from bioextract.encoders.states import States
from bioextract.syntax.forest import Forest


@given(st.lists(st.booleans(), min_size=1, max_size=7).filter(any), st.integers(0, 1000))
def test_a_range_scores_its_edges_and_its_words_and_the_best_is_found(edges, seed):
    size = len(edges)
    scores = torch.randn(1, size, PARTS, generator=torch.Generator().manual_seed(seed))
    first, last, inside = scores[0].T.tolist()
    expected = {
        (a, b): first[a] + last[b] + sum(inside[a : b + 1])
        for a, b in combinations_with_replacement(range(size), 2)
        if edges[a] and edges[b]
    }
    table = range_scores(scores, torch.tensor([edges]))[0].tolist()
    possible = {divmod(index, size): score for index, score in enumerate(table) if score > -100}
    assert possible == pytest.approx(expected, abs=1e-4)
    best = tuple(best_ranges(scores, torch.tensor([edges]))[0].tolist())
    assert best == max(expected, key=expected.get)


@given(st.data(), st.integers(1, 16))
def test_each_word_is_placed_where_its_path_meets_the_anchors(data, size):
    order = data.draw(st.permutations(range(size)))
    heads = list(range(size))
    for rank, word in enumerate(order):  # deep trees, and now and then a second root
        heads[word] = order[data.draw(st.integers(max(0, rank - 2), rank))]
    arcs = data.draw(st.lists(st.integers(0, 5), min_size=size, max_size=size))
    anchor = data.draw(st.integers(0, size - 1))

    def path(word, length):
        return [word, *path(heads[word], length - 1)] if length else []

    def place(word):
        own, theirs = path(word, DEPTH), path(anchor, CLIMB)
        for level, meeting in enumerate(theirs):
            if meeting in own:
                depth = own.index(meeting)
                their_arc = arcs[theirs[level - 1]] + 1 if level else 0
                return [level, their_arc, arcs[own[depth - 1]] + 1 if depth else 0, depth]
        return [CLIMB, 0, 0, DEPTH]

    found = tree_places(torch.tensor([heads]), torch.tensor([arcs]), torch.tensor([anchor]))
    assert torch.cat(found).T.tolist() == [place(word) for word in range(size)]


def test_a_word_takes_its_likeliest_arc_and_without_one_is_its_own_head():
    arcs = [(0, 1, 0, 4, 0.3), (0, 2, 0, 5, 0.6), (0, ROOT, 2, 6, 0.9), (1, 0, 1, 7, 0.5)]
    forest = Forest(*map(torch.tensor, zip(*arcs, strict=True)))
    zeros, counts = torch.zeros(2, 3, 2, dtype=torch.long), torch.tensor([3, 2])
    batch = Batch(zeros[..., 0], *[zeros] * 5, *[counts] * 3)
    words = words_of(batch, States(zeros, zeros.float()), None, forest, firsts=[1, 0])
    assert words.heads.tolist() == [[2, 1, 2], [0, 0, 2]]
    assert words.arcs.tolist() == [[6, 0, 7], [0, 8, 0]]
    assert words.is_free.tolist() == [[False, True, True], [True, True, False]]


def test_the_lexicon_matches_the_longest_phrase_and_backs_off_to_a_known_end():
    lexicon = Lexicon({"after": {"Temporal": 3}, "due to": {"Cause": 1}, "to": {"Purpose": 2}})
    matches = lexicon.matches("to die due to this".split())
    assert [match[:2] for match in matches] == [(0, 0), (2, 3)]
    assert lexicon.senses("two days after".split()) == {"Temporal": 3}
    assert lexicon.senses(["hence"]) == {}


def test_a_sense_is_chosen_by_its_type_first():
    sense, probability = likeliest({"Contrast": 0.4, "Cause.Reason": 0.25, "Cause.Result": 0.35})
    assert (sense, probability) == ("Cause.Result", pytest.approx(0.6))
    senses = ["Cause.Claim", "Concession.Expectation", "Temporal.Precedence", "Background"]
    assert list(map(sense_class, senses)) == ["Contingency", "Comparison", "Temporal", "Expansion"]
