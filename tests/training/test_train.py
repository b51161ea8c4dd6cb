import json
import subprocess
import time

import pytest
import torch
from safetensors.torch import load_file

from bioextract.card import read_card
from bioextract.model import ENCODER, LAYERS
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


@pytest.mark.usefixtures("two_threads")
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
    begun = json.loads((state := tmp_path / "broken.work" / "run.json").read_text())
    del begun["recipe"]["entities"]  # as if the run had begun before that table existed
    state.write_text(json.dumps(begun))
    assert "Resuming after step" in bioextract(*arguments, tmp_path / "broken").stderr
    for name in (ENCODER, LAYERS):
        assert (tmp_path / "whole" / name).read_bytes() == (tmp_path / "broken" / name).read_bytes()

    recipe.write_text(toy.RECIPE.format(epochs=3))
    assert "different recipe" in bioextract(*arguments, tmp_path / "broken", status=1).stderr


@pytest.mark.usefixtures("two_threads")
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
    refusal = bioextract("run", "--model", tuned, "--layers", "syntax", status=2).stderr
    assert "the model has no syntax layer; it offers entities" in refusal


def test_a_frozen_model_learns_a_new_pair_and_its_denial_and_keeps_its_events(toy_model, tmp_path):
    def record(gene, verb, tail):
        text = f"{gene} {verb} {tail} ."
        entities = [
            {"type": "Gene", "start": 0, "end": 3},
            {"type": "Phenotype", "start": len(text) - 5, "end": len(text) - 2},
        ]
        claim = {"id": "R1", "type": "Association", "head": "T1", "tail": "T2"}
        relations = [] if verb == "and" else [claim | {"negated": verb == "inhibits"}]
        return {"id": text, "text": text, "entities": entities, "relations": relations}

    verbs = ("activates", "inhibits", "and")
    corpus = [record(a, verb, b) for a in toy.GENES for b in toy.GENES for verb in verbs]
    (tmp_path / "pairs.jsonl").write_text(lines(*corpus))
    (tmp_path / "pairs.toml").write_text(
        f"encoder = {{ model = {json.dumps(str(toy_model))}, frozen = true }}\n"
        "training = { epochs = 12, batch_pieces = 80 }\n"
        'corpus = [{ name = "p", schema = "pgr", layers = ["relations"], train = "pairs.jsonl" }]'
    )
    tuned = tmp_path / "tuned"
    bioextract("train", tmp_path / "pairs.toml", "--data", tmp_path, "-o", tuned)
    result = bioextract("run", "--model", tuned, "--given-entities", stdin=lines(*corpus[3:6]))
    found = [[r["negated"] for r in record["relations"]] for record in records(result.stdout)]
    assert found == [[False], [True], []]

    before, after = (read_card(model) for model in (toy_model, tuned))
    assert after.default == before.default | {"relations": "pgr"}
    assert after.calibration == {k: v for k, v in before.calibration.items() if "relat" not in k}
    old, new = (load_file(m / LAYERS) | load_file(m / ENCODER) for m in (toy_model, tuned))
    kept = [name for name in old if not name.startswith("relations.")]
    torch.testing.assert_close([new[name] for name in kept], [old[name] for name in kept])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("epochs =", "epoch =", "unknown key training.epoch"),
        ("batch_pieces = 120", 'batch_pieces = "120"', "batch_pieces must be a whole number"),
        ('"relations"]', '"relation"]', "unknown layer 'relation'"),
        ('train = "drugs.jsonl"', "", "corpus[0].train is missing"),
        ("[training]", "[events]\nbeta = 0.5\n[training]", "need an events.roll_out_share"),
        ("[training]", '[events]\npolicy = "linear"\n[training]', "one schema, on a frozen model"),
        ("[training]", '[entities]\nhead = "mrc"\n[training]', "the entities of one schema"),
        ("[training]", "[entities]\ncomponents = 2\n[training]", 'need entities.head = "mrc"'),
        ('"drugs.jsonl"', '"absent.jsonl"', "absent.jsonl does not exist"),
    ],
)
def test_a_mistake_in_the_recipe_is_named(toy_data, tmp_path, old, new, message):
    recipe = tmp_path / "bad.toml"
    recipe.write_text(toy.RECIPE.format(epochs=1).replace(old, new))
    result = bioextract("train", recipe, "--data", toy_data, "-o", tmp_path / "m", status=1)
    assert message in result.stderr
