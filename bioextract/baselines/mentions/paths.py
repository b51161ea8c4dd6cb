"""Second-best paths (Shibuya and Hovy 2020): nested mentions of one type from a flat CRF.

The best path of IOBES tags gives the outermost mentions. Within one of those, the best path is the
mention itself, so the second best gives the mentions directly inside it, and so on inwards. As in
the paper, a transition scores nothing if it is legal, and is impossible otherwise.
"""

from collections.abc import Iterable, Iterator, Sequence
from operator import itemgetter

import torch
from torch import Tensor

from bioextract.document import Span

OUTSIDE, SINGLE, BEGIN, INSIDE, END = TAGS = range(5)
Emissions = Sequence[Sequence[float]]  # [tokens][tags]
Level = tuple[Span, bool, list[Span]]  # a region; whether it is a mention; those directly in it

_IMPOSSIBLE = -1e9  # finite, for the gradient's sake
_Path = tuple[float, tuple[Span, ...]]


def best_path(emissions: Emissions, region: Span, second: bool) -> list[Span]:
    """The mentions on a region's best path. `second` bars the one that makes it all one mention."""
    first, stop = region
    closed: _Path = (0.0, ())  # the best path so far that is in no mention
    opened: _Path = (_IMPOSSIBLE, ((first, first),))  # in one that began after the first token
    whole = _IMPOSSIBLE  # in one that began at the first token
    for token in range(first, stop):
        score, (total, found) = emissions[token], closed
        ends = [(total + score[OUTSIDE], found)]
        ends += [(opened[0] + score[END], (*opened[1][:-1], (opened[1][-1][0], token + 1)))]
        if not (second and token == first == stop - 1):
            ends += [(total + score[SINGLE], (*found, (token, token + 1)))]
        if not (second and token == stop - 1):
            ends += [(whole + score[END], ((first, token + 1),))]
        closed = max(ends, key=itemgetter(0))
        if token == first:
            whole = score[BEGIN]
        else:
            whole += score[INSIDE]
            begun = (total + score[BEGIN], (*found, (token, token)))
            opened = max(begun, (opened[0] + score[INSIDE], opened[1]), key=itemgetter(0))
    return list(closed[1])


def decode(emissions: Emissions) -> Iterator[Level]:
    """Each region that is searched, from the outside in, with the mentions that it gives."""
    pending = [((0, len(emissions)), False)]
    while pending:
        region, second = pending.pop()
        found = best_path(emissions, region, second)
        yield region, second, found
        pending += [(span, True) for span in found if span[1] - span[0] > 1]


def gold_levels(mentions: Iterable[Span], tokens: int) -> list[Level]:
    """What `decode` should give. Of two mentions that cross, the later is left out."""
    levels: list[Level] = [((0, tokens), False, [])]
    around = levels[:]
    for first, stop in sorted(set(mentions), key=lambda span: (span[0], -span[1])):
        while around[-1][0][1] <= first:
            around.pop()
        if stop <= around[-1][0][1]:
            around[-1][2].append((first, stop))
            if stop - first > 1:
                levels.append(((first, stop), True, []))
                around.append(levels[-1])
    return levels


def tags_of(region: Span, mentions: Iterable[Span]) -> list[int]:
    tags = [OUTSIDE] * (region[1] - region[0])
    for first, stop in mentions:
        inner = [INSIDE] * (stop - first - 2)
        own = [SINGLE] if stop - first == 1 else [BEGIN, *inner, END]
        tags[first - region[0] : stop - region[0]] = own
    return tags


def log_partition(emissions: Tensor, lengths: Tensor, second: Tensor) -> Tensor:
    """`best_path`'s recursion as a sum, for [regions, tokens, tags] at once.

    The barred path is kept apart from the others, since subtracting it would lose every digit.
    """
    closed = emissions.new_zeros(len(emissions))
    opened = whole = nothing = torch.full_like(closed, _IMPOSSIBLE)
    for token, score in enumerate(emissions.permute(1, 2, 0).unbind()):
        outside, single, begin, inside, end = score.unbind()
        is_barred = second & (lengths == token + 1)
        if token == 0:
            ended = outside.logaddexp(single.where(~is_barred, nothing))
            whole = begin
        else:
            inside_one = opened.logaddexp(whole.where(~is_barred, nothing))
            ended = (closed + outside.logaddexp(single)).logaddexp(inside_one + end)
            opened, whole = (closed + begin).logaddexp(opened + inside), whole + inside
        closed = ended.where(token < lengths, closed)
    return closed
