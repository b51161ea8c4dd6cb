"""Fitting a general encoder's vocabulary to the domain, from unlabelled text.

Common domain words become pieces of their own, which shortens sentences. Skip-gram vectors of
all pieces then tell the encoder which of them behave alike, through one learned projection that
is folded into the embedding table afterwards and so costs nothing at run time.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import torch
import ujson
from tokenizers import Tokenizer, normalizers
from torch import Tensor, nn
from torch.nn import functional

from bioextract.errors import BioextractError, MissingExtraError

# Older abstracts and the event corpora spell these out; newer ones print the letter.
_GREEK = {
    "α": "alpha",
    "β": "beta",
    "ß": "beta",
    "γ": "gamma",
    "δ": "delta",
    "ε": "epsilon",
    "ζ": "zeta",
    "θ": "theta",
    "κ": "kappa",
}
FEWEST_DOCUMENTS = 10  # that a word must occur in to be added


def spell_out_greek(tokenizer: Tokenizer) -> None:
    steps = [tokenizer.normalizer] if tokenizer.normalizer else []
    steps += [normalizers.Replace(letter, name) for letter, name in _GREEK.items()]
    tokenizer.normalizer = normalizers.Sequence(steps)


def with_domain_words(tokenizer: Tokenizer, texts: Sequence[str], count: int) -> Tokenizer:
    """The tokenizer with the `count` whole words that save the most pieces."""
    layout = ujson.loads(tokenizer.to_str())
    if layout["model"]["type"] != "WordPiece":
        raise BioextractError("added_words needs an encoder with a WordPiece vocabulary")
    vocabulary = layout["model"]["vocab"]
    documents: Counter[str] = Counter()
    for text in texts:
        words = tokenizer.pre_tokenizer.pre_tokenize_str(tokenizer.normalizer.normalize_str(text))
        documents.update({word for word, _ in words})
    savings = {
        word: seen * (len(tokenizer.model.tokenize(word)) - 1)
        for word, seen in documents.items()
        if seen >= FEWEST_DOCUMENTS and word not in vocabulary and word.isalnum()
        if not word.isdigit()
    }
    for word in sorted(savings, key=lambda word: (-savings[word], word))[:count]:
        vocabulary[word] = len(vocabulary)
    return Tokenizer.from_str(ujson.dumps(layout))


def skip_gram_vectors(
    tokenizer: Tokenizer, texts: Sequence[str], width: int, seed: int, epochs: int = 5
) -> Tensor:
    """[pieces, width]: centred unit vectors, and zeros for the pieces that the text lacks."""
    try:
        from gensim.models import Word2Vec
    except ImportError as error:
        raise MissingExtraError("gensim", "train") from error

    size = tokenizer.get_vocab_size()
    names = [str(index) for index in range(size)]
    sentences = [
        [names[index] for index in encoding.ids]
        for start in range(0, len(texts), 1000)
        for encoding in tokenizer.encode_batch_fast(list(texts[start : start + 1000]), False, False)
    ]
    model = Word2Vec(
        sentences,
        vector_size=width,
        sg=1,
        window=4,
        sample=1e-4,
        epochs=epochs,
        workers=torch.get_num_threads(),
        seed=seed,
    )
    learned = torch.from_numpy(np.array(model.wv.vectors))
    vectors = torch.zeros(size, width)
    vectors[[int(name) for name in model.wv.index_to_key]] = functional.normalize(
        learned - learned.mean(0)
    )
    return vectors


def grown_table(
    table: Tensor, stock: Tokenizer, grown: Tokenizer, vectors: Tensor | None
) -> Tensor:
    """Embeddings for the added words: between their old pieces and their skip-gram neighbours."""
    known = stock.get_vocab_size()
    words = [grown.id_to_token(index) for index in range(known, grown.get_vocab_size())]
    if not words:
        return table
    centre = table[:known].mean(0)
    centred = table[:known] - centre
    pieces = [[piece.id for piece in stock.model.tokenize(word)] for word in words]
    guess = functional.normalize(torch.stack([centred[ids].mean(0) for ids in pieces]))
    if vectors is not None:
        old = vectors[:known]
        ridge = torch.linalg.solve(old.T @ old + torch.eye(old.shape[1]), old.T @ centred)
        guess = functional.normalize(guess + functional.normalize(vectors[known:] @ ridge))
    return torch.cat([table[:known], centre + guess * centred.norm(dim=1).median()])


class DomainEmbedding(nn.Module):
    """A frozen embedding table plus a learned projection of frozen skip-gram vectors."""

    table: Tensor
    vectors: Tensor

    def __init__(self, table: Tensor, vectors: Tensor) -> None:
        super().__init__()
        self.register_buffer("table", table.detach(), persistent=False)
        self.register_buffer("vectors", vectors, persistent=False)
        self.projection = nn.Parameter(torch.zeros(vectors.shape[1], table.shape[1]))

    def forward(self, ids: Tensor) -> Tensor:
        return self.table[ids] + self.vectors[ids] @ self.projection

    def folded(self) -> Tensor:
        return (self.table + self.vectors @ self.projection).detach()
