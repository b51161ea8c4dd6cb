"""From a scored pair to a claim: stated, denied or hedged, and how likely."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bioextract.document import Arc
from bioextract.entities.mentions import CANDIDATE, Node
from bioextract.relations.classifier import Link
from bioextract.relations.stance import Sentence, Stance
from bioextract.text.segments import Segment

SURE = 0.7  # below this, the network's denials that no cue backs are mostly wrong


class Claim(NamedTuple):
    head: Node
    tail: Node
    label: str
    stance: Stance
    probability: float  # given that both mentions are right


def claims(
    links: Sequence[Link], affirmed: Sequence[Link], segment: Segment, tree: Sequence[Arc]
) -> Iterator[Claim]:
    """The network and the cues may each find a denial. Without a tree there are no cues.

    The network takes "did not increase" for a decrease. So what is denied comes from `affirmed`,
    its links for the same sentence with the negations turned round.
    """
    sentence = Sentence(segment, tree) if links and tree else None
    turned_round = {link[:2]: link for link in affirmed}
    for head, tail, label, stated, denied in links:
        stance = sentence.stance(head, tail) if sentence else Stance(False, False)
        if not (stance.negated or (denied >= SURE and not stance.speculated)):
            yield Claim(head, tail, label, stance, stated)
            continue
        probability = stated + denied
        if (other := turned_round.get((head, tail))) and other.stated >= CANDIDATE:
            label, probability = other.label, max(probability, other.stated)
        yield Claim(head, tail, label, stance._replace(negated=True), probability)
