"""The graph recurrent network of Song et al. 2019, over a probability-weighted forest."""

import torch
from torch import Tensor, nn

from bioextract.syntax.forest import Forest

GRN_WIDTH = 128
LABEL_WIDTH = 32
STEPS = 2


class GRN(nn.Module):
    def __init__(self, width: int, labels: int) -> None:
        super().__init__()
        self.start = nn.Linear(width, GRN_WIDTH)
        self.upward = nn.Embedding(labels, LABEL_WIDTH)
        self.downward = nn.Embedding(labels, LABEL_WIDTH)
        self.gates = nn.Linear(2 * (GRN_WIDTH + LABEL_WIDTH), 4 * GRN_WIDTH)

    def forward(self, words: Tensor, forest: Forest) -> Tensor:
        """[batch, words, GRN_WIDTH]. A word hears its children and its parents apart."""
        batch, size, _ = words.shape
        rows, heads, dependents, labels, probabilities = forest.between_words()
        heads, dependents = rows * size + heads, rows * size + dependents
        upward, downward = self.upward(labels), self.downward(labels)

        def messages(state: Tensor, senders: Tensor, label: Tensor, receivers: Tensor) -> Tensor:
            sent = torch.cat([state.index_select(0, senders), label], 1) * probabilities[:, None]
            return sent.new_zeros(len(state), sent.shape[1]).index_add_(0, receivers, sent)

        state = self.start(words).flatten(0, 1).tanh()
        cell = torch.zeros_like(state)
        for _ in range(STEPS):
            from_children = messages(state, dependents, upward, heads)
            from_parents = messages(state, heads, downward, dependents)
            gates = self.gates(torch.cat([from_children, from_parents], 1))
            admit, emit, keep, update = gates.chunk(4, dim=1)
            cell = keep.sigmoid() * cell + admit.sigmoid() * update.tanh()
            state = emit.sigmoid() * cell.tanh()
        final: Tensor = state.view(batch, size, GRN_WIDTH)
        return final
