"""The network that reads a paragraph: how each of its sentences relates to those before it."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from bioextract.discourse.outline import Unit
from bioextract.discourse.spans import IMPOSSIBLE
from bioextract.document import DISCOURSE_KINDS
from bioextract.encoders.dropout import Dropout
from bioextract.encoders.states import zero_table
from bioextract.text.stop_words import STOP_WORDS

WIDTH = 128
PICK_WIDTH = 32
BACK = 5  # Arg1 lies within this many units before Arg2
CONTEXT = 2 * BACK  # the units before one that bear on its links
STEM = 6  # letters, by which two words count as the same
TRAITS = 6
HEADING = 4  # the value of that trait, which is rare and all but settles the kind: NoRel
GAIN = 5  # on the few weights of the hand-made features, so that they keep pace with the states'


class Layout(NamedTuple):
    """Of the units of whole paragraphs, in order."""

    before: Tensor  # [units]: how many of its paragraph come before it
    after: Tensor
    sections: Tensor  # [units]
    traits: Tensor  # [units, TRAITS]
    shared: Tensor  # [units, BACK]: how far its words recur in each of the units before it


class Links(NamedTuple):
    """Logits, for each unit."""

    kinds: Tensor  # [units, kinds]
    senses: Tensor  # [units, kinds, senses]
    arg1: Tensor  # [units, kinds, BACK * BACK]: by its nearest unit, and then by its furthest


def layout_of(units: Sequence[Unit], sections: list[int], device: torch.device) -> Layout:
    before, after = [0] * len(units), [0] * len(units)
    for index in range(1, len(units)):
        before[index] = 0 if units[index].opens_paragraph else before[index - 1] + 1
        after[-index - 1] = 0 if units[-index].opens_paragraph else after[-index] + 1
    bags = [{w[:STEM] for w in u.texts if len(w) > 2 and w not in STOP_WORDS} for u in units]
    traits, shared = [], []
    for index, (unit, bag) in enumerate(zip(units, bags, strict=True)):
        place = [before[index] == 1, before[index] == 2, after[index] == 0, after[index] == 1]
        traits.append([*place, HEADING * unit.opens_section, min(len(unit.texts), 80) / 30])
        earlier = [
            bags[index - back] if back <= before[index] else set() for back in range(1, BACK + 1)
        ]
        shared.append([4 * len(bag & other) / (len(bag) + 2) for other in earlier])
    return Layout(
        *(torch.tensor(x, device=device) for x in (before, after, sections, traits, shared))
    )


class Linker(nn.Module):
    def __init__(self, width: int, senses: int, sections: int) -> None:
        super().__init__()
        kinds = len(DISCOURSE_KINDS)
        self.project = nn.Linear(3 * width, 3 * WIDTH)
        self.of_traits = nn.Linear(TRAITS + BACK, 3 * WIDTH)
        self.sections = zero_table(sections + 1, 3 * WIDTH)
        self.hidden = nn.Linear(4 * WIDTH, WIDTH)
        self.output = nn.Linear(WIDTH, kinds + senses + BACK * BACK)
        self.kind_of_traits = nn.Parameter(torch.zeros(TRAITS, kinds))
        self.by_kind = nn.Parameter(torch.zeros(kinds, senses + BACK * BACK))
        self.pick = nn.Sequential(
            nn.Linear(2 * WIDTH + 2, PICK_WIDTH), nn.GELU(), nn.Linear(PICK_WIDTH, 2)
        )
        self.state_dropout, self.dropout = Dropout(0.7), Dropout(0.5)

    def view(self, summaries: Tensor) -> Tensor:
        """[units, 3 * WIDTH]: all that is kept of a unit until its document is read."""
        views: Tensor = self.project(self.state_dropout(summaries).flatten(1))
        return views

    def forward(self, views: Tensor, layout: Layout) -> Links:
        before, after = layout.before[:, None], layout.after[:, None]
        known = self.of_traits(torch.cat([layout.traits, layout.shared], 1)) + self.sections(
            layout.sections
        )
        own, as_earlier, as_later = functional.gelu(views + GAIN * known).chunk(3, 1)
        earlier, later = as_earlier.roll(1, 0) * (before > 0), as_later.roll(-1, 0) * (after > 0)
        pair = self.dropout(torch.cat([own, earlier, own * earlier, later], 1))
        scores = self.output(self.dropout(functional.gelu(self.hidden(pair))))
        kinds, rest = scores.tensor_split([len(DISCOURSE_KINDS)], 1)
        senses, arg1 = (rest[:, None] + GAIN * self.by_kind).tensor_split([-BACK * BACK], -1)
        kinds = kinds + GAIN * layout.traits @ self.kind_of_traits
        return Links(kinds, senses, arg1 + self._arg1(own, as_earlier, layout)[:, None])

    def _arg1(self, own: Tensor, as_earlier: Tensor, layout: Layout) -> Tensor:
        """The first unit of a paragraph has one choice: the unit before it."""
        others = torch.stack([as_earlier.roll(back, 0) for back in range(1, BACK + 1)], 1)
        shared = GAIN * layout.shared[..., None]
        pairs = self.dropout(torch.cat([others, others * own[:, None]], -1))
        inputs = torch.cat([pairs, shared, shared - shared.amax(1, keepdim=True)], -1)
        nearest, furthest = self.pick(inputs).unbind(-1)
        back = torch.arange(1, BACK + 1, device=own.device)
        fits = (back[:, None] <= back) & (back <= layout.before.clamp(min=1)[:, None, None])
        scores: Tensor = nearest[:, :, None] + furthest[:, None]
        return scores.masked_fill(~fits, IMPOSSIBLE).flatten(1)
