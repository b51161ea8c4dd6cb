"""The forest paper's parts, on the toy language: a BiLSTM, a separate parser, the pooled head."""

import shutil
from dataclasses import replace
from types import SimpleNamespace

import pytest
import torch

from bioextract.card import find_recipe, read_card, shipped_recipes
from bioextract.errors import BioextractError
from bioextract.formats.reading import read_strictly
from bioextract.model import load_model
from bioextract.pipeline import Pipeline
from bioextract.plan import Request, make_plan
from bioextract.training.recipe_checks import load_recipe
from bioextract.training.trainer import train
from bioextract.training.vectors import read_vectors
from tests import toy

PARSER = """
encoder.bilstm = { width = 32, vectors = "toy.vec" }
training = { epochs = 8, batch_pieces = 200, head_rate = 0.01, dev_characters = 0 }
corpus = [{ name = "trees", layers = ["syntax"], train = "drugs.jsonl", dev = "drugs-dev.jsonl" }]
"""
SONG = """
base = "parser.toml"
forest = {{ parser = "{parser}", kind = "kbest", k = 3, weighted = false }}
relations = {{ head = "pooled", entity_loss = true }}
training.epochs = 20

[[corpus]]
name = "drugs"
schema = "drugprot"
layers = ["relations"]
train = "drugs.jsonl"
dev = "drugs-dev.jsonl"
"""


def trained(folder, recipe):
    quiet = SimpleNamespace(say=lambda _: None, step=lambda *_: None)
    output = folder / recipe.removesuffix(".toml")
    train(load_recipe(folder / recipe), folder, output, torch.device("cpu"), quiet, 600)
    return output


@pytest.fixture(scope="module")
def folder(toy_data, tmp_path_factory):
    folder = shutil.copytree(toy_data, tmp_path_factory.mktemp("song") / "data")
    words = toy.DRUGS + toy.GENES + toy.OTHER_WORDS.split()
    rows = [f"{w} " + " ".join(str(int(w == other)) for other in words) for w in words]
    (folder / "toy.vec").write_text("\n".join([f"{len(words)} {len(words)}", *rows, ""]))
    (folder / "parser.toml").write_text(PARSER)
    (folder / "song.toml").write_text(SONG.format(parser=(folder / "parser.toml").as_posix()))
    return folder


def test_one_recipe_trains_the_parser_and_a_model_that_carries_it(folder):
    output = trained(folder, "song.toml")
    shutil.rmtree(folder / "song.work")
    model = load_model(output)
    assert model.network.parser is None and model.separate_parser.card.dev_scores[0]["f1"] > 95
    # Mentions side by side cannot tell which drug goes with which gene, so half are false.
    assert 60 < model.card.dev_scores[0]["f1"] < 90
    assert [corpus["name"] for corpus in model.card.corpora] == ["trees", "drugs"]

    gold = list(read_strictly([folder / "drugs-dev.jsonl"]))[:1]
    request = Request(frozenset(["relations", "syntax"]), "drugprot", given_entities=True)
    (found,) = Pipeline(model, make_plan(model.card, request))(gold)
    assert [arc[:3] for arc in found.syntax.tree] == [arc[:3] for arc in gold[0].syntax.tree]
    assert len(found.syntax.forest) > len(found.syntax.tree) and found.relations


def test_the_pair_reader_learns_what_pooling_cannot_with_vectors_of_its_own(folder):
    (folder / "reader.toml").write_text(
        "encoder = { vector_width = 16, bilstm = { width = 32, words = 100 } }\n"
        "training = { epochs = 12, batch_pieces = 200, head_rate = 0.005, dev_characters = 0 }\n"
        + SONG[SONG.index("[[corpus]]") :]
    )
    model = load_model(trained(folder, "reader.toml"))
    assert model.network.grn is None and model.card.dev_scores[0]["f1"] > 95
    tokenizer, vectors = read_vectors(folder / "reader.work" / "vectors.bin", 100)
    assert tokenizer.get_vocab() == model.tokenizer.get_vocab() and vectors.shape[1] == 16


def test_events_train_on_a_frozen_model_which_keeps_its_relations(folder, toy_model):
    (folder / "events.toml").write_text(
        f'encoder = {{ model = "{toy_model.as_posix()}", frozen = true }}\n'
        "training = { epochs = 10, batch_pieces = 120, dev_characters = 0 }\n"
        'corpus = [{ name = "g", schema = "new", layers = ["events"], train = "genes.jsonl", '
        'dev = "genes-dev.jsonl" }]'
    )
    before, after = read_card(toy_model), read_card(trained(folder, "events.toml"))
    assert after.inventory.relations == before.inventory.relations
    assert after.dev_scores[:-1] == before.dev_scores and after.dev_scores[-1]["f1"] > 90


def test_a_word2vec_file_is_read_without_case_and_up_to_a_limit(tmp_path):
    path = tmp_path / "words.txt"
    path.write_text("4 2\nTNF 3 0\ntnf 0 9\nβ -3 0\nrare 1 1\n", "utf-8")
    tokenizer, vectors = read_vectors(path, 3)
    ids = tokenizer.encode("Tnf beta rare", add_special_tokens=False).ids
    assert vectors[ids].tolist() == [[1, 0], [-1, 0], [0, 0]]
    path.write_text("TNF 3 0\n")
    with pytest.raises(BioextractError, match="not a word2vec file"):
        read_vectors(path, 3)


def test_the_six_variants_differ_in_their_forests_alone():
    full = load_recipe(find_recipe("song-edgewise-ps"))
    names = ("text-only", "dep-tree", "edgewise", "edgewise-ps", "kbest-eisner", "kbest-eisner-ps")
    recipes = [load_recipe(find_recipe(f"song-{name}")) for name in names]
    assert len({recipe.forest for recipe in recipes}) == 6
    assert all(
        replace(r, forest=full.forest, description=full.description) == full for r in recipes
    )


@pytest.mark.parametrize("name", shipped_recipes())
def test_every_shipped_recipe_is_sound(name):
    assert load_recipe(find_recipe(name)).description


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('base = "bad.toml"', "its own base"),
        ('base = "absent"', "absent"),
        ('base = "song-dep-tree"\nforest.kind = "jungle"', "forest.kind must be"),
        ('base = "song-dep-tree"\nforest.gamma = 1', "gamma must lie"),
        ('base = "song-dep-tree"\nforest.weighted = 1', "must be true or false"),
        ('base = "song-dep-tree"\nencoder.name = "bert"', "exactly one of"),
        ('base = "song-dep-tree"\nrelations.head = "reader"', "entity_loss is the pooled"),
        ('base = "genia-parser"\nforest.parser = "en"', "does not learn"),
        ('base = "en"\nencoder.frozen = true', "frozen encoder"),
        ('base = "en-relations"\nforest.k = 2', "are settled"),
    ],
)
def test_a_contradictory_recipe_is_refused(tmp_path, text, message):
    (tmp_path / "bad.toml").write_text(text)
    with pytest.raises(BioextractError, match=message):
        load_recipe(tmp_path / "bad.toml")
