import math
from itertools import product

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from bioextract.baselines.mentions import paths
from bioextract.baselines.mentions.second_best import SecondBestPaths, marginals
from bioextract.entities.mentions import Node

LETTERS = "OSBIE"


def legal_paths(size):
    """Every tag sequence that spells mentions, with those mentions."""
    for tags in product(paths.TAGS, repeat=size):
        word = "".join(LETTERS[tag] for tag in tags)
        inside = [before in "BI" for before in "O" + word]
        if not inside[-1] and all(a == (b in "IE") for a, b in zip(inside, word, strict=False)):
            starts = [i for i, letter in enumerate(word) if letter in "SB"]
            stops = [i + 1 for i, letter in enumerate(word) if letter in "SE"]
            yield tags, list(zip(starts, stops, strict=True))


LEGAL = {size: list(legal_paths(size)) for size in range(1, 7)}


def ranked(emissions, region):
    """Every path of a region, best first: its score and its mentions."""
    first, stop = region
    scored = [
        (
            sum(emissions[first + i][tag] for i, tag in enumerate(tags)),
            [(first + a, first + b) for a, b in spans],
        )
        for tags, spans in LEGAL[stop - first]
    ]
    return sorted(scored, reverse=True)


def allowed(emissions, region, second):
    return [path for path in ranked(emissions, region) if not (second and path[1] == [region])]


@st.composite
def chains(draw):
    generator = torch.Generator().manual_seed(draw(st.integers(0, 10**6)))
    size = draw(st.integers(1, 6))
    emissions = torch.randn(size, 5, generator=generator, dtype=torch.double) * 2
    first = draw(st.integers(0, size - 1))
    return emissions, (first, draw(st.integers(first + 1, size))), draw(st.booleans())


@given(chains())
def test_decoding_takes_the_best_path_and_then_the_second_best_inside_each_mention(chain):
    emissions = chain[0].tolist()

    def by_enumeration(region, rank):
        found = ranked(emissions, region)[rank][1]
        return found + [
            m for span in found if span[1] - span[0] > 1 for m in by_enumeration(span, 1)
        ]

    decoded = [span for *_, found in paths.decode(emissions) for span in found]
    assert sorted(decoded) == sorted(by_enumeration((0, len(emissions)), 0))


@given(chains())
def test_the_best_path_of_any_region_is_the_best_that_is_allowed(chain):
    emissions, region, second = chain[0].tolist(), *chain[1:]
    assert paths.best_path(emissions, region, second) == allowed(emissions, region, second)[0][1]


@given(chains())
def test_the_partition_and_the_marginals_sum_over_the_allowed_paths(chain):
    emissions, region, second = chain
    everything = allowed(emissions.tolist(), region, second)
    total = sum(math.exp(score) for score, _ in everything)
    length = torch.tensor([region[1] - region[0]])
    found = paths.log_partition(emissions[None, region[0] :], length, torch.tensor([second]))
    assert found.item() == pytest.approx(math.log(total))

    spans = sorted({span for _, spans in everything for span in spans})
    shares = [sum(math.exp(s) for s, own in everything if span in own) / total for span in spans]
    asked = [((0, region, second), span) for span in spans]
    assert marginals(emissions[None], asked) == pytest.approx(shares)


def test_gold_levels_nest_to_any_depth_and_leave_out_a_crossing_mention():
    mentions = [(0, 5), (0, 3), (1, 3), (2, 3), (4, 5), (4, 6)]
    assert paths.gold_levels(mentions, 6) == [
        ((0, 6), False, [(0, 5)]),
        ((0, 5), True, [(0, 3), (4, 5)]),
        ((0, 3), True, [(1, 3)]),
        ((1, 3), True, [(2, 3)]),
    ]


def test_the_loss_teaches_the_decoder_nested_mentions_of_one_type():
    torch.manual_seed(0)
    head, tokens = SecondBestPaths(8, ["A", "B"]), torch.randn(1, 5, 8)
    spans = {"A": [(0, 4), (1, 4), (1, 2)], "B": [(1, 4)]}
    gold = [[(Node(*span, label), label) for label in spans for span in spans[label]]]
    optimizer = torch.optim.Adam(head.parameters(), 0.02)
    for _ in range(40):
        optimizer.zero_grad()
        head.loss(tokens, torch.tensor([5]), gold).backward()
        optimizer.step()
    decoded = [[s for *_, found in paths.decode(e) for s in found] for e in head(tokens).tolist()]
    assert decoded == list(spans.values())
