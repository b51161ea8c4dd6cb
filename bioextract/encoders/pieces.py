"""A segment as the encoder's integer inputs, and a padded batch of them."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from tokenizers import Tokenizer
from torch import Tensor

from bioextract.document import Span
from bioextract.text.segments import Segment

Integers = NDArray[np.int64]

_CASES = 6
PIECE_SHAPES = _CASES * 2 + 1  # case x starts a word or not; 0 is for special pieces and padding
TOKEN_SHAPES = _CASES * 16  # case x starts, ends its word x starts, ends its piece
LONGEST_PIECE = 100  # characters; WordPiece reads a longer word as one unknown piece


@dataclass(frozen=True, slots=True)
class Pieces:
    """One segment. The vocabulary is uncased and blind to spacing; the shapes give both back."""

    ids: Integers  # [pieces]
    piece_shapes: Integers  # [pieces]
    token_pieces: Integers  # [tokens, 2]: the first and the last piece of each
    token_shapes: Integers  # [tokens]
    token_word: Integers  # [tokens]
    word_pieces: Integers  # [words, 2]
    abridged: Span | None = None  # the range of the tokens that its pieces do not spell out

    @property
    def arrays(self) -> tuple[Integers, ...]:
        of_tokens = self.token_pieces, self.token_shapes, self.token_word
        return self.ids, self.piece_shapes, *of_tokens, self.word_pieces

    @property
    def size(self) -> int:
        """What it takes of a batch. A run of odd symbols is many tokens in hardly any pieces."""
        return max(len(self.ids), len(self.token_word) // 2)


@dataclass(frozen=True, slots=True)
class Batch:
    """The arrays of `Pieces`, padded with zeros, with the batch as their first dimension."""

    ids: Tensor
    piece_shapes: Tensor
    token_pieces: Tensor
    token_shapes: Tensor
    token_word: Tensor
    word_pieces: Tensor
    piece_counts: Tensor
    token_counts: Tensor
    word_counts: Tensor

    @classmethod
    def of(cls, segments: Sequence[Pieces], device: torch.device) -> Self:
        padded = [pad(column) for column in zip(*(s.arrays for s in segments), strict=True)]
        counts = np.array([(len(s.ids), len(s.token_word), len(s.word_pieces)) for s in segments])
        return cls(*(torch.from_numpy(array).to(device) for array in (*padded, *counts.T)))

    def of_rows(self, rows: list[int]) -> "Batch":
        return Batch(*(getattr(self, field.name)[rows] for field in fields(self)))


def pad(arrays: Sequence[Integers]) -> Integers:
    padded = np.zeros((len(arrays), max(map(len, arrays)), *arrays[0].shape[1:]), np.int64)
    for row, array in zip(padded, arrays, strict=True):
        row[: len(array)] = array
    return padded


def length_mask(counts: Tensor, size: int) -> Tensor:
    """[batch, size], true where a position is not padding."""
    return torch.arange(size, device=counts.device) < counts[:, None]


def batches_by_length(lengths: Sequence[int], budget: int) -> list[list[int]]:
    """Indices grouped by length, each group within `budget` once padded. Ties keep order."""
    batches: list[list[int]] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if not batches or (len(batches[-1]) + 1) * lengths[index] > budget:
            batches.append([])
        batches[-1].append(index)
    return batches


def _case(text: str) -> int:
    if text.isalpha():
        if text.islower():
            return 0
        return 2 if text.isupper() else 1 if text.istitle() else 3
    return (3 if text.isupper() else 4) if text.isalnum() else 5


def to_pieces(segment: Segment, tokenizer: Tokenizer, limit: int) -> Pieces:
    """Tokens and pieces are matched by their offsets: `p53` may be two tokens in one piece."""
    encoding = tokenizer.encode(segment.text)
    ids = np.array(encoding.ids, np.int64)
    offsets = np.array(encoding.offsets, np.int64)
    tokens = np.array(segment.plain_tokens, np.int64)
    # The first and the last piece are the tokenizer's own. A token that it drops takes a neighbour.
    inner = offsets[1:-1]
    first = np.searchsorted(inner[:, 1], tokens[:, 0], side="right") + 1
    last = np.maximum(first, np.searchsorted(inner[:, 0], tokens[:, 1], side="left"))
    is_abridged = offsets[first, 1] - offsets[first, 0] > LONGEST_PIECE
    if len(ids) > limit:  # a DNA sequence, say: keep the first piece of each token
        is_abridged |= last > first
        kept = np.unique([0, *first, len(ids) - 1])
        ids, offsets = ids[kept], offsets[kept]
        first = last = np.searchsorted(kept, first)

    token_word = np.array(segment.token_word, np.int64)
    starts_word, ends_word = _changes(token_word, token_word)
    starts_piece, ends_piece = _changes(first, last)
    token_cases = np.array([_case(segment.text[a:b]) for a, b in segment.plain_tokens], np.int64)
    edges = starts_word + 2 * ends_word + 4 * starts_piece + 8 * ends_piece

    piece_cases = [_case(segment.text[a:b].strip()) for a, b in offsets.tolist()]
    piece_shapes = 1 + np.array(piece_cases, np.int64)
    piece_shapes[first[starts_word]] += _CASES
    piece_shapes[[0, -1]] = 0
    abridged = np.flatnonzero(is_abridged).tolist()
    return Pieces(
        ids,
        piece_shapes,
        np.stack([first, last], axis=1),
        token_cases + _CASES * edges,
        token_word,
        np.stack([first[starts_word], last[ends_word]], axis=1),
        (abridged[0], abridged[-1] + 1) if abridged else None,
    )


def _changes(first: Integers, last: Integers) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """For each token, whether it shares no unit with the token before, and with the one after."""
    apart = first[1:] != last[:-1]
    return np.concatenate([[True], apart]), np.concatenate([apart, [True]])
