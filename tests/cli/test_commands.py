import json
import runpy
import shutil
import subprocess
import sys
import zipfile

import pytest

from bioextract.card import find_model
from tests.shell import EXAMPLES, ROOT, bioextract, lines, records

ANNOTATED = {"id": "1", "text": "p53", "entities": [{"type": "Gene", "start": 0, "end": 3}]}
SCORED = ANNOTATED | {"entities": [ANNOTATED["entities"][0] | {"score": 0.5}]}


@pytest.mark.parametrize("arguments", ["--help", "models", "convert {0}", "score {0} {0} --curve"])
def test_light_commands_do_not_import_torch(arguments, tmp_path):
    path = tmp_path / "a.jsonl"
    path.write_text(lines(SCORED))
    traced = [sys.executable, "-X", "importtime", "-m", "bioextract"]
    arguments = [argument.format(path) for argument in arguments.split()]
    result = subprocess.run([*traced, *arguments], capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "click" in imported and not {"torch", "matplotlib"} & imported


def test_convert_overwrites_earlier_output_only_by_force(tmp_path):
    path = tmp_path / "out.jsonl.gz"
    bioextract("convert", EXAMPLES, "-o", path)
    assert "--force" in bioextract("convert", "-", "-o", path, status=1).stderr
    bioextract("convert", "-", "-o", path, "--force", stdin=lines(ANNOTATED))
    (record,) = records(bioextract("convert", path).stdout)
    assert record["entities"] == [ANNOTATED["entities"][0] | {"id": "T1", "text": "p53"}]


def test_models_lists_schemas_scores_and_terms():
    model = json.loads(bioextract("models", "--json").stdout)["en"]
    assert len(model["schemas"]["drugprot"]["relations"]) == 13
    assert model["dev_scores"] and all(corpus["terms"] for corpus in model["corpora"])
    assert "CC BY 3.0" in bioextract("models").stdout


def test_a_model_of_a_later_format_or_a_damaged_one_is_a_clear_error(tmp_path):
    config = json.loads((find_model("en") / "config.json").read_text("utf-8"))
    for version, message in ((1, "is damaged"), (2, "upgrade bioextract")):
        (tmp_path / "config.json").write_text(json.dumps(config | {"format": version}))
        assert message in bioextract("run", EXAMPLES, "--model", tmp_path, status=1).stderr


def test_the_man_pages_are_current():
    expected = runpy.run_path(str(ROOT / "man" / "generate.py"))["pages"]()
    found = {page.name: page.read_text("utf-8") for page in ROOT.glob("man/*.1")}
    assert found == expected, "run `make man`"


def test_the_wheel_holds_the_model_and_runs_outside_the_checkout(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "build", "*.egg-info"))
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, source]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    assert list(site.glob("*.data/data/share/man/man1/bioextract-run.1"))

    def installed(*arguments):
        call = [sys.executable, "-m", "bioextract", *arguments]
        return subprocess.run(call, cwd=site, check=True, capture_output=True, text=True).stdout

    assert json.loads(installed("models", "--json"))["en"]["path"].startswith(str(site))
    assert records(installed("run", "--jobs", "1", EXAMPLES))[0]["relations"]


def test_markup_and_escape_codes_reach_the_terminal_as_text(tmp_path):
    odd, shown = "[3H][/i]\x1b[2J:smile:", r"[3H][/i]\x1b[2J:smile:"
    gold = tmp_path / "gold.jsonl"
    gold.write_text(
        lines(ANNOTATED | {"id": odd, "entities": [{"type": odd, "start": 0, "end": 3}]})
    )
    scored = bioextract("score", "-", gold, stdin=lines(ANNOTATED))
    twice = lines(*[ANNOTATED | {"id": odd}] * 2)
    converted = bioextract("convert", "-", "--format", "brat", "-o", tmp_path / "out", stdin=twice)
    refused = bioextract("convert", "-", stdin=lines({odd: 1}), status=1)
    for said in (scored.stdout, scored.stderr, converted.stderr, refused.stderr):
        assert shown in said and "\x1b" not in said
