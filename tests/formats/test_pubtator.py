import gzip
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bioextract.document import LAYERS, ConceptRelation, Document, Entity, Normalisation
from bioextract.formats import jsonl, pubtator
from bioextract.formats.reading import read, read_strictly
from bioextract.formats.rendering import render
from tests.shell import bioextract, records
from tests.strategies import texts

FIRST = "1|t|A|B drug\n1|a|It causes pain.\n1\t4\t8\tdrug\tChemical\tD1\n1\tCID\tD1\tD2\n"
SECOND = "2|t|Only a title\n"


def parse(content, layers=LAYERS):
    return list(pubtator.read(Path("in"), enumerate(content.encode().split(b"\n"), 1), layers))


line_texts = texts.map(lambda text: text.replace("\n", " ") + "x")


@given(line_texts, line_texts, st.sampled_from([None, True, False]), st.data())
def test_a_record_is_read_as_written_and_survives_jsonl(title, abstract, novel, data):
    text = f"{title}\n{abstract}"
    start = data.draw(st.integers(0, len(text) - 1))
    quote, verdict = " ".join(text[start:].split()), {None: "", True: "\tNovel", False: "\tNo"}
    (document,) = parse(
        f"7|t|{title}\n7|a|{abstract}\n7\t{start}\t{len(text)}\t{quote}\tGene\t25\n"
        f"7\tBind\t25\t26{verdict[novel]}"
    )
    entity = Entity("T1", "Gene", start, len(text), normalisations=(Normalisation("25"),))
    claims = (ConceptRelation("Bind", "25", "26", novel),)
    assert document == Document("7", text, entities=(entity,), concept_relations=claims)
    line = jsonl.render(document).encode()
    assert list(jsonl.read(Path("in"), [(1, line)], LAYERS)) == [document]
    assert next(jsonl.read(Path("in"), [(1, line)], ["entities"])).concept_relations is None


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ("", []),
        ("\t-", []),
        ("\t-1\t", []),
        ("\t1,2", [("1", ""), ("2", "")]),
        ("\t1;MESH:D2", [("1", ""), ("MESH:D2", "")]),
        ("\tc|DEL|1314_1328|", [("c|DEL|1314_1328|", "")]),
        ("\t|INS|1_2|A", [("|INS|1_2|A", "")]),
        ("\tD1|-1|D3\ta x|b x|c x", [("D1", "a x"), ("D3", "c x")]),
    ],
)
def test_ids_become_normalisations(columns, expected):
    (document,) = parse(f"1|t|a\n1\t0\t1\ta\tX{columns}")
    assert [link[:2] for link in document.entities[0].normalisations] == expected


@pytest.mark.parametrize("name", ["a.PubTator", "a.PubTator.txt", "a.txt.gz", "dump.gz", "dump"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_it_is_told_by_its_content(tmp_path, name, newline):
    content = (FIRST + SECOND).replace("\n", newline).encode()
    (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
    (tmp_path / "README.txt").write_text("Not a document.")
    for path in (tmp_path, tmp_path / name):
        assert [d.text for d in read([path])] == ["A|B drug\nIt causes pain.", "Only a title"]


def test_it_is_read_from_stdin():
    first, _ = records(bioextract("convert", "-", stdin=FIRST + SECOND).stdout)
    assert first["concept_relations"] == [{"type": "CID", "head": "D1", "tail": "D2"}]


@pytest.mark.parametrize(
    ("extra", "cause", "in_the_text"),
    [
        ("1\t0\t1\tB\tX\t-", "its offsets give 'A'", False),
        ("1\t0\tx\tA\tX\t-", "not numbers", False),
        ("1 0 1 A X", "between tabs", False),
        ("3\t0\t1\tA\tX\t-", "in the record of 1", False),
        ("1\tCID\tD1\tD2\tMaybe", "Novel or No", False),
        ("and a wrapped line.", "on one line", True),
        ("1|a|Again.", "second abstract", True),
    ],
)
def test_a_bad_record_is_rejected_with_its_line_and_the_rest_goes_on(extra, cause, in_the_text):
    rejected, second = parse(f"{FIRST}{extra}\n\n{SECOND}")
    assert (rejected.line, second.id) == (5, "2") and cause in rejected.cause
    first, _ = parse(f"{FIRST}{extra}\n\n{SECOND}", ["syntax"])
    assert isinstance(first, Document) != in_the_text


def test_a_record_without_a_title_spoils_no_other():
    first, rejected, second = parse(f"{FIRST}3|a|No title.\n{SECOND}")
    assert (first.id, rejected.line, second.id) == ("1", 5, "2")


def test_concept_relations_are_read_with_their_layer_and_reported_where_lost():
    assert parse(FIRST, ["syntax", "entities"])[0].concept_relations is None
    for output_format in ("standoff", "brat", "conllu"):
        assert "relations between concepts" in render(parse(FIRST)[0], output_format).losses


@pytest.mark.parametrize(
    ("path", "counts"), [("biored", (600, 20419, 6503)), ("bc5cdr", (1500, 28785, 3116))]
)
def test_the_published_counts_are_read(shared, path, counts):
    found = list(read_strictly([shared / "corpora" / path]))
    mentions = sum(len(document.entities) for document in found)
    assert (len(found), mentions, sum(len(d.concept_relations) for d in found)) == counts
