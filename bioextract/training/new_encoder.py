"""The encoder that a new model starts from: a pretrained transformer, or a BiLSTM's vectors."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer
from torch import nn

from bioextract.encoders.bilstm import BiLSTM, BiLSTMConfig
from bioextract.encoders.pretrained import load_pretrained
from bioextract.encoders.transformer import Transformer, TransformerConfig
from bioextract.text.markup import plain_text
from bioextract.training import vocabulary
from bioextract.training.corpora import LoadedCorpus, read_split
from bioextract.training.pruning import pruned
from bioextract.training.recipe import Recipe
from bioextract.training.vectors import learn_vectors, read_vectors

VECTORS = "vectors.bin"


def unlabelled_texts(recipe: Recipe, corpora: list[LoadedCorpus], data: Path) -> list[str]:
    documents = [document for loaded in corpora for document, _ in loaded.train]
    if recipe.encoder.unlabelled:
        documents = read_split(recipe.encoder.unlabelled, data, ())
    return [plain_text(text).text for text in dict.fromkeys(d.text for d in documents)]


def bilstm_encoder(
    recipe: Recipe, corpora: list[LoadedCorpus], data: Path, work: Path, say: Callable[[str], None]
) -> tuple[BiLSTMConfig, BiLSTM, Tokenizer]:
    """Learned vectors are kept in `work`, as a word2vec file that other recipes may name."""
    plan = recipe.encoder.bilstm
    assert plan is not None
    path = data / plan.vectors if plan.vectors else work / VECTORS
    if not (plan.vectors or path.exists()):
        texts = unlabelled_texts(recipe, corpora, data)
        say(f"Learning word vectors from {len(texts):,} texts")
        learn_vectors(texts, plan.words, recipe.encoder.vector_width, recipe.training.seed, path)
    tokenizer, vectors = read_vectors(path, plan.words)
    words, width = vectors.shape
    config = BiLSTMConfig(
        f"BiLSTM over {path.name}", words, width, plan.width, plan.depth, plan.dropout
    )
    encoder = BiLSTM(config)
    encoder.pieces.weight.copy_(vectors)
    return config, encoder, tokenizer


def domain_encoder(
    recipe: Recipe, corpora: list[LoadedCorpus], data: Path, work: Path, say: Callable[[str], None]
) -> tuple[TransformerConfig, Transformer, Tokenizer]:
    """The grown tokenizer and the vectors are kept in `work`: a resumed run needs the same ones."""
    plan = recipe.encoder
    assert plan.name is not None
    folder = data / plan.name
    config, encoder, stock = load_pretrained(folder if folder.is_dir() else plan.name)
    config = replace(config, source=plan.name)
    vocabulary.spell_out_greek(stock)
    if plan.kept_pieces:
        stock, kept = pruned(stock, unlabelled_texts(recipe, corpora, data), plan.kept_pieces)
        encoder.pieces = nn.Embedding.from_pretrained(encoder.state_dict()["pieces.weight"][kept])
        config = replace(config, vocabulary=len(kept))
    if not (plan.added_words or plan.vector_width):
        return config, encoder, stock

    tokenizer_file, vectors_file = work / "tokenizer.json", work / "vectors.safetensors"
    if not tokenizer_file.exists():
        texts = unlabelled_texts(recipe, corpora, data)
        say(f"Fitting the vocabulary to {len(texts):,} texts")
        grown = stock
        if plan.added_words:
            grown = vocabulary.with_domain_words(stock, texts, plan.added_words)
        if plan.vector_width:
            seed = recipe.training.seed
            learned = vocabulary.skip_gram_vectors(grown, texts, plan.vector_width, seed)
            save_file({"vectors": learned}, vectors_file)
        grown.save(str(work / "tokenizer.partial"), pretty=False)
        (work / "tokenizer.partial").replace(tokenizer_file)

    tokenizer = Tokenizer.from_file(str(tokenizer_file))
    vectors = load_file(vectors_file)["vectors"] if plan.vector_width else None
    table = vocabulary.grown_table(encoder.state_dict()["pieces.weight"], stock, tokenizer, vectors)
    if vectors is None:
        encoder.pieces = nn.Embedding.from_pretrained(table)
    else:
        encoder.pieces = vocabulary.DomainEmbedding(table[: len(vectors)], vectors)
        table = table[: len(vectors)]
    return replace(config, vocabulary=len(table)), encoder, tokenizer
