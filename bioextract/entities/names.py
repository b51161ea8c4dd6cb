"""One type for each name in a document, as a word keeps one sense in a text (Gale et al. 1992)."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from bioextract.entities.mentions import Mention


def types_by_name(
    named: Iterable[tuple[str, Mention]], sure: Mapping[str, float]
) -> dict[str, str]:
    """A name's sure mentions vote with their probabilities."""
    votes: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for name, mention in named:
        if mention.probability >= sure[mention.label]:
            votes[name][mention.label] += mention.probability
    for own in votes.values():
        if "CellType" in own:  # AnatEM calls any cell anatomy
            own["CellType"] += own.pop("Anatomy", 0.0)
    return {name: max(own, key=own.__getitem__) for name, own in votes.items()}
