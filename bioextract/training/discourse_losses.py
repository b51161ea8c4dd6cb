"""The losses of the discourse networks, summed over a batch."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from bioextract.discourse.linker import BACK, Links
from bioextract.discourse.outline import Range
from bioextract.discourse.sentence import ConnectiveReader, Reading
from bioextract.discourse.spans import IMPOSSIBLE, range_scores
from bioextract.discourse.targets import UnitTargets
from bioextract.document import DISCOURSE_KINDS
from bioextract.training.criteria import IGNORED, binary

LOOKALIKE = 0.03  # a word with this probability of being an anchor is read as one
REACH_WEIGHT = 0.3


def sentence_loss(reading: Reading, targets: Sequence[UnitTargets]) -> Tensor:
    words = reading.words
    anchors = torch.zeros_like(reading.anchors)
    for row, target in enumerate(targets):
        anchors[row, [gold.anchor for gold in target.connectives]] = 1
    loss = binary(reading.anchors, anchors)
    loss += binary(reading.has_altlex, anchors.new_tensor([bool(t.altlex) for t in targets]))
    for scores, ranges in (
        (reading.as_arg1, [target.as_arg1 for target in targets]),
        (reading.altlex, [[target.altlex] if target.altlex else [] for target in targets]),
    ):
        rows = [row for row, own in enumerate(ranges) for _ in own]
        gold = [span for own in ranges for span in own]
        loss += _range_loss(scores[rows], words.is_free[rows], gold)
    return loss


def connective_loss(
    reader: ConnectiveReader,
    reading: Reading,
    targets: Sequence[UnitTargets],
    sections: list[int],
    senses: list[str],
) -> Tensor:
    """The reader also learns to turn down the other words that look like anchors."""
    golds = [(row, gold) for row, target in enumerate(targets) for gold in target.connectives]
    places = [(row, gold.anchor) for row, gold in golds]
    likely = map(tuple, (reading.anchors.sigmoid() > LOOKALIKE).nonzero().tolist())
    places += sorted(set(likely) - set(places))[: 2 * len(targets)]
    if not places:
        return reading.anchors.new_zeros(())
    rows, anchors = reading.words.pieces.new_tensor(places).unbind(1)
    verdicts = reader(reading, rows, anchors, rows.new_tensor(sections)[rows])
    count = len(golds)
    loss = binary(verdicts.is_connective, torch.arange(len(rows), device=rows.device) < count)
    is_free = reading.words.is_free[rows[:count]]
    members = torch.zeros_like(is_free)
    for index, (_, gold) in enumerate(golds):
        members[index, gold.members] = True
    loss += binary(verdicts.members[:count][is_free], members[is_free])
    own = [gold for _, gold in golds]
    loss += binary(verdicts.is_earlier[:count], rows.new_tensor([g.is_earlier for g in own]))
    for scores, ranges in (
        (verdicts.arg1, [g.arg1 for g in own]),
        (verdicts.arg2, [g.arg2 for g in own]),
    ):
        known = [index for index, span in enumerate(ranges) if span]
        loss += _range_loss(scores[known], is_free[known], list(filter(None, ranges)))
    loss += _choice(verdicts.senses[:count], [_index(senses, g.sense) for g in own])
    seconds = [1 + senses.index(g.sense2) if g.sense2 else 0 for g in own]
    return loss + _choice(verdicts.second_senses[:count], seconds)


def link_loss(links: Links, targets: Sequence[UnitTargets], senses: list[str]) -> Tensor:
    golds = [(row, link) for row, target in enumerate(targets) for link in target.links]
    rows, kinds = [row for row, _ in golds], [DISCOURSE_KINDS.index(g.kind) for _, g in golds]
    own = [gold for _, gold in golds]
    loss = _choice(links.kinds[rows], kinds)
    loss += _choice(links.senses[rows, kinds], [_index(senses, gold.sense) for gold in own])
    arg1 = [(min(g.nearest, BACK) - 1) * BACK + min(g.furthest, BACK) - 1 for g in own]
    return loss + REACH_WEIGHT * _choice(links.arg1[rows, kinds], arg1)


def _index(senses: list[str], sense: str | None) -> int:
    return IGNORED if sense is None else senses.index(sense)


def _choice(logits: Tensor, targets: list[int]) -> Tensor:
    """A target that the network rules out, such as a span in another paragraph, teaches nothing."""
    wanted = logits.new_tensor(targets, dtype=torch.long)
    losses = functional.cross_entropy(logits, wanted, reduction="none", ignore_index=IGNORED)
    return losses[losses < -IMPOSSIBLE / 10].sum()


def _range_loss(scores: Tensor, is_free: Tensor, ranges: Sequence[Range]) -> Tensor:
    size = scores.shape[1]
    return _choice(range_scores(scores, is_free), [first * size + last for first, last in ranges])
