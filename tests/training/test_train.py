import json
import subprocess
import time

import pytest
from safetensors.torch import load_file

from bioextract.card import read_card
from tests import toy
from tests.shell import bioextract, command, lines, records


def test_every_layer_is_learned_from_corpora_that_each_annotate_a_part(toy_model):
    scores = {
        (score["layer"], score["schema"], score["given_entities"]): score["f1"]
        for score in read_card(toy_model).dev_scores
    }
    assert {layer for layer, _, _ in scores} == {"entities", "relations", "events", "syntax"}
    assert min(scores.values()) > 90, scores


def test_it_reports_leaks_progress_and_dev_scores(toy_training):
    _, said = toy_training
    assert "drugs: 97 documents to train on; 3 dropped" in said
    assert "genes: 98 documents to train on; 2 dropped" in said
    assert "Epoch 1, F1 on a sample of dev" in said and "pieces/s" in said


def test_a_killed_run_resumes_to_the_weights_of_an_unbroken_one(toy_data, tmp_path):
    recipe = tmp_path / "short.toml"
    recipe.write_text(toy.RECIPE.format(epochs=2).replace("vector_width = 8", ""))
    arguments = ["train", recipe, "--data", toy_data, "--device", "cpu", "-o"]
    bioextract(*arguments, tmp_path / "whole")

    killed = command(*arguments, tmp_path / "broken", "--checkpoint-every", 0)
    with subprocess.Popen(killed, stderr=subprocess.DEVNULL) as process:
        while not (tmp_path / "broken.work" / "checkpoint.safetensors").exists():
            assert process.poll() is None
            time.sleep(0.01)
        process.kill()
    assert not (tmp_path / "broken").exists()
    assert "Resuming after step" in bioextract(*arguments, tmp_path / "broken").stderr
    whole, broken = (tmp_path / name / "weights.safetensors" for name in ("whole", "broken"))
    assert whole.read_bytes() == broken.read_bytes()

    recipe.write_text(toy.RECIPE.format(epochs=3))
    assert "different recipe" in bioextract(*arguments, tmp_path / "broken", status=1).stderr


def test_a_model_is_fine_tuned_in_two_lanes_with_a_label_of_its_own(toy_model, tmp_path):
    verb = {"id": "T1", "type": "Verb", "start": 4, "end": 9}
    texts = [f"{a} binds {b} ." for a in toy.GENES for b in toy.GENES]
    corpus = lines(*({"id": text, "text": text, "entities": [verb]} for text in texts))
    (tmp_path / "verbs.jsonl").write_text(corpus)
    (tmp_path / "verbs.toml").write_text(
        f"[encoder]\nmodel = {json.dumps(str(toy_model))}\n"
        "[training]\nepochs = 10\nbatch_pieces = 40\nlanes = 2\n"
        '[[corpus]]\nname = "verbs"\nschema = "mine"\n'
        'layers = ["entities"]\ntrain = "verbs.jsonl"\n'
    )
    tuned = tmp_path / "tuned"
    bioextract("train", tmp_path / "verbs.toml", "--data", tmp_path, "-o", tuned)
    result = bioextract("run", "--model", tuned, stdin=lines({"text": "ABC binds DEF ."}))
    (record,) = records(result.stdout)
    assert [(e["type"], e["text"]) for e in record["entities"]] == [("Verb", "binds")]
    before, after = (load_file(m / "weights.safetensors") for m in (toy_model, tuned))
    assert before["parser.root"].equal(after["parser.root"])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("epochs =", "epoch =", "unknown key training.epoch"),
        ("batch_pieces = 120", 'batch_pieces = "120"', "batch_pieces must be a whole number"),
        ('"relations"]', '"relation"]', "unknown layer 'relation'"),
        ('train = "drugs.jsonl"', "", "corpus[0].train is missing"),
        ('"drugs.jsonl"', '"absent.jsonl"', "absent.jsonl does not exist"),
    ],
)
def test_a_mistake_in_the_recipe_is_named(toy_data, tmp_path, old, new, message):
    recipe = tmp_path / "bad.toml"
    recipe.write_text(toy.RECIPE.format(epochs=1).replace(old, new))
    result = bioextract("train", recipe, "--data", toy_data, "-o", tmp_path / "m", status=1)
    assert message in result.stderr
