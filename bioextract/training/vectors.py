"""Fixed word vectors for the BiLSTM: learned from unlabelled text, or read from a word2vec file."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors, trainers
from torch import Tensor
from torch.nn import functional

from bioextract.errors import BioextractError, MissingExtraError
from bioextract.training.vocabulary import skip_gram_vectors, spell_out_greek

_SPECIAL = ("[UNK]", "[CLS]", "[SEP]")
EPOCHS = 12


def _tokenizer(words: Iterable[str] = ()) -> Tokenizer:
    vocabulary = {word: index for index, word in enumerate((*_SPECIAL, *words))}
    tokenizer = Tokenizer(models.WordPiece(vocabulary, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer()
    spell_out_greek(tokenizer)
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    return tokenizer


def _keyed_vectors() -> Any:
    try:
        from gensim.models import KeyedVectors
    except ImportError as error:
        raise MissingExtraError("gensim", "train") from error
    return KeyedVectors


def learn_vectors(texts: Sequence[str], words: int, width: int, seed: int, path: Path) -> None:
    """Write a word2vec file. A word too rare for a vector of its own is read in pieces."""
    tokenizer = _tokenizer()
    trainer = trainers.WordPieceTrainer(
        vocab_size=words, special_tokens=list(_SPECIAL), limit_alphabet=300, show_progress=False
    )
    tokenizer.train_from_iterator(texts, trainer)
    vectors = skip_gram_vectors(tokenizer, texts, width, seed, EPOCHS)
    learned = vectors.any(1).nonzero().flatten().tolist()
    keyed = _keyed_vectors()(width)
    keyed.add_vectors([tokenizer.id_to_token(i) for i in learned], vectors[learned].numpy())
    partial = path.with_name(path.name + ".partial")
    keyed.save_word2vec_format(str(partial), binary=True)
    partial.replace(path)


def read_vectors(path: Path, words: int) -> tuple[Tokenizer, Tensor]:
    """The first `words` entries of a word2vec file, text or binary, as centred unit vectors.

    Case and accents are dropped, and the first spelling of a word speaks for all.
    """
    keyed = _load(path, words)
    normalize = _tokenizer().normalizer.normalize_str
    rows: dict[str, int] = {}
    for row, word in enumerate(keyed.index_to_key):
        rows.setdefault(normalize(word), row)
    vectors = torch.from_numpy(np.array(keyed.vectors[list(rows.values())]))
    vectors = functional.normalize(vectors - vectors.mean(0))
    return _tokenizer(rows), functional.pad(vectors, (0, 0, len(_SPECIAL), 0))


def _load(path: Path, words: int) -> Any:
    load = _keyed_vectors().load_word2vec_format
    if not path.is_file():
        raise BioextractError(f"there is no file {path} to read word vectors from")
    for binary in (False, True):  # binary bytes never parse as text; text does parse as binary
        try:
            return load(str(path.resolve()), binary=binary, limit=words)
        except (OSError, ValueError, EOFError) as error:
            cause = error
    raise BioextractError(f"{path} is not a word2vec file: {cause}")
