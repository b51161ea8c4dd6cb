import gzip
import io
import os
import subprocess
import sys
import tarfile
import threading
import zipfile
from pathlib import Path

import pytest

from bioextract.errors import BioextractError
from bioextract.formats.reading import find_sources, read
from bioextract.formats.streams.cursor import LOOK_AHEAD_BYTES
from tests.exports import PAPER, files
from tests.inputs import EXPECTED, LAYOUTS, records_of, saved, texts, until_fault
from tests.shell import ROOT


def test_a_folder_is_listed_in_order_and_what_is_skipped_is_told(tmp_path):
    contents = {
        "b/n2.xml.gz": gzip.compress(LAYOUTS["medline.xml"].encode()),
        "b/n2.xml.gz.md5": "MD5(n2.xml.gz)= 0",
        "b/README.txt": "About these files.",
        "a/export": LAYOUTS["a.nbib"],
        "a/notes.md": "Not a document.",
        "a/pmids.txt": "31452104\n31452105\n",
        "a/prices.csv": "item,price\n",
        "a/export.bak": LAYOUTS["a.nbib"],
        "a/.hidden/x.jsonl": LAYOUTS["a.jsonl"],
        "c/d.txt": "p53",
        "c/d.a1": "T1\tGene 0 3\tp53\n",
        "c/e.txt.gz": gzip.compress(b"Plain."),
        "LICENSE": "Free.",
    }
    for name, content in contents.items():
        saved(tmp_path / name, content)
    (tmp_path / "c/loop").symlink_to(tmp_path)
    skipped = []
    sources = find_sources([tmp_path], on_skip=skipped.append)
    assert [str(s.name) for s in sources] == ["a/export", "b/n2.xml.gz", "c/d.txt", "c/e.txt.gz"]
    assert [path.name for path in skipped] == ["export.bak", "notes.md", "pmids.txt", "prices.csv"]
    assert [path.name for path in sources[2].files] == ["d.txt", "d.a1"]
    found = [texts(source.records()) for source in reversed(sources)]
    assert found == [[("e", "Plain.")], [("d", "p53")], EXPECTED, EXPECTED]


@pytest.mark.parametrize("name", ["a.xml.gz", "a.tsv.gz", "a.gz", "a.txt.gz", "a-ent.tsv.gz"])
@pytest.mark.parametrize("content", [b"", b"\x1f\x8b\x08", b"\x1f\x8b" + b"\xff" * 40])
def test_a_damaged_file_fails_when_it_is_read_and_not_when_it_is_listed(tmp_path, name, content):
    saved(tmp_path / name, content)
    saved(tmp_path / "b.jsonl", LAYOUTS["a.jsonl"])
    damaged, good = find_sources([tmp_path])
    assert texts(good.records()) == EXPECTED
    with pytest.raises(BioextractError, match=name):
        list(damaged.records())


@pytest.mark.parametrize("name", ["a.jsonl", "a.csv", "medline.xml", "array.json", "a.txt"])
def test_a_pipe_is_opened_once_and_its_records_come_before_it_ends(tmp_path, name):
    os.mkfifo(pipe := tmp_path / name)
    (source,) = find_sources([pipe])
    assert source.files == ()
    has_read, waited = threading.Event(), []

    def write():
        with pipe.open("wb", buffering=0) as stream:
            stream.write(LAYOUTS.get(name, LAYOUTS["a.jsonl"]).encode())
            if name == "array.json":  # its one line is looked into so far, to tell the format
                stream.write(b" " * LOOK_AHEAD_BYTES)
            waited.append(has_read.wait(20))

    (writer := threading.Thread(target=write)).start()
    records = source.records()
    found = [next(records), next(records)]
    has_read.set()
    assert texts([*found, *records]) == EXPECTED
    writer.join()
    assert waited == [True]


@pytest.mark.parametrize("path", ["-", "/dev/stdin"])
def test_plain_text_may_come_compressed_on_stdin(path):
    script = (
        "from pathlib import Path; from bioextract.formats.reading import read; "
        f"print([(d.id, d.text) for d in read([Path({path!r})])])"
    )
    content = gzip.compress(b"One.")
    output = subprocess.check_output([sys.executable, "-c", script], input=content, cwd=ROOT)
    assert output.strip() == b"[('stdin', 'One.')]"


@pytest.mark.parametrize(
    "text",
    [
        "[Urology].\nA review.",
        "{beta}-catenin binds.",
        "<i>TP53</i> is mutated in <i>many</i>",
        "<p>A paragraph.</p>",
        "Title\nAbstract\nWe show this, that and more.\nIt is new, true and good.",
        "We read the title, abstract, and full text of each paper.",
        "1. Introduction\nSee PMID: 11.\n2. Methods",
        "# text mining\n\nNotes.",
        "\tAn indented paragraph of prose.\n\tAnd another one of them.",
    ],
)
def test_prose_that_looks_like_a_format_is_plain_text(tmp_path, text):
    assert texts(records_of(tmp_path / "a.md", text)) == [("a", text)]


@pytest.mark.parametrize("first", ['{"id": 1, "text": "cut', 'ext": "x"}', "Saving...", '{"a": ['])
def test_jsonl_with_a_broken_first_line_is_still_jsonl(tmp_path, first):
    broken, *rest = records_of(tmp_path / "a", f"{first}\n{LAYOUTS['a.jsonl']}")
    assert (broken.line, broken.content, texts(rest)) == (1, first.encode(), EXPECTED)


def packed(kind):
    stream = io.BytesIO()
    if kind == "zip":
        with zipfile.ZipFile(stream, "w") as archive:
            archive.writestr("a.jsonl", LAYOUTS["a.jsonl"])
        return stream.getvalue()
    with tarfile.open(fileobj=stream, mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("a.jsonl"))
    return stream.getvalue()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"%PDF-1.7\n", "PDF"),
        (b"PAR1\x15\x04", "Parquet"),
        (packed("zip"), "zip"),
        (packed("tar"), "tar"),
        (bytes(range(256)), "binary"),
        (b"<!DOCTYPE html><html><article>Sign in</article></html>", "web page"),
        (b"<?xml version='1.0'?><eFetchResult><ERROR>x</ERROR></eFetchResult>", "ERROR"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unknown_format_is_an_error_that_says_what_it_is(tmp_path, content, cause):
    for name in ("a", "a.txt", "a.csv", "a.jsonl"):
        found, message = until_fault(tmp_path / name, content)
        assert not found and cause in message.removeprefix(str(tmp_path))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("1. Gut. 2020.\n\nT.\n\nA.\n\nPMID: 11\n\n\n2. Gut. 2021.\n\nU.\n", "Abstract (text)"),
        ("31452104\r\n31452105\r\n", "list of ids"),
        ("%0 Journal Article\n%T T.\n", "EndNote"),
    ],
)
def test_an_export_of_many_citations_is_not_read_as_one_text(tmp_path, content, cause):
    found, message = until_fault(tmp_path / "a.txt", content)
    assert not found and cause in message


def test_a_users_table_named_abstracts_is_not_taken_for_chemprot(tmp_path):
    saved(tmp_path / "abstracts.tsv", LAYOUTS["a.tsv"])
    assert texts(read([tmp_path])) == EXPECTED


def test_several_sets_of_compressed_chemprot_tables_are_each_one_source(tmp_path):
    for name in "ab":
        for key, content in files("chemprot-tables", PAPER).items():
            saved(tmp_path / f"{name}{key}.gz", gzip.compress(content))
    for inputs in ([tmp_path], sorted(tmp_path.iterdir())):
        sources = find_sources(inputs, on_skip=pytest.fail)
        assert [len(source.files) for source in sources] == [3, 3]
        (document,) = sources[1].records()
        assert [relation.negated for relation in document.relations] == [False, True]


def test_a_rejected_document_brings_the_file_that_is_at_fault(tmp_path):
    saved(tmp_path / "a.a1", "T1\tGene 0 3\tp63\n")
    (record,) = records_of(tmp_path / "a.txt", "p53")
    assert (Path(record.source).name, record.content) == ("a.a1", b"T1\tGene 0 3\tp63\n")


def test_a_file_name_that_is_not_utf8_gives_an_id_that_can_be_written(tmp_path):
    assert texts(records_of(tmp_path / os.fsdecode(b"caf\xe9.txt"), "x")) == [("caf%E9", "x")]
