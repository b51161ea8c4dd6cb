import json
import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import conllu
import pytest

from bioextract.batch.chunks import CHUNK_RECORDS
from bioextract.formats import jsonl
from tests import toy
from tests.shell import EXAMPLES, bioextract, command, lines, records


@pytest.fixture(scope="module")
def dump(tmp_path_factory):
    """Five chunks of toy documents."""
    generator = random.Random(1)
    builders = [toy.drug_document, toy.gene_document]
    documents = (builders[n % 2](str(n), generator) for n in range(4 * CHUNK_RECORDS + 9))
    path = tmp_path_factory.mktemp("dump") / "dump.jsonl"
    path.write_text("".join(map(jsonl.render, documents)))
    return path


def test_the_examples_come_back_in_order_with_exact_offsets():
    result = bioextract("run", EXAMPLES)
    found, sources = records(result.stdout), records(EXAMPLES.read_text("utf-8"))
    assert [r["text"] for r in found] == [f"{s['title']}\n{s['abstract']}" for s in sources]
    assert list(found[0]) == [
        "format",
        "id",
        "text",
        "sentences",
        "entities",
        "relations",
        "events",
        "discourse",
    ]
    assert found[0]["relations"] and found[1]["events"] and not found[-1]["events"]
    for record in found:
        for span in record["entities"] + [event["trigger"] for event in record["events"]]:
            assert record["text"][span["start"] : span["end"]] == span["text"]
    assert result.stderr.startswith("5 documents in ")
    assert bioextract("run", "--jobs", 1, stdin=result.stdout).stdout == result.stdout


def test_the_bytes_do_not_depend_on_the_jobs(toy_model, dump):
    one, three = (bioextract("run", dump, "--model", toy_model, "-j", n).stdout for n in (1, 3))
    assert one == three
    assert [record["id"] for record in records(one)] == [str(n) for n in range(one.count("\n"))]


def test_a_bad_line_is_reported_and_the_rest_is_done(toy_model):
    stdin = lines({"id": 1, "text": "ABC"}) + "{\x1b[31m\n" + lines({"id": 3, "deleted": True})
    result = bioextract("run", "--model", toy_model, stdin=stdin, status=3)
    first, deleted = records(result.stdout)
    assert (first["id"], deleted) == ("1", {"format": 1, "id": "3", "deleted": True})
    assert "<stdin>:2: not valid JSON" in result.stderr and "1 rejected" in result.stderr


def test_standoff_from_given_entities_is_scored_against_its_gold(toy_model, toy_data, tmp_path):
    gold, predicted = tmp_path / "gold", tmp_path / "pred"
    bioextract("convert", toy_data / "genes-dev.jsonl", "--format", "standoff", "-o", gold)
    options = ["--model", toy_model, "--schema", "ge", "--given-entities", "--format", "standoff"]
    bioextract("run", gold, *options, "-o", predicted)
    report = json.loads(bioextract("score", predicted, gold, "--schema", "ge", "--json").stdout)
    assert report["entities"]["f1"] == 100 and report["events"]["f1"] > 90
    assert "Gene_expression" in bioextract("score", predicted, gold, "--schema", "ge").stdout


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--layers", "entity"], "there is no layer 'entity'"),
        (["--threshold", "events=2"], "not between 0 and 1"),
        (["--threshold", "nan"], "not between 0 and 1"),
        (["--schema", "nope"], "it has anatem, bc5cdr, biored, chemprot"),
        (["--model", "nope"], "neither a shipped model"),
        (["--device", "cuda:99"], "there is no device cuda:99"),
        (["--format", "standoff"], "name their folder with -o"),
        (["-o", EXAMPLES, "--force"], "would change the input"),
    ],
)
def test_bad_usage_exits_2(options, message):
    assert message in bioextract("run", EXAMPLES, *options, status=2).stderr


def descendants(group):
    def alive(stat):
        try:
            state, _, found = stat.read_text().rpartition(")")[2].split()[:3]
        except OSError:
            return False
        return int(found) == group and state != "Z"

    return [stat for stat in Path("/proc").glob("[0-9]*/stat") if alive(stat)]


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize(("how", "status"), [("ctrl-c", 130), ("close", 0), ("kill", -9)])
def test_no_worker_outlives_an_early_end(toy_model, dump, how, status):
    arguments = command("run", dump, "--model", toy_model, "--jobs", 2, "--device", "cpu")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(arguments, start_new_session=True, **pipes) as process:
        process.stdout.readline()
        assert len(descendants(process.pid)) >= 3
        if how == "ctrl-c":
            os.killpg(process.pid, signal.SIGINT)
            process.stdout.read()
        elif how == "close":
            process.stdout.close()
        else:
            process.kill()
        assert process.wait(60) == status
        deadline = time.monotonic() + 30
        while descendants(process.pid) and time.monotonic() < deadline:
            time.sleep(0.1)
        assert descendants(process.pid) == []
        assert how == "kill" or process.stderr.read() == b""


def test_conllu_keeps_its_words_and_gains_a_forest():
    words = ["IL-2", "-", "induced growth", "stops"]
    rows = "".join(f"{n}\t{word}" + "\t_" * 8 + "\n" for n, word in enumerate(words, 1))
    result = bioextract("run", "--format", "conllu", "--k", 3, "--jobs", 1, stdin=rows)
    (sentence,) = conllu.parse(result.stdout)
    assert [token["form"] for token in sentence] == words
    assert all((token["deprel"], token["head"]) in token["deps"] for token in sentence)
    assert sum(len(token["deps"]) for token in sentence) > len(words)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--forest tree --gamma 0.1", "--gamma belongs to --forest edgewise"),
        ("--gamma 0.1 --k 2", "--k belongs to --forest kbest"),
        ("--gamma nan", "--gamma"),
        ("--format conllu --layers events", "syntax layer alone"),
    ],
)
def test_options_that_contradict_each_other_are_bad_usage(options, message):
    assert message in bioextract("run", *options.split(), status=2).stderr
