"""A made-up language with every layer, and a tiny random encoder that can learn it in seconds."""

import random
from dataclasses import replace

from bioextract.document import (
    ROOT,
    Arc,
    Argument,
    Document,
    Entity,
    Event,
    Relation,
    Syntax,
    Trigger,
)
from bioextract.formats import jsonl

DRUGS = ["Alfanib", "Betanib", "Gammanib", "Deltanib"]
GENES = ["ABC", "DEF", "GHI", "JKL", "MNO"]
OTHER_WORDS = "inhibits activates induces binds expression and ."

RECIPE = """
[encoder]
name = "encoder"
added_words = 5
vector_width = 8

[training]
epochs = {epochs}
batch_pieces = 120
encoder_rate = 2e-3
head_rate = 2e-3

[[corpus]]
name = "drugs"
schema = "drugprot"
layers = ["entities", "relations"]
train = "drugs.jsonl"
dev = "drugs-dev.jsonl"

[[corpus]]
name = "genes"
schema = "ge"
layers = ["entities", "events", "syntax"]
train = "genes.jsonl"
dev = "genes-dev.jsonl"

[[held_out]]
name = "reported"
split = "reported.jsonl"
"""


def _document(name, words, heads, labels):
    starts = [sum(len(word) + 1 for word in words[:index]) for index in range(len(words))]
    spans = [(start, start + len(word)) for start, word in zip(starts, words, strict=True)]
    entities = tuple(
        Entity(f"T{index}", "Gene" if word in GENES else "Chemical", *spans[index])
        for index, word in enumerate(words)
        if word in GENES + DRUGS
    )
    tags = tuple("NN" if word in GENES + DRUGS else "VB" for word in words)
    tree = tuple(map(Arc, heads, range(len(words)), labels.split()))
    text = " ".join(words)
    return Document(
        name, text, ((0, len(text)),), entities, (), (), Syntax(tuple(spans), tags, tree)
    )


def drug_document(name, generator):
    """Alfanib inhibits ABC and Betanib activates DEF ."""
    drugs, genes = generator.sample(DRUGS, 2), generator.sample(GENES, 2)
    verbs = generator.choices(["inhibits", "activates"], k=2)
    words = [drugs[0], verbs[0], genes[0], "and", drugs[1], verbs[1], genes[1], "."]
    document = _document(
        name, words, [1, ROOT, 1, 1, 5, 1, 5, 1], "nsubj root dobj cc nsubj conj dobj punct"
    )
    types = {"inhibits": "INHIBITOR", "activates": "ACTIVATOR"}
    relations = (
        Relation("R1", types[verbs[0]], "T0", "T2"),
        Relation("R2", types[verbs[1]], "T4", "T6"),
    )
    return replace(document, relations=relations)


def gene_document(name, generator):
    """ABC induces DEF expression .   or   ABC binds DEF and GHI ."""
    a, b, c = generator.sample(GENES, 3)
    if generator.random() < 0.5:
        words = [a, "induces", b, "expression", "."]
        document = _document(name, words, [1, ROOT, 3, 1, 1], "nsubj root compound dobj punct")
        events = [
            ("Gene_expression", 3, {"Theme": "T2"}),
            ("Positive_regulation", 1, {"Theme": "E1", "Cause": "T0"}),
        ]
    else:
        words = [a, "binds", b, "and", c, "."]
        document = _document(name, words, [1, ROOT, 1, 2, 2, 1], "nsubj root dobj cc conj punct")
        events = [("Binding", 1, {"Theme": "T0", "Theme2": other}) for other in ("T2", "T4")]
    return replace(
        document,
        events=tuple(
            Event(
                f"E{number}",
                kind,
                Trigger(*document.syntax.words[word]),
                tuple(map(Argument._make, args.items())),
            )
            for number, (kind, word, args) in enumerate(events, 1)
        ),
    )


def write_encoder(folder):
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    letters = "abcdefghijklmnopqrstuvwxyz."
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{c}" for c in letters)]
    pieces += [word.lower() for word in GENES + DRUGS]
    BertTokenizer(vocab={piece: index for index, piece in enumerate(pieces)}).save_pretrained(
        folder
    )
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2}
    config = BertConfig(vocab_size=len(pieces), num_hidden_layers=1, **sizes)
    BertModel(config).save_pretrained(folder)


def write_data(folder):
    generator = random.Random(0)

    def write(name, build, ids):
        text = "".join(jsonl.render(build(str(number), generator)) for number in ids)
        (folder / name).write_text(text)

    write("drugs.jsonl", drug_document, range(100))
    write("drugs-dev.jsonl", drug_document, range(97, 117))  # three leak into train
    write("genes.jsonl", gene_document, range(200, 300))
    write("genes-dev.jsonl", gene_document, range(300, 320))
    write("reported.jsonl", gene_document, [200, 201, 999])
    write_encoder(folder / "encoder")
    (folder / "toy.toml").write_text(RECIPE.format(epochs=20))
    return folder
