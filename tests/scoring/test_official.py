"""The counts of the official scorers, on the predictions that they were run on."""

import json
import re
from collections import Counter
from dataclasses import replace

import pytest
from click.testing import CliRunner

from bioextract.cli import main
from bioextract.formats.reading import read_strictly
from bioextract.scoring.counts import Counts, summed
from bioextract.scoring.events import Matching, score_events
from bioextract.scoring.report import score
from tests.shell import bioextract

COUNTS = ("gold", "matched_gold", "predicted", "matched_predicted")
OPTIONS = {
    "whole": "",
    "decomposed": "--decomposed",
    **{f"-t{task}": f"--task {task}" for task in (1, 2, 3)},
    "strict": "--span strict --recursive strict",
    "-s": "--recursive strict",
    "-p": "--span strict",
    "-sp": "",
    "-Sp": "--span ignore",
}
TASKS = ["whole -t1", "whole -t2", "whole -t3", "decomposed -t1", "decomposed -t2"]
MODES = [f"{task} {rules}" for task in TASKS for rules in ("strict", "-sp", "-Sp")]
MODES += ["whole -t1 -s", "whole -t1 -p"]
TABLES = {
    "whole -t1 strict": "t1.strict",
    "whole -t1 -sp": "t1.sp",
    "whole -t2 -sp": "t2.sp",
    "whole -t3 -sp": "t3.sp",
    "decomposed -t1 -sp": "t1.sp.decomposed",
    "decomposed -t2 -sp": "t2.sp.decomposed",
}


def events(predicted, gold, mode):
    options = " ".join(OPTIONS[word] for word in mode.split()).split()
    result = CliRunner().invoke(main, ["score", str(predicted), str(gold), "--json", *options])
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)["events"]


def counts(scores):
    return tuple(scores[key] for key in COUNTS)


def official(shared, row):
    readme = (shared / "scoring/ge11/README.md").read_text()
    return tuple(map(int, re.search(rf"\| {row} \|(.*)\|", readme)[1].split("|")))


def official_table(shared, name):
    """Its rows that count anything; a subtotal is named like SVT-TOTAL."""
    table = (shared / f"scoring/ge11/tables/{name}.txt").read_text()
    rows = re.findall(r"([\w-]+)[]=]* +(\d+) \( *(\d+)\) +(\d+) \( *(\d+)\)", table)
    return {
        label: tuple(map(int, row))
        for label, *row in rows
        if set(row) != {"0"} and label not in ("ALL-TOTAL", "MOD-TOTAL")
    }


@pytest.mark.parametrize("mode", MODES)
def test_ge11_counts(shared, mode):
    found = events(shared / "scoring/ge11/prediction", shared / "corpora/ge11/devel", mode)
    assert counts(found) == official(shared, mode)
    if mode in TABLES:
        rows = found["types"] | {f"{n}-TOTAL": row for n, row in found.get("groups", {}).items()}
        assert {n: counts(row) for n, row in rows.items()} == official_table(shared, TABLES[mode])


def test_ge11_gold_against_itself(shared):
    gold = list(read_strictly([shared / "corpora/ge11/devel"]))
    sizes = {(1, False): 3243, (2, False): 3250, (3, False): 459, (1, True): 3753, (2, True): 193}
    for (task, decomposed), size in sizes.items():
        matching = Matching(task=task, decomposed=decomposed)
        tally = summed(score_events(document, document, matching) for document in gold)
        assert tally.total == Counts(size, size, size, size)


def test_ge11_corner_cases(shared):
    cases = sorted((shared / "scoring/ge11/cases").iterdir())
    found = {case.name: counts(events(case / "pred", case / "gold", "-sp")) for case in cases}
    assert found and found == {case.name: official(shared, case.name) for case in cases}


@pytest.mark.parametrize("corpus", ["cg13", "pc13"])
def test_cg_and_pc_match_themselves_with_their_arguments_reversed_and_renumbered(shared, corpus):
    def turned(event):
        seen, args = Counter(), []
        for arg in reversed(event.args):
            seen[arg.base_role] += 1
            args.append(arg._replace(role=f"{arg.base_role}{seen[arg.base_role]}"))
        return replace(event, args=tuple(args))

    for gold in read_strictly([shared / "corpora" / corpus / "devel"]):
        predicted = replace(gold, events=tuple(map(turned, gold.events)))
        for matching in (Matching(False, False), Matching(task=2, decomposed=True)):
            total = score_events(predicted, gold, matching).total
            assert total == Counts(*[total.gold] * 4), gold.id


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
