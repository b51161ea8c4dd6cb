import tracemalloc

import pytest

from bioextract.formats import limits
from bioextract.formats.reading import read
from tests.inputs import EXPECTED, PAPERS, citation, layouts, medline, records_of, saved, texts

NAMES = ["a.jsonl", "array.json", "pretty.json", "a.csv", "medline.xml", "a.nbib", "a.pubtator"]


def around(abstract):
    return layouts([PAPERS[0], {"pmid": "5", "title": "T", "abstract": abstract}, PAPERS[1]])


def peak_and_records(path, keep=lambda record: record):
    tracemalloc.start()
    try:
        found = [kept for record in read([path]) if (kept := keep(record))]
        return tracemalloc.get_traced_memory()[1], found
    finally:
        tracemalloc.stop()


@pytest.fixture(scope="module")
def longest():
    return around("€" * (limits.MAX_TEXT_CHARACTERS - 2))


@pytest.mark.parametrize("name", ["a.jsonl", "array.json", "a.csv", "medline.xml", "a.nbib"])
def test_the_longest_text_passes_and_one_character_more_does_not(tmp_path, longest, name):
    assert len(records_of(tmp_path / name, longest[name])[1].text) == limits.MAX_TEXT_CHARACTERS
    found = records_of(tmp_path / name, longest[name].replace("€", "x€", 1))
    assert texts(found) == [EXPECTED[0], limits.TOO_LONG, EXPECTED[1]] and found[1].is_whole


@pytest.mark.parametrize("beside", ["a.md", "a.a1"])
def test_the_limit_holds_for_a_file_of_text(tmp_path, beside):
    saved(tmp_path / beside, "")
    text = "x" * limits.MAX_TEXT_CHARACTERS
    assert len(records_of(tmp_path / "a.txt", text)[0].text) == len(text)
    assert records_of(tmp_path / "a.txt", text + "x")[0].cause == limits.TOO_LONG


@pytest.fixture(scope="module")
def oversized():
    return around("x" * 12_000_000)


@pytest.mark.parametrize("name", NAMES)
def test_a_record_over_the_limit_is_never_held_whole(tmp_path, monkeypatch, oversized, name):
    monkeypatch.setattr(limits, "MAX_RECORD_BYTES", 500_000)
    peak, found = peak_and_records(saved(tmp_path / name, oversized[name]))
    assert texts(found) == [EXPECTED[0], limits.TOO_LARGE, EXPECTED[1]]
    assert not found[1].is_whole and b"xxx" in found[1].content
    assert peak < 4_000_000


@pytest.mark.parametrize(
    ("first", "line", "last"),
    [
        ("1|t|T\n", "1\t0\t1\tT\tX\n", "2|t|x\n"),
        ("PMID- 1\n", "      on\n", "PMID- 2\nTI  - x\n"),
        ("# newdoc\n", "1\tx" + "\t_" * 8 + "\n\n", "# newdoc id = 2\n1\tx" + "\t_" * 8 + "\n"),
    ],
)
def test_a_record_of_endless_lines_is_over_the_limit(tmp_path, monkeypatch, first, line, last):
    monkeypatch.setattr(limits, "MAX_RECORD_BYTES", 10_000)
    found = records_of(tmp_path / "a", first + line * 1000 + last)
    assert texts(found) == [limits.TOO_LARGE, ("2", "x")]


@pytest.fixture(scope="module")
def many():
    return layouts([PAPERS[1] | {"abstract": "word " * 20_000}] * 200)


@pytest.mark.parametrize("name", [*NAMES, "keyed.json", "pubtator3.json", "bioc.xml", "a.nxml"])
def test_memory_does_not_grow_with_the_file(tmp_path, many, name):
    peak, found = peak_and_records(saved(tmp_path / name, many[name]), lambda record: record.id)
    assert set(found) == {"12"} and peak < 10_000_000  # half of the file


@pytest.mark.parametrize(("key", "depth"), [("x", 100_000), ("meta", 500), ("abstract", 500)])
def test_deep_json_is_rejected(tmp_path, key, depth):
    deep = f'{{"title": "T", "{key}": {{"a": {"[" * depth}{"]" * depth}}}}}'
    for content in (f'{deep}\n{{"text": "A"}}', f'[{deep}, {{"text": "A"}}]'):
        rejected, document = records_of(tmp_path / "a", content)
        assert "nested deeper" in rejected.cause and document.text == "A"


@pytest.mark.parametrize("depth", [limits.MAX_XML_DEPTH, 100_000])
def test_deep_xml_is_rejected(tmp_path, depth):
    deep, allowed = (citation(title=f"{'<i>' * n}x{'</i>' * n}") for n in (depth, 250))
    rejected, document = records_of(tmp_path / "a", medline(deep, allowed))
    assert "nested deeper" in rejected.cause and document.text == "x\nA."
