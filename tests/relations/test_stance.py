"""Cue words on the shipped parser's trees. The two mentions are in brackets."""

import re

import pytest

from bioextract.card import find_model
from bioextract.document import Document
from bioextract.entities.mentions import Node
from bioextract.model import load_model
from bioextract.pipeline import Pipeline
from bioextract.plan import Request, make_plan
from bioextract.relations.claims import claims
from bioextract.relations.classifier import Link
from bioextract.relations.stance import Sentence, Stance
from bioextract.text.segments import segment

FACTS = """
[Aspirin] inhibits [COX-1].
[Aspirin] inhibited [COX-1] but not COX-2.
[Aspirin], but not caffeine, inhibited [COX-1].
[Aspirin] not only inhibits [COX-1] but also reduces fever.
[Aspirin] inhibited not only COX-2 but also [COX-1].
[Aspirin] inhibited [COX-1] without affecting COX-2.
[Aspirin] did not bind COX-2 but inhibited [COX-1].
The [COX-1] inhibitor [aspirin] did not affect cell growth.
[Aspirin], an inhibitor of [COX-1], may prevent cancer.
We tested whether [aspirin], a [COX-1] inhibitor, prevents cancer.
We examined [COX-1] inhibitors such as [aspirin].
The inhibition of [COX-1] by [aspirin] was not reversed by washing.
We determined that [aspirin] inhibits [COX-1].
Although caffeine had no effect, [aspirin] inhibited [COX-1].
[Aspirin] inhibits [COX-1], suggesting that it may prevent cancer.
[NO] is produced by [eNOS].
[COX-2] appeared after treatment with [aspirin].
PURPOSE: [Aspirin] is an inhibitor of [COX-1].
"""
DENIALS = """
Our results rule out that [aspirin] inhibits [COX-1].
It is not true that [aspirin] inhibits [COX-1].
[Aspirin] did not inhibit [COX-1].
[Aspirin] had no effect on [COX-1].
[Aspirin] had little effect on the activity of [COX-1].
[Aspirin] failed to inhibit [COX-1].
[Aspirin] was unable to activate [COX-1].
[Aspirin] could not inhibit [COX-1].
[Aspirin] is not a substrate of [CYP3A4].
[Aspirin] inhibited COX-1 but not [COX-2].
Aspirin, but not [caffeine], inhibited [COX-1].
Neither [aspirin] nor caffeine inhibited [COX-1].
Neither aspirin nor [caffeine] inhibited [COX-1].
[Aspirin] inhibited COX-1 without affecting [COX-2].
[Aspirin] did not bind COX-2 or inhibit [COX-1].
[COX-1] expression was unaffected by [aspirin].
[COX-1] is insensitive to [aspirin].
No inhibition of [COX-1] by [aspirin] was seen.
The inhibition of [COX-1] by [aspirin] was not observed.
We found no evidence that [aspirin] inhibits [COX-1].
"""
HEDGES = """
We cannot exclude that [aspirin] inhibits [COX-1].
[Aspirin] may inhibit [COX-1].
[Aspirin] might bind COX-2 and inhibit [COX-1].
[Aspirin] probably inhibits [COX-1].
[Aspirin] is a potential inhibitor of [COX-1].
[Aspirin] appears to inhibit [COX-1].
We tested whether [aspirin] inhibits [COX-1].
We tested whether or not [aspirin] inhibits [COX-1].
We investigated the effect of [aspirin] on [COX-1].
We examined the ability of [aspirin] to inhibit [COX-1].
The aim was to determine if [aspirin] inhibits [COX-1].
We hypothesized that [aspirin] inhibits [COX-1].
These data suggest that [aspirin] inhibits [COX-1].
[Aspirin] was evaluated as an inhibitor of [COX-1].
Whether [aspirin] inhibits [COX-1] is not known.
Does [aspirin] inhibit [COX-1]?
"""
CASES = [
    (line, stance)
    for lines, stance in (
        (FACTS, (False, False)),
        (DENIALS, (True, False)),
        (HEDGES, (False, True)),
    )
    for line in lines.strip().splitlines()
]


@pytest.fixture(scope="module")
def parse():
    model = load_model(find_model("en"))
    return Pipeline(model, make_plan(model.card, Request(frozenset(["syntax"]))))


@pytest.mark.parametrize(("marked", "expected"), CASES)
def test_a_cue_counts_where_it_has_the_pair_in_its_scope(parse, marked, expected):
    document = Document("1", re.sub(r"[\[\]]", "", marked))
    edges = [match.start() - n for n, match in enumerate(re.finditer(r"[\[\]]", marked))]
    (part,) = segment(document).segments
    one, other = (Node(*part.cover(span), "") for span in (edges[:2], edges[2:]))
    sentence = Sentence(part, parse([document])[0].syntax.tree)
    assert sentence.stance(one, other) == sentence.stance(other, one) == expected


def test_the_network_alone_may_find_a_denial_if_it_is_sure():
    (part,) = segment(Document("1", "A and B")).segments
    pair = Node(0, 1, "Chemical"), Node(2, 3, "Gene"), "X"
    links = [Link(*pair, stated=0.3, denied=0.6), Link(*pair, stated=0.125, denied=0.75)]
    found = [claim[3:] for claim in claims(links, [], part, [])]
    assert found == [(Stance(False, False), 0.3), (Stance(True, False), 0.875)]
