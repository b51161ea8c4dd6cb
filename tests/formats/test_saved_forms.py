import bz2
import codecs
import gzip
import lzma

import pytest

from bioextract.formats.streams import compression
from tests.inputs import (
    EXPECTED,
    LAYOUTS,
    PAPERS,
    citation,
    json_lines,
    layouts,
    medline,
    records_of,
    texts,
    until_fault,
    warnings,
)

ARCHIVES = {
    "gzip": gzip.compress,
    "bzip2": bz2.compress,
    "xz": lzma.compress,
    "zstd": compression.zstd.compress,
}
FORMS = {
    "clean": str.encode,
    "BOM": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CRCRLF": lambda text: text.replace("\n", "\r\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "blank lines": lambda text: ("\n \n" + text.replace("\n", "\n\n")).encode(),
    "no last line end": lambda text: text.rstrip().encode(),
    "gzip twice": lambda text: gzip.compress(gzip.compress(text.encode())),
    **{
        f"{mark!a} {name}": lambda text, mark=mark, name=name: (mark + text).encode(name)
        for name in ("utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")
        for mark in ("", "\ufeff")
    },
    **{name: lambda text, pack=pack: pack(text.encode()) for name, pack in ARCHIVES.items()},
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_every_saved_form_gives_the_clean_result(tmp_path, name):
    for form, save in FORMS.items():
        found = records_of(tmp_path / name, save(LAYOUTS[name]))
        assert (texts(found), warnings(found)) == (EXPECTED, []), form
        assert {record.origin.source for record in found} == {str(tmp_path / name)}


@pytest.mark.parametrize("name", LAYOUTS)
def test_content_decides_and_not_the_name(tmp_path, name):
    for wrong in ("a.txt", "a", "a.gz", "a.csv", "a.jsonl", "a.xml"):
        assert texts(records_of(tmp_path / wrong, LAYOUTS[name])) == EXPECTED, wrong


@pytest.mark.parametrize("name", LAYOUTS)
def test_bytes_may_arrive_in_any_portions(tmp_path, monkeypatch, name):
    for size in (1, 2, 7):
        monkeypatch.setattr(compression, "CHUNK_BYTES", size)
        for form in ("BOM", "CRLF", "CR", "gzip", "xz", "'' utf-16-le"):
            assert texts(records_of(tmp_path / name, FORMS[form](LAYOUTS[name]))) == EXPECTED, form


@pytest.mark.parametrize("name", LAYOUTS)
def test_files_may_be_joined_with_their_byte_order_marks(tmp_path, name):
    content = LAYOUTS[name].encode("utf-8-sig")
    assert texts(records_of(tmp_path / name, content * 2)) == EXPECTED * 2


@pytest.mark.parametrize("name", ["a.jsonl", "array.json", "a.csv", "medline.xml", "a.nbib"])
def test_windows_1252_is_read_with_one_warning(tmp_path, name):
    found = records_of(tmp_path / name, LAYOUTS[name].encode("cp1252"))
    assert texts(found) == EXPECTED
    (warning,) = warnings(found)
    assert "Windows-1252" in warning and "'é'" in warning


@pytest.mark.parametrize("name", ["a.jsonl", "array.json", "a.csv", "medline.xml", "a.nbib"])
def test_a_damaged_byte_in_utf8_costs_its_record(tmp_path, name):
    content = layouts([*PAPERS, PAPERS[0]])[name].encode().replace(b"Aspirin", b"Asp\xe9rin")
    first, damaged, last = records_of(tmp_path / name, content)
    assert texts([first, last]) == [EXPECTED[0]] * 2
    assert "not UTF-8" in damaged.cause and b"Asp\xe9rin" in damaged.content


def test_another_alphabet_is_not_taken_for_windows_1252(tmp_path):
    (record,) = records_of(tmp_path / "a.csv", "id,text\n1,Аспирин и боль\n".encode("cp1251"))
    assert "not UTF-8" in record.cause


@pytest.mark.parametrize(("encoding", "word"), [("ISO-8859-1", "Sjögren"), ("KOI8-R", "боль")])
def test_xml_is_read_in_the_encoding_that_it_declares(tmp_path, encoding, word):
    content = medline(citation(title=word)).replace("UTF-8", encoding).encode(encoding)
    found = records_of(tmp_path / "a.xml", content)
    assert (texts(found), warnings(found)) == ([("1", f"{word}\nA.")], [])


@pytest.mark.parametrize("kind", ARCHIVES)
def test_an_archive_that_is_cut_anywhere_is_an_error(tmp_path, kind):
    archive = ARCHIVES[kind](LAYOUTS["a.jsonl"].encode())
    for size in range(len(archive)):
        found, message = until_fault(tmp_path / "a.gz", archive[:size])
        assert texts(found) == EXPECTED[: len(found)]
        assert "a.gz" in message and ("truncated" if size else "empty") in message


@pytest.mark.parametrize("kind", ARCHIVES)
@pytest.mark.parametrize("name", ["a.jsonl", "a.csv", "medline.xml", "array.json"])
def test_a_damaged_later_member_is_an_error_after_the_records_before_it(tmp_path, kind, name):
    member = ARCHIVES[kind](LAYOUTS[name].encode())
    assert texts(records_of(tmp_path / name, member + b"\0" * 4 + member)) == EXPECTED * 2
    for rest in (b"x" + member[1:], member[:7] + b"\xff" * 30, member[:1]):
        found, message = until_fault(tmp_path / name, member + rest)
        assert texts(found) == EXPECTED and "archive" in message


def test_zstd_may_start_with_a_skippable_frame(tmp_path):
    content = b"\x50\x2a\x4d\x18\x02\0\0\0ab" + ARCHIVES["zstd"](json_lines(PAPERS).encode())
    assert texts(records_of(tmp_path / "a", content)) == EXPECTED


def test_plain_text_keeps_its_line_ends_and_a_text_with_annotations_its_mark_too(tmp_path):
    content = codecs.BOM_UTF8 + b"One.\r\nTwo."
    assert texts(records_of(tmp_path / "a.txt", content)) == [("a", "One.\r\nTwo.")]
    (tmp_path / "a.a1").write_text("T1\tX 7 10\tTwo\n")
    assert texts(records_of(tmp_path / "a.txt", content)) == [("a", "\ufeffOne.\r\nTwo.")]
