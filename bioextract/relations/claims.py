"""From a scored pair to a claim: stated, denied or hedged, and how likely."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bioextract.document import Arc
from bioextract.entities.mentions import Node
from bioextract.relations.classifier import Link
from bioextract.relations.stance import Sentence, Stance
from bioextract.text.segments import Segment


class Claim(NamedTuple):
    head: Node
    tail: Node
    label: str
    stance: Stance
    probability: float  # given that both mentions are right


def claims(links: Sequence[Link], segment: Segment, tree: Sequence[Arc]) -> Iterator[Claim]:
    """The network and the cues may each find a denial. Without a tree there are no cues."""
    sentence = Sentence(segment, tree) if links and tree else None
    for head, tail, label, stated, denied in links:
        stance = sentence.stance(head, tail) if sentence else Stance(False, False)
        if stance.negated or denied > stated:
            yield Claim(head, tail, label, stance._replace(negated=True), stated + denied)
        else:
            yield Claim(head, tail, label, stance, stated)
