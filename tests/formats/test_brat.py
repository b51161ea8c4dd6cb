import re
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bioextract.document import Document, Entity, Normalisation, Relation
from bioextract.errors import BioextractError
from bioextract.formats import brat_config
from bioextract.formats.reading import read, read_strictly
from bioextract.formats.rendering import render
from tests.folders import destination, write_folder
from tests.shell import bioextract, lines, records
from tests.strategies import curated_documents

TEXT = "ABL1 and B or T cells bind at Tyr."
ANN = """\
T2\tCell 9 10;16 21\tB cells
T1\tGene 0 4\tABL1
T3\tBinding 22 26\tbind
T4\tEntity 30 33\tTyr
T5\tBinding 27 29\tat
T6\tCell 14 21\tT cells
E1\tBinding:T3 Theme:T1 Theme2:T2 Site:T4
R1\tFound_in Part:T1 Whole:T2\t
*\tEquiv T2 T6
A1\tSpeculation R1
M1\tNegation E1
A2\tLevel E1 High
A3\tNegation T2
N1\tReference T1 HGNC:76\tABL proto-oncogene 1
#1\tAnnotatorNotes T1\tHuman?
"""


def folder_with(folder, ann, text=TEXT):
    folder.mkdir(exist_ok=True)
    (folder / "d.txt").write_bytes(text.encode())
    (folder / "d.ann").write_bytes(ann if isinstance(ann, bytes) else ann.encode())
    return folder


write = partial(write_folder, "brat")


def check_for_brat(folder):
    """The rules that brat's server applies to a collection, on the files alone."""
    conf = {}
    for line in filter(None, (folder / "annotation.conf").read_text("utf-8").splitlines()):
        if line.startswith("["):
            section = conf[line.strip("[]")] = {}
        elif not line.startswith("<OVERLAP>"):
            assert re.fullmatch(r"[A-Za-z0-9_-]+(\t[^\s,:]+:[^\s,]+(, [^\s,:]+:[^\s,]+)*)?", line)
            name, _, args = line.partition("\t")
            pairs = (arg.split(":", 1) for arg in args.split(", ") if arg)
            section[name] = {role: fillers.split("|") for role, fillers in pairs}
    assert list(conf) == ["entities", "relations", "events", "attributes"]
    for ann in folder.glob("*.ann"):
        text = ann.with_suffix(".txt").read_bytes().decode()
        rows = [line.split("\t", 2) for line in ann.read_bytes().decode().splitlines()]
        types = {row[0]: re.split("[ :]", row[1])[0] for row in rows}
        for name, body, *quote in rows:
            fields, kind = body.split(" ")[1:], types[name]
            assert re.fullmatch(r"\*|[A-Z#]D?\d+", name)
            if name[0] == "T":
                parts = [map(int, part.split()) for part in " ".join(fields).split(";")]
                assert quote == [" ".join(text[start:end] for start, end in parts)]
                assert kind in conf["entities"] | conf["events"]
                edges = [int(edge) for edge in re.split("[ ;]", " ".join(fields))]
                assert edges == sorted(edges)
            for role, ref in (field.split(":") for field in fields if name[0] in "ER"):
                roles = conf["relations" if name[0] == "R" else "events"][kind]
                key = role if name[0] == "R" else role.rstrip("0123456789")
                assert types[ref] in roles.get(key, roles.get(f"{key}*"))
            if name[0] == "A":
                allowed = conf["attributes"][kind]
                generic = {"E": "<EVENT>", "R": "<RELATION>"}.get(fields[0][0])
                assert {types[fields[0]], generic} & set(allowed["Arg"])
                assert set(fields[1:]) <= set(allowed.get("Value", ()))
            if name[0] == "N":
                assert re.fullmatch(r"\S+ \S+ \S+?:\S+", body)


def test_every_kind_of_line_is_read(tmp_path):
    (document,) = read([folder_with(tmp_path, ANN)])
    cells, gene, site, unused_trigger, _ = document.entities
    assert (cells.parts, cells.attributes) == (((9, 10), (16, 21)), (("Negation", True),))
    assert gene.normalisations == (Normalisation("HGNC:76", "ABL proto-oncogene 1"),)
    assert gene.note == "Human?"
    assert (site.given, unused_trigger.given) == (False, False)
    assert document.relations == (
        Relation("R1", "Found_in", "T1", "T2", speculated=True, roles=("Part", "Whole")),
    )
    (event,) = document.events
    assert (event.negated, event.attributes) == (True, (("Level", "High"),))
    assert (document.equivalences, document.warnings) == ((("T2", "T6"),), ())


def test_nothing_is_lost_on_the_way_through_jsonl(tmp_path):
    source = folder_with(tmp_path / "in", ANN + "T7\tSplit 0 2;5 8\tAB and\nE2\tSplit:T7\n")
    converted = bioextract("convert", source).stdout
    gene = records(converted)[0]["entities"][1]
    assert gene["normalisations"] == [{"id": "HGNC:76", "name": "ABL proto-oncogene 1"}]
    assert "attributes" not in gene
    result = bioextract("convert", "-", "--format", "brat", "-o", tmp_path / "out", stdin=converted)
    assert "Warning" not in result.stderr
    check_for_brat(tmp_path / "out")
    (before,), (after,) = read([source]), read(sorted((tmp_path / "out").iterdir()))
    assert set(after.entities) == set(before.entities)
    assert replace(after, entities=None) == replace(before, entities=None)


@given(curated_documents())
def test_a_document_survives_the_round_trip_and_is_valid_for_brat(document):
    with TemporaryDirectory() as name:
        folder = write(Path(name), document)
        (found,) = read_strictly([folder])
        if not render(document, "brat").losses:
            check_for_brat(folder)
            assert found == document


@given(st.text(min_size=1) | st.text("_x3A:-", min_size=1))
def test_any_label_becomes_a_type_name_and_comes_back(label):
    assert re.fullmatch(r"[A-Za-z0-9_][A-Za-z0-9_-]*", brat_config.escape(label))
    assert brat_config.unescape(brat_config.escape(label)) == label


def test_the_configuration_covers_all_documents(tmp_path):
    def document(name, head):
        entities = Entity("T1", head, 0, 1), Entity("T2", "Multi-tissue_structure", 0, 3)
        return Document(name, "a b", None, entities, (Relation("R1", "CPR:3", "T1", "T2"),))

    write(tmp_path, document("1", "Drug"), document("2", "Ion"), Document("3", "Nothing."))
    conf = (tmp_path / "annotation.conf").read_text()
    assert "\nCPR_x3A_3\tArg1:Drug|Ion, Arg2:Multi-tissue_structure\n" in conf
    assert "<OVERLAP>" in conf and "\nNegation\tArg:<RELATION>\n" in conf
    assert "CPR_x3A_3 | CPR:3\n" in (tmp_path / "visual.conf").read_text()
    assert list(read([tmp_path]))[2] == Document("3", "Nothing.", entities=(), relations=())


def test_a_mention_is_cut_at_its_line_break_and_joined_again(tmp_path):
    document = Document("d", "T\r\ncell  line", entities=(Entity("T1", "Cell", 0, 13),))
    write(tmp_path, document)
    assert (tmp_path / "d.ann").read_text().startswith("T1\tCell 0 1;3 13\tT cell  line\n")
    assert list(read([tmp_path])) == [document]


def test_a_trigger_without_its_event_is_told_by_the_configuration(tmp_path):
    (tmp_path / "annotation.conf").write_text("[entities]\nGene\n[events]\n!All\n\tBinding\n")
    folder = folder_with(tmp_path / "train", "T1\tGene 0 4\tABL1\nT3\tBinding 22 26\tbind\n")
    (document,) = read([folder])
    assert ([e.given for e in document.entities], document.events) == ([True, False], ())


@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_any_line_end_will_do(tmp_path, newline):
    clean = list(read([folder_with(tmp_path, ANN)]))
    assert list(read([folder_with(tmp_path, ANN.replace("\n", newline))])) == clean


@pytest.mark.parametrize("name", ["d.ann", "d.txt", ""])
def test_an_empty_ann_is_a_document_without_mentions(tmp_path, name):
    assert list(read([folder_with(tmp_path, "") / name])) == [Document("d", TEXT, entities=())]


@pytest.mark.parametrize("text", ["A.\nB c", "A.\r\nB c", "\ufeffA.\r\nB c"])
def test_files_saved_on_windows_give_the_same_mentions(tmp_path, text):
    (document,) = read([folder_with(tmp_path, "\ufeffT1\tX 3 6\tB c\r\n\r\n", text)])
    (entity,) = document.entities
    assert (document.text, text[entity.start : entity.end]) == (text, "B c")


@pytest.mark.parametrize(
    ("extra", "warning"),
    [
        ("T9\tX 0 4\tABL1\nand more\n", "rest of the quote"),
        ("N9\tReference T99 X:1\t\n", "T99, which is not defined"),
        ("A9\tLevel E1 Low\n", "second value"),
        ("*\tAlias T1 T2\n", "as relations"),
        ("# checked by Ann\n", "on no annotation"),
    ],
)
def test_what_cannot_be_kept_is_reported(tmp_path, extra, warning):
    (document,) = read([folder_with(tmp_path, ANN + extra)])
    (found,) = document.warnings
    assert warning in found and "d.ann:1" in found


@pytest.mark.parametrize(
    ("extra", "cause"),
    [
        ("T9\tX 0 4\tABL2\n", "its offsets give 'ABL1'"),
        ("T9 X 0 4 ABL1\n", "separated by tabs"),
        ("T1\tX 0 4\tABL1\n", "used twice"),
    ],
)
def test_a_bad_mention_is_located(tmp_path, extra, cause):
    for layers in (["entities"], ["entities", "events"]):
        (rejected,) = read([folder_with(tmp_path, ANN + extra)], layers)
        assert rejected.line == 16 and cause in rejected.cause


@pytest.mark.parametrize(
    "extra",
    [
        b"R9\tBroken\n",
        b"R9\tX Arg1:T1 Arg2:T99\n",
        b"E9\tX:T99\n",
        b"T9\tX 0 x\tA\nE9\tX:T9 Theme\n",
        b"*\tEquiv T1 T99\n",
        b"A9\tBroken\n",
        b"#9\tAnnotatorNotes T1\tcaf\xe9\n",
        b"?\t?\n",
    ],
)
def test_a_fault_in_a_layer_that_is_not_read_rejects_nothing(tmp_path, extra):
    paths = [folder_with(tmp_path, ANN.encode() + extra)]
    with pytest.raises(BioextractError):
        list(read_strictly(paths))
    assert list(read(paths, ["syntax"])) == [Document("d", TEXT)]
    (document,) = read(paths, ["syntax", "entities"])
    assert [entity.id for entity in document.entities] == ["T2", "T1", "T6"]
    assert (document.relations, document.events) == (None, None)


def test_the_output_folder_is_guarded(tmp_path):
    out = tmp_path / "out"
    options = ["--format", "brat", "-o", out]
    record = lines({"id": "../x", "text": "a", "meta": {"year": 1}})
    assert "cannot hold metadata" in bioextract("convert", "-", *options, stdin=record).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    with pytest.raises(BioextractError, match="--force"):
        write(out)
    write(out, Document("y", "b"), force=True)
    for output_format, inputs, message in [
        ("brat", list(out.glob("*.ann")), "would change the input"),
        ("standoff", [], "mixed up"),
    ]:
        with pytest.raises(BioextractError, match=message):
            destination(output_format, out, inputs, force=True)
    with pytest.raises(BioextractError, match="would change the input"):
        destination("jsonl", out / "y.ann", [out / "y.txt"], force=True)


@pytest.mark.parametrize(
    ("path", "documents", "mentions"),
    [("nerel-bio/dev", 77, 6435), ("nerel-bio/test", 77, 6173), ("anatem", 1212, 13701)],
)
def test_the_published_counts_are_read(shared, path, documents, mentions):
    found = list(read_strictly([shared / "corpora" / path]))
    assert (len(found), sum(e.given for d in found for e in d.entities)) == (documents, mentions)


@pytest.mark.parametrize("name", ["train/21013", "train/21274", "test/149501"])
def test_the_damaged_files_of_nerel_are_read(shared, name):
    (document,) = read_strictly([shared / "corpora" / "nerel" / f"{name}_text.ann"])
    assert document.entities and document.relations
