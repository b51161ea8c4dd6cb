"""Inner and outer mentions, scored apart.

A mention is inner if another of its own side covers all its characters and more, and outer if not.
Each side is classed by its own nesting, and a match may be of either class, so the two add up.
"""

from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from heapq import heappop, heappush

from bioextract.document import Document, Span
from bioextract.scoring.counts import Counts, Tally

LEVELS = ("inner", "outer")

Parts = tuple[Span, ...]
Mention = tuple[str, Parts]  # its type, and its offsets


def score_levels(predicted: Document, gold: Document) -> dict[str, Tally]:
    """The counts of `score_entities`, divided between the levels."""
    ours, theirs = _levels(predicted), _levels(gold)
    matched = ours.keys() & theirs.keys()
    in_gold, matched_gold, in_predicted, matched_predicted = (
        Counter((side[mention], mention[0]) for mention in mentions)
        for side in (theirs, ours)
        for mentions in (side, matched)
    )
    tallies = {level: Tally() for level in LEVELS}
    for key in in_gold | in_predicted:
        level, label = key
        tallies[level].types[label] = Counts(
            in_gold[key], matched_gold[key], in_predicted[key], matched_predicted[key]
        )
    return tallies


def _levels(document: Document) -> dict[Mention, str]:
    """A site is no mention, so it is neither counted nor makes another inner."""
    covers = {(e.type, e.parts): _cover(e.parts) for e in document.entities or () if e.given}
    distinct = set(covers.values())
    inner = {*_inside_continuous(distinct), *_inside_discontinuous(distinct)}
    return {mention: "inner" if cover in inner else "outer" for mention, cover in covers.items()}


def _cover(parts: Iterable[Span]) -> Parts:
    """The parts in order, and joined where they touch: equal for equal sets of characters."""
    joined: list[Span] = []
    for start, end in sorted(parts):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(joined[-1][1], end)
        else:
            joined.append((start, end))
    return tuple(joined)


def _inside_continuous(covers: Collection[Parts]) -> Iterator[Parts]:
    """In this order, a cover comes after every continuous one that contains it."""
    reach = -1
    for cover in sorted(covers, key=lambda cover: (cover[0][0], -cover[-1][1], len(cover))):
        end = cover[-1][1]
        if end <= reach:
            yield cover
        elif len(cover) == 1:
            reach = end


def _inside_discontinuous(covers: Collection[Parts]) -> Iterator[Parts]:
    """A cover is tried only against the discontinuous ones that hold its first character."""
    waiting = sorted(((part, c) for c in covers if len(c) > 1 for part in c), reverse=True)
    holders: list[tuple[int, Parts]] = []  # a heap, by the end of the part that has begun
    for cover in sorted(covers):
        start = cover[0][0]
        while waiting and waiting[-1][0][0] <= start:
            (_, end), holder = waiting.pop()
            heappush(holders, (end, holder))
        while holders and holders[0][0] <= start:
            heappop(holders)
        if any(holder != cover and _contains(holder, cover) for _, holder in holders):
            yield cover


def _contains(holder: Parts, cover: Parts) -> bool:
    """`cover` must not start before `holder`."""
    return all(
        end <= holder[bisect_right(holder, start, key=lambda part: part[0]) - 1][1]
        for start, end in cover
    )
