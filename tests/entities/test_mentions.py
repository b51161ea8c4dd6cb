from itertools import combinations

import torch
from hypothesis import given
from hypothesis import strategies as st

from bioextract.entities.mentions import Mention, Node, select_mentions
from bioextract.entities.spans import SpanClassifier, span_means


def mention(first, stop, label, probability):
    return Mention(Node(first, stop, label), label, probability)


def cross(a, b):
    one, other = set(range(*a.node[:2])), set(range(*b.node[:2]))
    return bool(one & other) and not (one <= other or other <= one)


@given(st.lists(st.tuples(st.integers(0, 6), st.integers(1, 4), st.floats(0.05, 1)), max_size=8))
def test_mentions_nest_and_only_one_that_crosses_a_better_one_is_dropped(spans):
    found = [mention(first, first + size, "Gene", p) for first, size, p in spans]
    kept = select_mentions(found)
    assert not any(cross(a, b) for a, b in combinations(kept, 2))
    for dropped in set(found) - set(kept):
        assert any(cross(dropped, m) and m.probability >= dropped.probability for m in kept)


def test_a_span_keeps_several_types_and_a_flat_type_keeps_its_likelier_boundaries():
    found = [mention(0, 2, "Gene", 0.6), mention(0, 2, "Protein", 0.5), mention(1, 2, "Gene", 0.9)]
    assert select_mentions(found) == found
    assert select_mentions(found, flat={"Gene"}) == found[1:]


def test_span_means_are_means():
    states = torch.randn(2, 5, 3)
    found = span_means(states, *torch.tensor([[0, 1], [0, 2], [1, 5]]))
    torch.testing.assert_close(found, torch.stack([states[0, 0], states[1, 2:].mean(0)]))


def test_only_spans_between_likely_or_gold_boundaries_are_scored():
    classifier = SpanClassifier(4, {"s": ["Gene"]})
    torch.nn.init.constant_(classifier.boundaries["s"].bias, -50)
    forced = torch.tensor([[[True, False], [True, True], [False, True], [True, True]]])
    is_token = torch.tensor([[True, True, True, False]])
    scores = classifier(classifier.view(torch.randn(1, 4, 4)), is_token, "s", forced)
    assert scores.spans[:, 1:].tolist() == [[0, 1], [0, 2], [1, 1], [1, 2]]
