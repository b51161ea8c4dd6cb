import json
import random
import subprocess
import time
from dataclasses import replace

import pytest

from bioextract.card import read_card
from bioextract.document import DiscourseRelation, Document
from bioextract.formats import jsonl
from bioextract.model import ENCODER, LAYERS
from tests import toy
from tests.shell import bioextract, command, lines, records

CORPUS = """
[discourse]
epochs = {epochs}

[[corpus]]
name = "talk"
layers = ["discourse"]
train = "{folder}/talk.jsonl"
dev = "{folder}/talk-dev.jsonl"
"""


def talk(name, generator):
    """ABC binds DEF and GHI binds JKL . Alfanib inhibits ABC and DEF ."""
    a, b, c, d = generator.sample(toy.GENES, 4)
    verb, sense = generator.choice([("inhibits", "Contrast"), ("activates", "Cause.Result")])
    text = f"{a} binds {b} and {c} binds {d} . Alfanib {verb} {a} and {b} ."
    explicit = DiscourseRelation(
        "D1", "Explicit", "Conjunction", ((14, 17),), ((0, 13),), ((18, 31),)
    )
    implicit = DiscourseRelation("D2", "Implicit", sense, (), ((0, 31),), ((34, len(text) - 2),))
    return Document(name, text, discourse=(explicit, implicit))


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder, generator = tmp_path_factory.mktemp("talk"), random.Random(0)
    for name, numbers in (("talk", range(1000, 1200)), ("talk-dev", range(1200, 1220))):
        text = "".join(jsonl.render(talk(str(number), generator)) for number in numbers)
        (folder / f"{name}.jsonl").write_text(text)
    return folder


@pytest.mark.usefixtures("two_threads")
def test_it_is_added_to_a_frozen_model_and_a_killed_run_resumes(toy_model, corpus, tmp_path):
    recipe = tmp_path / "talk.toml"
    encoder = f'[encoder]\nmodel = "{toy_model}"\nfrozen = true\n'
    recipe.write_text(encoder + CORPUS.format(epochs=15, folder=corpus))
    arguments = ["train", recipe, "--data", corpus, "--device", "cpu", "-o"]
    whole, broken = tmp_path / "whole", tmp_path / "broken"
    assert "Dev F1, explicit discourse: 100.0" in bioextract(*arguments, whole).stderr
    assert (whole / ENCODER).read_bytes() == (toy_model / ENCODER).read_bytes()
    assert read_card(whole).dev_scores[:-2] == read_card(toy_model).dev_scores

    gold = corpus / "talk-dev.jsonl"
    bioextract("run", gold, "--model", whole, "--layers", "discourse", "-o", tmp_path / "p.jsonl")
    report = json.loads(bioextract("score", tmp_path / "p.jsonl", gold, "--json").stdout)
    assert report["discourse"]["f1"] > 90

    with subprocess.Popen(
        command(*arguments, broken, "--checkpoint-every", 0), stderr=subprocess.DEVNULL
    ) as process:
        while not (tmp_path / "broken.work/discourse/checkpoint.safetensors").exists():
            assert process.poll() is None
            time.sleep(0.01)
        process.kill()
    assert "Resuming after step" in bioextract(*arguments, broken).stderr
    assert (whole / LAYERS).read_bytes() == (broken / LAYERS).read_bytes()


def test_it_follows_a_joint_run_without_a_parser_and_is_refitted_with_dev(
    toy_data, corpus, tmp_path
):
    joint = toy.RECIPE.format(epochs=1).replace(', "syntax"', "").replace("vector_width = 8", "")
    (tmp_path / "all.toml").write_text(
        joint + CORPUS.format(epochs="1\nrefit = true", folder=corpus)
    )
    bioextract("train", tmp_path / "all.toml", "--data", toy_data, "-o", tmp_path / "all")
    card = read_card(tmp_path / "all")
    assert card.inventory.discourse.connectives == {"and": {"Conjunction": 220}}
    assert card.corpora[-1]["documents"] == 220 and "discourse/explicit" in card.calibration
    source = lines({"id": "1", "text": talk("1", random.Random(1)).text})
    flags = ["--model", tmp_path / "all", "--threshold", 0]
    (record,) = records(bioextract("run", *flags, stdin=source).stdout)
    assert record["discourse"] and "events" in record


def test_it_trains_no_encoder(corpus, tmp_path):
    (tmp_path / "r.toml").write_text(
        '[encoder]\nmodel = "en"\n' + CORPUS.format(epochs=1, folder=corpus)
    )
    result = bioextract(
        "train", tmp_path / "r.toml", "--data", corpus, "-o", tmp_path / "m", status=1
    )
    assert "set frozen = true" in result.stderr


def test_a_new_layer_keeps_nothing_of_the_old_and_writes_only_the_kinds_it_saw(tmp_path):
    source = talk("1", random.Random(0))
    (tmp_path / "one.jsonl").write_text(
        jsonl.render(replace(source, discourse=source.discourse[:1]))
    )
    corpus = '[[corpus]]\nname = "one"\nlayers = ["discourse"]\ntrain = "one.jsonl"\n'
    (tmp_path / "r.toml").write_text('[encoder]\nmodel = "en"\nfrozen = true\n' + corpus)
    bioextract("train", tmp_path / "r.toml", "--data", tmp_path, "-o", tmp_path / "m")
    card = read_card(tmp_path / "m")
    assert [c["name"] for c in card.corpora if "discourse" in c["layers"]] == ["one"]
    assert "discourse" not in str((card.calibration, card.dev_scores))
    flags = ["--model", tmp_path / "m", "--threshold", 0]
    (record,) = records(bioextract("run", tmp_path / "one.jsonl", *flags).stdout)
    assert {relation["kind"] for relation in record["discourse"]} == {"Explicit"}
