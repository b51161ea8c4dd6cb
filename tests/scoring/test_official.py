"""The counts of the official scorers, on the predictions that they were run on."""

import json
import re
from dataclasses import astuple

import pytest

from bioextract.formats.reading import read_strictly
from bioextract.scoring.events import Matching
from bioextract.scoring.report import score
from tests.shell import bioextract

MODES = {"strict": (False, False), "-s": (True, False), "-p": (False, True), "-sp": (True, True)}


def events(predicted, gold, mode):
    sides = [list(read_strictly([path], allow_bare=True)) for path in (predicted, gold)]
    return score(*sides, matching=Matching(*MODES[mode])).layers["events"]


def official(shared, row):
    readme = (shared / "scoring/ge11/README.md").read_text()
    return tuple(map(int, re.search(rf"\| {row} \|(.*)\|", readme)[1].split("|")))


@pytest.mark.parametrize("mode", MODES)
def test_ge11_totals(shared, mode):
    tally = events(shared / "scoring/ge11/prediction", shared / "corpora/ge11/devel", mode)
    assert astuple(tally.total) == official(shared, f"whole -t1 {mode}")


@pytest.mark.parametrize("mode", ["strict", "-sp"])
def test_ge11_classes(shared, mode):
    table = (shared / f"scoring/ge11/tables/t1.{mode.lstrip('-')}.txt").read_text()
    rows = re.findall(r"^ +(\w+) +(\d+) \( *(\d+)\) +(\d+) \( *(\d+)\)", table, re.MULTILINE)
    tally = events(shared / "scoring/ge11/prediction", shared / "corpora/ge11/devel", mode)
    found = {label: astuple(counts) for label, counts in tally.types.items()}
    assert found == {label: tuple(map(int, counts)) for label, *counts in rows}


def test_ge11_corner_cases(shared):
    cases = sorted((shared / "scoring/ge11/cases").iterdir())
    found = {
        case.name: astuple(events(case / "pred", case / "gold", "-sp").total) for case in cases
    }
    assert found and found == {case.name: official(shared, case.name) for case in cases}


def test_the_chemprot_sample(shared):
    folder = shared / "corpora/chemprot/chemprot_sample"
    evaluation = (folder / "chemprot_sample_predictions_eval.txt").read_text()
    expected = dict(re.findall(r"(.+): +([\d.]+)", evaluation))
    result = bioextract("score", folder / "chemprot_sample_predictions.tsv", folder, "--json")
    found = json.loads(result.stdout)["relations"]
    keys = {"gold": "Total annotations", "predicted": "Total predictions", "matched_gold": "TP"}
    assert {key: found[key] for key in keys} == {k: int(expected[name]) for k, name in keys.items()}
    assert found["f1"] == round(100 * float(expected["F-score"]), 2)


@pytest.mark.parametrize("case", [1, 2, 3, 5])
def test_semevals_official_macro_f1(shared, case):
    folder = shared / "scoring/semeval2010"
    names = f"proposed_answer{case}.txt", f"answer_key{case}.txt"
    ours = score(*(list(read_strictly([folder / name], allow_bare=True)) for name in names))
    theirs = (folder / f"result_scores{case}.txt").read_text().partition("-- OFFICIAL")[2]
    relations = ours.to_json()["relations"]
    assert f"macro-averaged F1 = {relations['macro_f1']:.2f}%" in theirs
    by_type = re.findall(r"(\w+-\w+) :.*F1 = +([\d.]+)%", theirs)
    assert by_type and all(relations["types"][t]["f1"] == float(f1) for t, f1 in by_type)


def test_semevals_faulty_answers_are_refused(shared):
    folder = shared / "scoring/semeval2010"
    paths = folder / "proposed_answer4.txt", folder / "answer_key3.txt"
    said = bioextract("score", *paths, status=1).stderr
    assert said.count("19 labels") == 3 and "2 documents with the id 1" in said


def test_pgr_has_152_relations_once_corrected(shared):
    test = shared / "corpora/pgr/10_12_2018_corpus/test.tsv"
    scores = json.loads(bioextract("score", test, test, "--corrected", "--json").stdout)
    assert (scores["relations"]["gold"], scores["relations"]["predicted"]) == (152, 77)
