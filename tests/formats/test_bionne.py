from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bioextract.document import Document, Entity, Relation
from bioextract.errors import BioextractError, UsageError
from bioextract.formats.protection import spare_inputs
from bioextract.formats.reading import read, read_strictly

TEXT = 'lung and "heart" injury'
MENTIONS = "document_id\tentity_type\tentity_text\tentity_span\n"
RELATIONS = (
    "document_id\trelation\thead_text\thead_span\thead_type\ttail_text\ttail_span\ttail_type\n"
)
ROWS = "a\tDISO\tlung injury\t0-23\na\tANATOMY\tlung\t0-4\n"
LINK = "a\tAFFECTS\tlung injury\t0-23\tDISO\tlung\t0-4\tANATOMY\n"


def corpus(folder, rows=ROWS, links=LINK, text=TEXT):
    (folder / "texts").mkdir(parents=True)
    (folder / "texts" / "a.txt").write_text(text, "utf-8")
    (folder / "texts" / "b.txt").write_text("Nothing.")
    (folder / "x-ent.tsv").write_text(MENTIONS + rows, "utf-8")
    (folder / "x-rel.tsv").write_text(RELATIONS + links)
    return folder


@pytest.mark.parametrize("pattern", ["x", "x/*", "x/*-ent.tsv", "x/*-rel.tsv"])
def test_the_tables_and_texts_are_read_once_however_they_are_named(tmp_path, pattern):
    corpus(tmp_path / "x")
    entities = Entity("T1", "DISO", 0, 23), Entity("T2", "ANATOMY", 0, 4)
    assert list(read(sorted(tmp_path.glob(pattern)))) == [
        Document("a", TEXT, None, entities, (Relation("R1", "AFFECTS", "T1", "T2"),)),
        Document("b", "Nothing.", None, (), ()),
    ]


@given(st.lists(st.sampled_from(["lung", "α", '"true"', "😀", "IL-2"]), min_size=1), st.data())
def test_any_run_of_words_is_read_as_written(words, data):
    first = data.draw(st.integers(0, len(words) - 1))
    text, quote = " ".join(words), " ".join(words[first:])
    start = len(text) - len(quote)
    with TemporaryDirectory() as name:
        document, _ = read([corpus(Path(name), f"a\tX\t{quote}\t{start}-{len(text)}\n", "", text)])
    assert document.entities == (Entity("T1", "X", start, len(text)),)


def test_parts_listed_out_of_order_give_the_enclosing_span(tmp_path):
    document, _ = read([corpus(tmp_path, "a\tDISO\tinjury lung and\t17-8\n", "")])
    assert document.entities == (Entity("T1", "DISO", 0, 23),)


def test_a_parent_folder_gives_everything_once(tmp_path):
    corpus(tmp_path / "x")
    (tmp_path / "x" / "y-ent.tsv").write_text(MENTIONS + "b\tX\tNothing\t0-7\n")
    (tmp_path / "c.txt").write_text("Plain.")
    (tmp_path / "d.pubtator").write_text("d|t|Title\n")
    assert sorted(document.id for document in read([tmp_path])) == ["a", "b", "c", "d"]


@pytest.mark.parametrize(
    ("rows", "links", "place", "cause"),
    [
        (ROWS + "a\tX\tlung\t1-5\n", LINK, "x-ent.tsv:4", "its offsets give"),
        (ROWS + "a\tX\tlung\t4\n", LINK, "x-ent.tsv:4", "START-END"),
        (ROWS + "a\tX\n", LINK, "x-ent.tsv:4", "no entity_span"),
        (ROWS + "../a\tX\tlung\t0-4\n", LINK, "x-ent.tsv:4", "has no text"),
        (ROWS, LINK.replace("0-4", "0-5"), "x-rel.tsv:2", "not in the table"),
    ],
)
def test_a_bad_row_is_located_and_only_if_its_layer_is_read(tmp_path, rows, links, place, cause):
    paths = [corpus(tmp_path, rows, links)]
    (rejected,) = (record for record in read(paths) if not isinstance(record, Document))
    assert place in str(rejected) and cause in rejected.cause
    assert len(list(read_strictly(paths, ["entities"] if "rel" in place else ["syntax"]))) == 2


@pytest.mark.parametrize("header", ["", "My table\n" + MENTIONS, MENTIONS.replace("\t", ";")])
def test_a_table_without_its_header_is_an_error_not_a_corpus_of_plain_texts(tmp_path, header):
    (corpus(tmp_path) / "x-ent.tsv").write_text(header + ROWS)
    with pytest.raises(BioextractError, match="must name the columns"):
        list(read([tmp_path]))


@pytest.mark.parametrize("output", ["texts", "x-rel.tsv"])
def test_what_is_read_with_the_table_is_never_overwritten(tmp_path, output):
    with pytest.raises(UsageError):
        spare_inputs(corpus(tmp_path) / output, [tmp_path / "x-ent.tsv"], "-o")


@pytest.mark.parametrize(
    ("split", "counts"), [("train", (55, 3861, 3193)), ("dev", (50, 3478, 2967))]
)
def test_the_published_counts_are_read(shared, split, counts):
    found = list(read_strictly([shared / "corpora" / "nerel-bio-en" / split]))
    mentions = sum(len(document.entities) for document in found)
    assert (len(found), mentions, sum(len(d.relations) for d in found)) == counts
