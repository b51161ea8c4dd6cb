"""A folder of dumps, and shards."""

import gzip
import json

import pytest

from tests.batch.stand_in import CHUNK, abstracts, contents, finish, run, start, wait_until
from tests.shell import bioextract, records


@pytest.fixture
def dumps(tmp_path):
    folder = tmp_path / "dumps"
    (folder / "updates").mkdir(parents=True)
    for number in range(5):
        content = abstracts(3 * CHUNK + number, 100 * number).encode()
        (folder / f"part{number}.json.gz").write_bytes(gzip.compress(content))
    (folder / "updates" / "part0.jsonl").write_text(abstracts(2, 1000))
    return folder


def test_next_week_only_the_new_files_are_done(dumps, tmp_path):
    out = tmp_path / "out"
    run(dumps, "-o", out)
    first = contents(out)
    assert sorted(first) == [*(f"part{n}.jsonl.gz" for n in range(5)), "updates/part0.jsonl"]
    assert first["part3.jsonl.gz"].decode() == run(dumps / "part3.json.gz").stdout
    times = {name: (out / name).stat().st_mtime_ns for name in first}
    (dumps / "part5.jsonl").write_text(abstracts(3, 500))
    (dumps / "part1.json.gz").touch()
    (out / "part2.jsonl.gz").unlink()
    assert "2 outputs written" in run(dumps, "-o", out).stderr
    changed = [name for name in first if (out / name).stat().st_mtime_ns != times[name]]
    assert changed == ["part2.jsonl.gz"]
    assert contents(out).items() >= first.items() and "part5.jsonl" in contents(out)
    assert "--threshold" in run(dumps, "-o", out, "--threshold", 0.9, status=1).stderr


def test_each_output_is_complete_or_absent_whenever_the_run_is_killed(dumps, tmp_path):
    whole, out = tmp_path / "whole", tmp_path / "out"
    run(dumps, "-o", whole)
    for name in ("part0.jsonl.gz", "part2.jsonl.gz"):
        with start(dumps, "-o", out, environment={"NAP": "0.1"}) as process:
            assert wait_until((out / name).exists, process)
            process.kill()
        assert contents(out).items() < contents(whole).items()
    run(dumps, "-o", out)
    assert contents(out) == contents(whole)


def test_a_truncated_file_has_no_output_and_stops_no_other(dumps, tmp_path):
    out, broken, rejects = tmp_path / "out", dumps / "part1.json.gz", tmp_path / "rejects"
    content = broken.read_bytes()
    broken.write_bytes(content[:-20])
    (dumps / "odd.jsonl").write_text(abstracts(1) + "{\n")
    assert "1 input of 7 failed" in run(dumps, "-o", out, "--rejects", rejects, status=1).stderr
    assert len(contents(out)) == 6 and not (out / "part1.jsonl.gz").exists()
    broken.write_bytes(content)
    run(dumps, "-o", out, "--rejects", rejects, status=3)
    assert contents(out)["part1.jsonl.gz"].decode() == run(broken).stdout
    assert [record["record"] for record in records(rejects.read_text())] == ["{"]


def test_an_output_is_kept_if_its_input_changed_or_it_is_not_ours(dumps, tmp_path):
    out = tmp_path / "out"
    out.mkdir()
    (out / "part0.jsonl.gz").write_bytes(gzip.compress(b"mine"))
    assert "nothing shows" in bioextract("convert", dumps, "-o", out, status=1).stderr
    before = contents(out)
    (dumps / "updates" / "part0.jsonl").write_text(abstracts(3))
    assert "is out of date" in bioextract("convert", dumps, "-o", out, status=1).stderr
    assert contents(out) == before and before["part0.jsonl.gz"] == b"mine"


def test_inputs_that_differ_in_their_suffix_alone_have_an_output_each(tmp_path):
    (dumps := tmp_path / "dumps").mkdir()
    (dumps / "a.jsonl").write_text(abstracts(1))
    bioextract("convert", dumps, "-o", tmp_path / "out")
    (dumps / "a.csv").write_text("id,text\n7,p53\n")
    bioextract("convert", dumps, "-o", tmp_path / "out")
    ids = {name: json.loads(data)["id"] for name, data in contents(tmp_path / "out").items()}
    assert ids == {"a.jsonl": "0", "a.csv.jsonl": "7"}


def test_shards_of_a_folder_share_one_output_folder(dumps, tmp_path):
    run(dumps, "-o", tmp_path / "whole")
    shards = [start(dumps, "-o", tmp_path / "out", "--shard", f"{n}/3") for n in (1, 2, 3)]
    written = [int(finish(shard).stderr.splitlines()[-1].split()[0]) for shard in shards]
    assert sum(written) == 6 and max(written) < 6
    assert contents(tmp_path / "out") == contents(tmp_path / "whole")


def test_shards_of_one_file_take_whole_chunks(tmp_path):
    source = tmp_path / "a.jsonl"
    source.write_text(abstracts(7 * CHUNK + 3))
    for number in range(3):
        run(source, "-o", f"{tmp_path}/out/", "--shard", f"{number}/3")
    found = contents(tmp_path / "out")
    assert sorted(found) == [f"a.shard-{n}-of-3.jsonl" for n in (1, 2, 3)]
    assert all(found.values())
    joined = b"".join(found.values()).decode()
    assert sorted(joined.splitlines()) == sorted(run(source).stdout.splitlines())


@pytest.mark.parametrize("shard", ["4/3", "1/0", "1", "a/b"])
def test_a_shard_that_cannot_be_is_bad_usage(shard):
    assert "is not I/N" in bioextract("run", "--shard", shard, status=2).stderr
