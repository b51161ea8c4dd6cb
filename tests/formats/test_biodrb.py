from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bioextract.document import DiscourseRelation, Document, Entity
from bioextract.errors import BioextractError
from bioextract.formats.reading import read, read_strictly
from bioextract.formats.rendering import render
from bioextract.text.sections import find_sections
from tests.folders import destination, write_folder
from tests.shell import bioextract, lines
from tests.strategies import discourse_relations, texts

TEXT = "Title\nIL-1β rose because cells died.\nThey, too, shrank.\n"
PIPES = """\
Explicit|17..24|Wr|Comm|Null|Null|||Cause.Reason|Circumstance.Forward Circumstance|||||\
6..16|Ot|Null|Null|Null|0..5|25..35|Inh|Null|Null|Null||
Implicit||Wr|Comm|Null|Null||and |Conjunction||||||6..35|Inh|Null|Null|Null||\
37..41;48..54|Inh|Null|Null|Null||
NoRel||||||||||||||0..5||||||6..35||||||
"""
BECAUSE = DiscourseRelation(
    "D1",
    "Explicit",
    "Cause.Reason",
    ((17, 24),),
    ((6, 16),),
    ((25, 35),),
    sense2="Circumstance.Forward Circumstance",
    attributes=(("Arg1_attribution_source", "Ot"), ("Arg1_attribution_span", "0..5")),
)
AND = DiscourseRelation(
    "D2", "Implicit", "Conjunction", (), ((6, 35),), ((37, 41), (48, 54)), inserted="and "
)
NO_REL = DiscourseRelation("D3", "NoRel", None, (), ((0, 5),), ((6, 35),))
PAPER = Document("7", TEXT, discourse=(BECAUSE, AND, NO_REL))
ANN, RAW = "GeniaAnn/Genia/7.txt", "GeniaRaw/Genia/7.txt"


def folder_with(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode())
    return folder


def corpus(folder, pipes=PIPES, text=TEXT):
    return folder_with(folder, {ANN: pipes, RAW: text})


write = partial(write_folder, "biodrb")


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.txt")}


@pytest.mark.parametrize(
    "names",
    [[""], ["GeniaAnn"], ["GeniaAnn/Genia"], [ANN], [RAW, ANN], ["GeniaRaw", "GeniaAnn", ""]],
)
def test_a_paper_is_read_once_however_it_is_named(tmp_path, names):
    folder_with(corpus(tmp_path), {"README.txt": "Not a paper."})
    assert list(read(tmp_path / name for name in names)) == [PAPER]


def test_the_text_is_found_from_inside_the_corpus_and_through_a_link(tmp_path, monkeypatch):
    monkeypatch.chdir((corpus(tmp_path / "corpus") / ANN).parent)
    (tmp_path / "7.txt").symlink_to(tmp_path / "corpus" / ANN)
    for path in (Path("7.txt"), Path(), tmp_path / "7.txt"):
        assert list(read([path])) == [PAPER]


def test_the_texts_alone_are_plain(tmp_path):
    assert list(read([corpus(tmp_path) / "GeniaRaw"])) == [Document("7", TEXT)]


@pytest.mark.parametrize("name", ["", "7.pipe", "7.txt"])
def test_annotations_may_lie_beside_their_text(tmp_path, name):
    folder_with(tmp_path, {"7.txt": TEXT, "7.pipe": PIPES})
    assert list(read([tmp_path / name])) == [PAPER]
    folder_with(tmp_path, {"7.a1": "T1\tGene 6 11\tIL-1β\n"})
    assert list(read([tmp_path / name])) == [
        replace(PAPER, entities=(Entity("T1", "Gene", 6, 11),))
    ]


@pytest.mark.parametrize("name", [ANN, "7.txt", "7.pipe"])
def test_annotations_without_text_are_only_for_scoring(tmp_path, name):
    paths = [folder_with(tmp_path, {name: PIPES})]
    assert "without their text" in next(read(paths)).cause
    assert list(read(paths, allow_bare=True)) == [replace(PAPER, text="", bare=True)]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("NoRel||0..5|6..35", "expected 27 columns separated by |, found 4"),
        ("EntRel||||||||||||||0..5||||||6..35||||||", "no kind 'EntRel'"),
        ("NoRel||||||||||||||0-5||||||6..35||||||", "Arg1 is '0-5'"),
        ("NoRel||||||||||||||0..5||||||6..350||||||", "past the text"),
        ("NoRel||||||||||||||5..0||||||6..35||||||", "impossible offsets"),
        ("NoRel||||||||||||||0..5||||||||||||", "lacks an argument"),
        ("Explicit||||||||||||||0..5||||||6..35||||||", "no connective"),
    ],
)
def test_a_bad_line_is_located_and_only_counts_for_its_layer(tmp_path, line, cause):
    paths = [corpus(tmp_path, f"{PIPES}\n{line}\n")]
    (rejected,) = read(paths)
    assert f"{ANN}:5: " in str(rejected) and cause in rejected.cause
    assert list(read(paths, ["syntax", "entities"])) == [Document("7", TEXT)]


@pytest.mark.parametrize("newline", ["\r\n", "\r", " \n\n"])
def test_any_line_end_will_do(tmp_path, newline):
    assert list(read([corpus(tmp_path, "\ufeff" + PIPES.replace("\n", newline))])) == [PAPER]


def test_padded_columns_empty_rows_and_kinds_in_capitals_will_do(tmp_path):
    pipes = PIPES.replace("|", "| ").replace("NoRel", "NOREL") + "|" * 26
    assert list(read([corpus(tmp_path, pipes)])) == [PAPER]


@pytest.mark.parametrize(("mark", "newline"), [("", "\r\n"), ("\ufeff", "\n"), ("\ufeff", "\r\n")])
def test_offsets_follow_a_text_that_was_saved_on_windows(tmp_path, mark, newline):
    text = mark + TEXT.replace("\n", newline)
    (document,) = read([corpus(tmp_path / "in", text=text)])
    because, both, _ = document.discourse
    words = [text[start:end] for start, end in because.connective + both.arg2]
    assert (document.text, words) == (text, ["because", "They", "shrank"])
    assert because.attributes[1][1] == ("1..6" if mark else "0..5")
    assert "moved the offsets" in document.warnings[0]
    (again,) = read([write(tmp_path / "out", document)])
    assert (again, again.warnings) == (document, ())


def test_offsets_that_fit_another_text_are_reported(tmp_path):
    (document,) = read([corpus(tmp_path, text=f"My {TEXT}")])
    assert "were they set on this text" in document.warnings[0]


def test_the_files_are_written_as_they_were_read(tmp_path):
    assert contents(write(tmp_path / "out", PAPER)) == contents(corpus(tmp_path / "in"))


@given(st.data(), texts.filter(lambda text: len(text) > 3), st.sampled_from(["../x", "a.b", "50%"]))
def test_a_document_survives_the_round_trip(data, text, name):
    document = Document(name, text, discourse=data.draw(st.just(()) | discourse_relations(text)))
    with TemporaryDirectory() as folder:
        (found,) = read_strictly([write(Path(folder), document)])
    assert (found == document) != bool(render(document, "biodrb").losses)


def test_what_the_columns_cannot_hold_is_reported(tmp_path):
    link = {"kind": "NoRel", "arg1": [[0, 1]], "arg2": [[2, 3]], "score": 0.5, "note": "Sure?"}
    gene = {"type": "Gene", "start": 0, "end": 1}
    record = lines({"id": "1", "text": "a b", "entities": [gene], "discourse": [link]})
    said = bioextract("convert", "-", "--format", "biodrb", "-o", tmp_path, stdin=record).stderr
    assert all(f"cannot hold {loss}" in said for loss in ("entities", "scores", "notes"))
    assert "hold discourse" not in said and "discourse 1" in said
    assert "discourse" in render(PAPER, "conllu").losses


def test_sections_are_lost_only_if_the_text_does_not_show_them():
    text = "BACKGROUND: It rose. RESULTS: It fell."
    sections = [section.to_json() for section in find_sections(text)]
    assert render(Document("1", text, sections=sections), "biodrb").losses == ()
    assert render(Document("1", text, sections=sections[:1]), "biodrb").losses == ("sections",)


@pytest.mark.parametrize(
    ("output_format", "output", "inputs", "message"),
    [
        ("biodrb", "", [""], "would change the input"),
        ("biodrb", "", ["GeniaAnn"], "would change the input"),
        ("biodrb", "", ["GeniaRaw"], "would change the input"),
        ("biodrb", "", [ANN], "would change the input"),
        ("standoff", "GeniaRaw/Genia", ["GeniaAnn"], "would change the input"),
        ("jsonl", RAW, [ANN], "would change the input"),
        ("brat", "", [], "mixed up"),
    ],
)
def test_a_corpus_is_guarded_even_from_force(tmp_path, output_format, output, inputs, message):
    corpus(tmp_path)
    paths = [tmp_path / name for name in inputs]
    with pytest.raises(BioextractError, match=message):
        destination(output_format, tmp_path / output, paths, force=True)


def test_earlier_output_is_overwritten_only_with_force(tmp_path):
    with pytest.raises(BioextractError, match="--force"):
        write(corpus(tmp_path))
    write(tmp_path, Document("7", "New."), Document("7", "Twin."), force=True)
    assert [(d.id, d.text, d.discourse) for d in read([tmp_path])] == [
        ("7", "New.", ()),
        ("7~2", "Twin.", ()),
    ]


def test_the_corpus_has_its_published_counts_and_is_reproduced(shared, tmp_path):
    source = shared / "corpora" / "biodrb"
    papers = list(read_strictly([source]))
    kinds = Counter(relation.kind for paper in papers for relation in paper.discourse)
    assert len(papers) == 24 and not any(paper.warnings for paper in papers)
    assert kinds == {"Explicit": 2636, "Implicit": 3001, "AltLex": 193, "NoRel": 29}
    assert contents(write(tmp_path, *papers)) == contents(source)
