import base64
import gzip
import json

import pytest

from tests.batch.stand_in import CHUNK, abstracts, run
from tests.shell import bioextract, lines, records


@pytest.mark.parametrize(
    ("text", "cause"), [("die", "signal 9"), ("raise", "ZeroDivisionError"), ("hang", "no answer")]
)
def test_a_record_that_fails_its_worker_is_rejected_alone(tmp_path, text, cause):
    before, after = abstracts(CHUNK + 2), abstracts(2 * CHUNK, 100)
    fatal, rejects = {"id": "x", "text": f"{text} IL2"}, tmp_path / "rejects.jsonl"
    environment = {"PATIENCE": "3"} if text == "hang" else {}
    stdin = before + lines(fatal) + after
    result = run("--rejects", rejects, stdin=stdin, status=3, environment=environment)
    assert result.stdout == run(stdin=before + "{\n" + after, status=3).stdout
    (rejected,) = records(rejects.read_text())
    assert (rejected["line"], cause in rejected["cause"]) == (CHUNK + 3, True)
    assert json.loads(rejected["record"]).items() >= fatal.items()


def test_workers_that_fail_on_everything_blame_no_record():
    result = run(stdin=abstracts(3), status=1, environment={"NAP": "not a number"})
    assert "fail whatever the record" in result.stderr and "Rejected" not in result.stderr


def test_rejects_hold_each_record_whole_with_its_cause(tmp_path):
    source, rejects = tmp_path / "a.jsonl", tmp_path / "rejects.jsonl.gz"
    bad = [b'{"id": "b", "text": "' + b"x" * 99_999, b'{"\xc3\xa9": \x81\xff']
    source.write_bytes(abstracts(2).encode() + b"\n".join(bad) + b"\n" + abstracts(1, 7).encode())
    result = bioextract("convert", source, "--rejects", rejects, status=3)
    assert [record["id"] for record in records(result.stdout)] == ["0", "1", "7"]
    long, binary = records(gzip.decompress(rejects.read_bytes()).decode())
    assert (long["source"], long["line"], long["record"]) == (str(source), 3, bad[0].decode())
    assert "JSON" in long["cause"] and base64.b64decode(binary["record_base64"]) == bad[1]


def test_strict_stops_at_the_first_rejected_record(tmp_path):
    stdin = abstracts(2) + "{\n" + abstracts(50, 2) + "{\n"
    result = run("--strict", "--rejects", tmp_path / "bad", stdin=stdin, status=1)
    assert [record["id"] for record in records(result.stdout)] == ["0", "1"]
    assert "--strict stopped at <stdin>:3" in result.stderr
    assert len(records((tmp_path / "bad").read_text())) == 1


def test_a_truncated_archive_fails_and_the_report_says_so(tmp_path):
    source, report = tmp_path / "a.jsonl.gz", tmp_path / "report.json"
    source.write_bytes(gzip.compress(abstracts(3000).encode())[:-2000])
    assert "a.jsonl.gz" in bioextract("convert", source, "--report", report, status=1).stderr
    found = json.loads(report.read_text())
    assert (found["status"], len(found["errors"])) == ("failed", 1)


def test_the_report_has_counts_timings_and_versions(tmp_path):
    stdin = abstracts(5) + "{\n" + lines({"id": "9", "deleted": True})
    run("--report", tmp_path / "report.json", stdin=stdin, status=3)
    report = json.loads((tmp_path / "report.json").read_text())
    assert (report["format"], report["status"]) == (1, "done")
    expected = {"documents": 5, "deleted": 1, "rejected": 1, "cut_short": 0, "entities": 10}
    assert report["counts"].items() >= expected.items()
    assert report["timings"]["seconds"] > 0 and report["settings"]["dtype"] == "fp32"
    assert {"bioextract", "python", "torch", "model_sha256"} <= report["versions"].keys()


@pytest.mark.parametrize("option", ["-o", "--rejects", "--report"])
def test_nothing_overwrites_an_input_or_without_force_another_file(tmp_path, option):
    source, link, other = tmp_path / "a.jsonl", tmp_path / "link", tmp_path / "notes"
    source.write_text(abstracts(1))
    other.write_text("mine")
    link.hardlink_to(source)
    bioextract("convert", source, option, link, "--force", status=2)
    assert "--force" in bioextract("convert", source, option, other, status=1).stderr
    assert (source.read_text(), other.read_text()) == (abstracts(1), "mine")
