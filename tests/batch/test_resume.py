import json
import random
import re
import resource
import signal
from contextlib import suppress
from functools import partial

import psutil
import pytest

from tests.batch.stand_in import abstracts, contents, finish, run, start, wait_until
from tests.shell import records

COUNT = 400
SLOW = {"NAP": "0.03"}
DUMP = abstracts(90) + "{broken\n" + abstracts(200, 90) + "[]\n" + abstracts(110)  # ids repeat


@pytest.fixture
def dump(tmp_path):
    (tmp_path / "dump.jsonl").write_text(DUMP)
    return tmp_path / "dump.jsonl"


def size(folder):
    total = 0
    for path in folder.rglob("*"):
        with suppress(OSError):
            total += path.stat().st_size * path.is_file()
    return total


def grown_to(folder, target):
    return lambda: size(folder) >= target


def stop_midway(arguments, folder, target=3000):
    with start(*arguments, environment=SLOW) as process:
        assert wait_until(grown_to(folder, target), process)
        process.kill()


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("out.jsonl", ""),
        ("out.jsonl.gz", ""),
        ("out.xml.zst", ""),
        ("out.json.xz", "--format bioc-json"),
        ("brat", "--format brat"),
        ("tables/", "--format chemprot"),
    ],
)
def test_a_run_that_is_killed_at_random_points_loses_and_repeats_nothing(
    dump, tmp_path, name, options
):
    def arguments(folder):
        return [dump, *options.split(), "-o", f"{folder}/{name}", "--rejects", folder / "bad"]

    whole, broken = tmp_path / "whole", tmp_path / "broken"
    run(*arguments(whole), status=3)
    generator, kills = random.Random(name), 0
    for share in (generator.uniform(n, n + 1) / 4 for n in range(3)):
        with start(*arguments(broken), "--resume", environment=SLOW) as process:
            wait_until(grown_to(broken, share * size(whole)), process)
            process.kill()
        kills += process.returncode == -signal.SIGKILL
    last = run(*arguments(broken), "--resume", "--jobs", 1, status=3)
    assert kills and re.search(r"; [1-9]\d* done before", last.stderr)
    assert contents(whole / name)
    assert contents(broken / name) == contents(whole / name)
    assert contents(broken / "bad") == contents(whole / "bad")


def test_workers_that_are_killed_at_random_points_change_nothing(dump, tmp_path):
    expected, out = run(dump, status=3).stdout, tmp_path / "out"
    options = ["-o", out / "a.jsonl", "--report", tmp_path / "report.json"]
    process, generator = start(dump, *options, environment=SLOW), random.Random(0)
    for share in sorted(generator.uniform(0.05, 0.6) for _ in range(4)):
        if wait_until(grown_to(out, share * len(expected)), process):
            with suppress(psutil.Error, IndexError):
                generator.choice(psutil.Process(process.pid).children()).kill()
    finish(process, status=3)
    assert (out / "a.jsonl").read_text() == expected
    assert json.loads((tmp_path / "report.json").read_text())["worker_faults"]


def test_a_full_disk_leaves_whole_records_and_is_resumed(dump, tmp_path):
    expected, out = run(dump, status=3).stdout, tmp_path / "out.jsonl"
    limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (30_000, 30_000))
    result = run(dump, "-o", out, status=1, preexec_fn=limit, environment=SLOW)
    assert f"cannot write {out}" in result.stderr
    assert 0 < len(records(out.read_text())) < COUNT
    assert "done before" in run(dump, "-o", out, "--resume", status=3).stderr
    assert out.read_text() == expected


def test_a_pipe_is_resumed_if_it_gives_the_same_records(dump, tmp_path):
    out = tmp_path / "out" / "a.jsonl"
    with dump.open() as stdin, start("-o", out, stdin=stdin, environment=SLOW) as process:
        assert wait_until(grown_to(out.parent, 30_000), process)
        process.kill()
    other = DUMP.replace("IL0 ", "IL-0 ")
    assert "the input changed" in run("-o", out, "--resume", stdin=other, status=1).stderr
    run("-o", out, "--resume", stdin=DUMP, status=3)
    assert out.read_text() == run(dump, status=3).stdout


def test_resuming_refuses_any_change_and_then_harms_nothing(dump, tmp_path):
    out = tmp_path / "out" / "a.jsonl"
    stop_midway([dump, "-o", out], out.parent, 30_000)
    before = out.read_bytes()

    def refusal(*options):
        message = run(dump, "-o", out, *options, status=1).stderr
        assert out.read_bytes() == before
        return message

    assert "add --resume" in refusal()
    assert "--threshold was not given" in refusal("--resume", "--threshold", 0.9)
    assert "--dtype was fp32 and is int8" in refusal("--resume", "--dtype", "int8")
    assert "the model changed" in refusal("--resume", "--model", "ru")
    dump.write_text(DUMP + abstracts(1))
    assert "the input changed" in refusal("--resume")
    dump.write_text(DUMP)
    out.write_bytes(before := before.replace(b"IL1 ", b"IL2 "))
    assert "lacks what was written" in refusal("--resume")
    run(dump, "-o", out, "--force", status=3)
    assert len(records(out.read_text())) == COUNT


def test_a_resumed_run_keeps_its_dtype_on_other_hardware(dump, tmp_path):
    out, report = tmp_path / "out" / "a.jsonl", tmp_path / "report.json"
    stop_midway([dump, "-o", out], out.parent)
    run(dump, "-o", out, "--resume", "--report", report, status=3, environment={"FASTEST": "bf16"})
    assert json.loads(report.read_text())["settings"]["dtype"] == "fp32"


def test_resuming_a_finished_run_does_nothing(dump, tmp_path):
    out = tmp_path / "a.jsonl"
    run(dump, "-o", out, status=3)
    before = out.stat().st_mtime_ns
    assert f"{COUNT} done before" in run(dump, "-o", out, "--resume", status=3).stderr
    assert out.stat().st_mtime_ns == before


def test_two_runs_never_share_an_output(dump, tmp_path):
    out = tmp_path / "out" / "a.jsonl"
    with start(dump, "-o", out, environment={"NAP": "60"}) as first:
        assert wait_until(out.exists, first)
        assert "another run is writing" in run(dump, "-o", out, "--resume", status=1).stderr
        first.kill()


def test_state_of_a_later_format_asks_for_an_upgrade(dump, tmp_path):
    run(dump, "-o", tmp_path / "a.jsonl", status=3)
    (tmp_path / ".a.jsonl.resume").write_text('{"format": 2}')
    assert "upgrade" in run(dump, "-o", tmp_path / "a.jsonl", "--resume", status=1).stderr
