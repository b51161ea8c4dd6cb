"""The networks that read one sentence: which words are connectives, and what each connects.

A connective is found by its anchor, the last word of its first part: "to" of "in order to". The
sentence is then read again for that anchor alone, with each word's place relative to it in the
text and in the tree. That gives the rest of the connective, its arguments and its senses.
"""

from itertools import accumulate
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from bioextract.discourse.inputs import Words
from bioextract.discourse.spans import IMPOSSIBLE, PARTS
from bioextract.encoders.bilstm import read_both_ways
from bioextract.encoders.dropout import Dropout
from bioextract.encoders.states import gather, select, zero_table

NARROW = 128
MEMORY = 64
HIDDEN = 128
BUCKETS = 4096  # of piece ids, so that the table does not grow with the vocabulary
REACH = 12  # distances up to this many words are told apart
CLIMB = 6  # ancestors of an anchor that are told apart
DEPTH = 10  # ancestors of any other word that are searched
DROPOUT = 0.3
POOLS = 3
GAIN = 3  # on the embeddings of an anchor, so that they keep pace with the states' weights


class Reading(NamedTuple):
    words: Words
    hidden: Tensor  # [batch, words, NARROW + 2 * MEMORY]
    anchors: Tensor  # [batch, words]: logits
    as_arg1: Tensor  # [batch, words, PARTS]: for the Arg1 of a later sentence's relation
    altlex: Tensor  # the same, for an AltLex's expression
    has_altlex: Tensor  # [batch]: logits


class Verdicts(NamedTuple):
    """Logits, for each anchor."""

    is_connective: Tensor  # [anchors]
    members: Tensor  # [anchors, words]: whether a word belongs to the connective
    arg1: Tensor  # [anchors, words, PARTS]
    arg2: Tensor
    is_earlier: Tensor  # [anchors]: whether Arg1 lies in an earlier sentence
    senses: Tensor  # [anchors, senses]
    second_senses: Tensor  # [anchors, 1 + senses]: first comes none


class _Features(nn.Module):
    """The sum of one embedding for each of several features."""

    def __init__(self, sizes: list[int]) -> None:
        super().__init__()
        self.starts = [0, *accumulate(sizes[:-1])]
        self.table = nn.EmbeddingBag(sum(sizes), NARROW, mode="sum")
        nn.init.normal_(self.table.weight, std=0.1)

    def forward(self, features: list[Tensor]) -> Tensor:
        ids = torch.stack(features, -1) + features[0].new_tensor(self.starts)
        summed: Tensor = self.table(ids.flatten(0, -2))
        return summed.view(*ids.shape[:-1], NARROW)


class SentenceReader(nn.Module):
    def __init__(self, width: int, tags: int, arcs: int) -> None:
        super().__init__()
        self.project = nn.Linear(width, NARROW)
        self.of_head = nn.Linear(NARROW, NARROW)
        self.features = _Features([BUCKETS, *[tags + 1, arcs + 1] * 2, 2 * REACH + 1, 2])
        self.rightward = nn.LSTM(NARROW, MEMORY, batch_first=True)
        self.leftward = nn.LSTM(NARROW, MEMORY, batch_first=True)
        self.hidden = nn.Linear(NARROW + 2 * MEMORY, HIDDEN)
        self.output = nn.Linear(HIDDEN, 2 + 2 * PARTS)
        self.dropout = Dropout(DROPOUT)

    def forward(self, words: Words) -> Reading:
        heads = words.heads
        offsets = (heads - torch.arange(heads.shape[1], device=heads.device)).clamp(-REACH, REACH)
        own = [words.tags, words.arcs]
        features = [words.pieces % BUCKETS, *own, *(f.gather(1, heads) for f in own)]
        inputs = self.project(self.dropout(words.states))
        inputs = inputs + self.features([*features, offsets + REACH, words.is_free.long()])
        inputs = self.dropout(inputs + gather(self.of_head(functional.gelu(inputs)), heads))
        read = read_both_ways(self.rightward, self.leftward, inputs, words.is_word.sum(1))
        hidden = torch.cat([inputs, self.dropout(read)], -1)
        scores = self.output(functional.gelu(self.hidden(hidden)))
        anchors, altlex = (
            scores[..., :2].masked_fill(~words.is_free[..., None], IMPOSSIBLE).unbind(-1)
        )
        as_arg1, expression = scores[..., 2:].split(PARTS, -1)
        return Reading(words, hidden, anchors, as_arg1, expression, altlex.amax(1))


class ConnectiveReader(nn.Module):
    def __init__(self, arcs: int, senses: int, sections: int) -> None:
        super().__init__()
        width = NARROW + 2 * MEMORY
        self.of_word, self.of_anchor = nn.Linear(width, NARROW), nn.Linear(width, NARROW)
        self.features = _Features([2 * REACH + 1, 2 * (CLIMB + 1), arcs + 2, arcs + 2, DEPTH + 1])
        self.rightward = nn.LSTM(NARROW, MEMORY, batch_first=True)
        self.leftward = nn.LSTM(NARROW, MEMORY, batch_first=True)
        self.word_hidden = nn.Linear(NARROW + 2 * MEMORY, HIDDEN)
        self.word_output = nn.Linear(HIDDEN, 1 + 2 * PARTS + POOLS)
        self.hidden = nn.Linear(width + 2 * MEMORY + POOLS * (NARROW + 2 * MEMORY), HIDDEN)
        self.sections = zero_table(sections + 1, HIDDEN)
        self.output = nn.Linear(HIDDEN, 3 + 2 * senses)
        self.dropout = Dropout(DROPOUT)

    def forward(
        self, reading: Reading, rows: Tensor, anchors: Tensor, sections: Tensor
    ) -> Verdicts:
        words, anchor = reading.words, select(reading.hidden, rows, anchors)
        is_word = words.is_word[rows]
        offsets = torch.arange(is_word.shape[1], device=rows.device) - anchors[:, None]
        level, *branches = tree_places(words.heads[rows], words.arcs[rows], anchors)
        features = [offsets.clamp(-REACH, REACH) + REACH, 2 * level + (offsets > 0), *branches]
        inputs = self.of_word(reading.hidden[rows]) + self.of_anchor(anchor)[:, None]
        inputs = inputs + GAIN * self.features(features)
        read = read_both_ways(self.rightward, self.leftward, inputs, is_word.sum(1))
        both = torch.cat([inputs, self.dropout(read)], -1)
        members, arg1, arg2, attention = self.word_output(
            functional.gelu(self.word_hidden(both))
        ).split([1, PARTS, PARTS, POOLS], -1)
        weights = attention.masked_fill(~is_word[..., None], IMPOSSIBLE).softmax(1)
        pooled = (weights.transpose(1, 2) @ both).flatten(1)
        at_anchor = gather(read, anchors)
        hidden = self.hidden(torch.cat([anchor, at_anchor, pooled], 1)) + GAIN * self.sections(
            sections
        )
        scores = self.output(self.dropout(functional.gelu(hidden)))
        senses, second = scores[:, 2:].tensor_split([(scores.shape[1] - 3) // 2], 1)
        return Verdicts(scores[:, 0], members[..., 0], arg1, arg2, scores[:, 1], senses, second)


def tree_places(heads: Tensor, arcs: Tensor, anchors: Tensor) -> list[Tensor]:
    """Where the paths up from each word and from its row's anchor meet: [rows, words] each.

    They are the steps that the anchor's path takes to get there, the label of its last step, the
    label of the word's last step, and the word's steps. A path of no steps has the label 0, and
    the others count from 1. Paths that do not meet have taken CLIMB and DEPTH steps.
    """
    steps = [torch.arange(heads.shape[1], device=heads.device).expand_as(heads)]
    for _ in range(DEPTH - 1):
        steps.append(heads.gather(1, steps[-1]))
    paths = torch.stack(steps, -1)  # [rows, words, DEPTH]
    climbed = gather(paths, anchors)[:, :CLIMB]
    levels = torch.arange(CLIMB, device=heads.device).expand_as(climbed)
    level_of = torch.full_like(heads, CLIMB).scatter_reduce(1, climbed, levels, "amin")
    level, depth = level_of.gather(1, paths.flatten(1)).view_as(paths).min(-1)
    is_met = level < CLIMB
    own = arcs.gather(1, paths.gather(2, (depth[..., None] - 1).clamp(min=0))[..., 0]) + 1
    theirs = arcs.gather(1, climbed.gather(1, (level - 1).clamp(min=0))) + 1
    depth = depth.masked_fill(~is_met, DEPTH)
    return [level, theirs * (is_met & (level > 0)), own * (is_met & (depth > 0)), depth]
