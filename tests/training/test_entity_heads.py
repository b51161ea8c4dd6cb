"""The three heads, trained on a brat folder of nested mentions and run through the command line."""

import json

import pytest

from bioextract.card import read_card
from bioextract.document import Document, Entity
from bioextract.formats import jsonl
from tests import toy
from tests.shell import bioextract

HEADS = {
    "spans": "",
    "second-best": "",
    "mrc": 'query = "keyword"\nunanswered_rate = 0.5',
}


def document(drug, a, b):
    """[[ABC] [[DEF] expression]], where the inner of the two also has a second type."""
    text = f"{a} {b} expression inhibits {drug} ."
    spans = [("Protein", 0, 3), ("Protein", 4, 7), ("Step", 0, 18), ("Step", 4, 18)]
    spans += [("Level", 4, 18), ("Unwanted", 19, 27)]
    entities = tuple(Entity(f"T{number}", *span) for number, span in enumerate(spans, 1))
    return Document(drug + a + b, text, entities=entities)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("nested")
    documents = [document(d, a, b) for d in toy.DRUGS[:2] for a in toy.GENES for b in toy.GENES]
    bioextract(
        "convert", "-", "--format", "brat", "-o", folder / "brat",
        stdin="".join(map(jsonl.render, documents)),
    )  # fmt: skip
    return folder


@pytest.mark.parametrize("head", HEADS)
def test_a_head_learns_mentions_that_nest_and_share_a_span(head, corpus, toy_model, tmp_path):
    (tmp_path / "recipe.toml").write_text(
        f"encoder.model = {json.dumps(str(toy_model))}\n"
        "training = { epochs = 8, batch_pieces = 100, encoder_rate = 2e-3, head_rate = 5e-3 }\n"
        f'[entities]\nhead = "{head}"\n{HEADS[head]}\n'
        '[[corpus]]\nname = "mine"\nschema = "mine"\nlayers = ["entities"]\ntrain = "brat"\n'
        'types = ["Protein", "Step", "Level"]\n'
    )
    model = tmp_path / "model"
    bioextract("train", tmp_path / "recipe.toml", "--data", corpus, "-o", model)
    gold = document(toy.DRUGS[2], "GHI", "ABC")
    found = json.loads(bioextract("run", "--model", model, stdin=jsonl.render(gold)).stdout)
    assert {(e["type"], e["start"], e["end"]) for e in found["entities"]} == {
        (e.type, e.start, e.end) for e in gold.entities[:-1]
    }
    assert list(read_card(model).queries) == ["Level", "Protein", "Step"] * (head == "mrc")
