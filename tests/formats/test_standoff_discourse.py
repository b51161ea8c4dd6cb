from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bioextract.document import DiscourseRelation, Document, Entity, Event, Trigger
from bioextract.formats import brat_config, standoff
from bioextract.formats.reading import read, read_strictly
from bioextract.formats.rendering import render
from tests.folders import write_folder
from tests.formats.test_brat import check_for_brat
from tests.strategies import discourse_documents

TEXT = "ABL1 rose, so\ncells died. They, too,\nshrank."
SO = DiscourseRelation("D1", "Explicit", "Cause.Result", ((11, 13),), ((0, 9),), ((14, 24),))
AND = DiscourseRelation(
    "D5", "Implicit", "Conjunction", (), ((0, 24),), ((26, 30), (32, 43)), inserted="and also"
)
DOCUMENT = Document("d", TEXT, entities=(Entity("T1", "Gene", 0, 4),), discourse=(SO, AND))
LINES = """\
TD1\tDiscourse_Explicit 11 13\tso
TD2\tDiscourse_argument 0 9\tABL1 rose
TD3\tDiscourse_argument 14 24\tcells died
ED1\tDiscourse_Explicit:TD1 Arg1_span:TD2 Arg2_span:TD3
AD1\tDiscourse_sense ED1 Cause.Result
TD4\tDiscourse_Implicit 26 30\tThey
TD5\tDiscourse_argument 0 13;14 24\tABL1 rose, so cells died
AD2\tCut_at_line_break TD5
TD6\tDiscourse_argument 26 30;32 36;37 43\tThey too, shrank
AD3\tCut_at_line_break TD6
ED5\tDiscourse_Implicit:TD4 Arg1_span:TD5 Arg2_span:TD6
AD4\tDiscourse_sense ED5 Conjunction
AD5\tDiscourse_inserted ED5 and_also
"""
both_formats = pytest.mark.parametrize("output_format", ["brat", "standoff"])


def write(folder, output_format, *documents, extra="", declared=()):
    write_folder(output_format, folder, *documents, force=True, declared=declared)
    if extra:
        with (folder / ("d.ann" if output_format == "brat" else "d.a2")).open("a") as file:
            file.write(extra)
    return [folder]


def test_the_lines_go_to_the_a2_and_change_no_others():
    plain = standoff.render(replace(DOCUMENT, discourse=None))
    assert standoff.render(DOCUMENT) == plain | {".a2": LINES}
    assert standoff.render(replace(DOCUMENT, discourse=())) == plain


@both_formats
@settings(max_examples=60)
@given(discourse_documents())
def test_a_document_survives_the_round_trip_unless_a_loss_is_reported(output_format, document):
    with TemporaryDirectory() as name:
        (found,) = read_strictly(write(Path(name), output_format, document))
        if not render(document, output_format).losses:
            assert found == document
            if output_format == "brat":
                check_for_brat(Path(name))


@given(st.text(min_size=1) | st.text("_x3A ", min_size=1))
def test_any_phrase_becomes_a_value_and_comes_back(phrase):
    written = brat_config.escape_phrase(phrase)
    assert written.split() == [written] and brat_config.unescape_phrase(written) == phrase


@both_formats
def test_each_layer_is_read_apart_from_the_other(tmp_path, output_format):
    paths = write(tmp_path, output_format, DOCUMENT, extra="R1\tBroken\n")
    assert list(read(paths, ["entities", "discourse"])) == [DOCUMENT]
    assert list(read(paths, ["discourse"])) == [replace(DOCUMENT, entities=None)]
    write(tmp_path, output_format, DOCUMENT, extra="T9\tDiscourse_argument 0 x\tA\n")
    for layers in (["entities"], ["entities", "events"]):
        (found,) = read(paths, layers)
        assert found.entities == DOCUMENT.entities and not found.events and found.discourse is None


@both_formats
@pytest.mark.parametrize("label", ["Explicit", "Discourse_Explicit", "Discourse_argument"])
def test_other_layers_may_use_the_same_names_and_ids(tmp_path, output_format, label):
    span = Entity("TD1", label, 0, 4, given=False, attributes=(("Discourse_sense", "x"),))
    event = Event("ED2", "Discourse_NoRel", Trigger(5, 9, "TD2"), ())
    document = replace(DOCUMENT, entities=(span,), events=(event,))
    assert list(read(write(tmp_path, output_format, document))) == [document]


@both_formats
def test_a_curators_changes_are_read(tmp_path, output_format):
    extra = (
        "T2\tDiscourse_AltLex 32 35\ttoo\nT3\tDiscourse_argument 5 9\trose\n"
        "E1\tDiscourse_AltLex:T2 Arg2_span:TD3 Arg1_span:TD2\nA1\tNegation E1\n"
    )
    (found,) = read(write(tmp_path, output_format, DOCUMENT, extra=extra))
    added = DiscourseRelation("D2", "AltLex", None, ((32, 35),), SO.arg1, SO.arg2)
    assert found.discourse == (SO, AND, replace(added, attributes=(("Negation", True),)))
    assert found.entities == DOCUMENT.entities and "left out T3" in found.warnings[0]


@both_formats
@pytest.mark.parametrize(
    ("extra", "cause"),
    [
        ("E1\tDiscourse_Explicit:TD1 Arg1_span:TD2\n", "needs one Arg1_span and one Arg2_span"),
        ("E1\tDiscourse_Explicit:TD1 Arg1_span:TD2 Arg2_span:T1\n", "of the type"),
        ("T2\tDiscourse_argument 5 9\tfell\n", "its offsets give 'rose'"),
    ],
)
def test_a_bad_line_is_located(tmp_path, output_format, extra, cause):
    (rejected,) = read(write(tmp_path, output_format, DOCUMENT, extra=extra))
    assert rejected.line in (14, 15) and cause in rejected.cause


def test_offsets_follow_a_text_that_was_saved_on_windows(tmp_path):
    paths = write(tmp_path, "brat", DOCUMENT)
    (tmp_path / "d.txt").write_bytes(TEXT.replace("\n", "\r\n").encode())
    (found,) = read(paths)
    assert found.discourse[1].arg2 == ((27, 31), (33, 45))


def test_a_bare_a2_has_its_relations(tmp_path):
    (tmp_path / "d.a2").write_text(LINES)
    (found,) = read([tmp_path], allow_bare=True)
    assert found.bare and found.discourse[0] == SO


def test_overlapping_parts_are_merged_for_brat(tmp_path):
    document = replace(DOCUMENT, discourse=(replace(SO, arg1=((3, 9), (0, 4))),))
    assert "overlap" in render(document, "brat").losses[0]
    assert next(read(write(tmp_path, "brat", document))).discourse == (SO,)
    check_for_brat(tmp_path)


def test_the_configuration_offers_senses_and_tells_that_the_layer_is_annotated(tmp_path):
    declared = brat_config.discourse_declarations(["Contrast", "Alternative.Chosen alternative"])
    (found,) = read(write(tmp_path, "brat", Document("d", TEXT), declared=declared))
    assert (found.discourse, found.events) == ((), None)
    conf = (tmp_path / "annotation.conf").read_text()
    assert conf.count("Value:Alternative.Chosen_alternative|Contrast\n") == 2
    assert "\nArg1_span | Arg1\n" in (tmp_path / "visual.conf").read_text()


def test_the_corpus_is_valid_for_brat(shared, tmp_path):
    papers = list(read_strictly([shared / "corpora" / "biodrb"]))
    found = read_strictly(write(tmp_path, "brat", *papers))
    check_for_brat(tmp_path)
    for paper, again in zip(papers, found, strict=True):
        assert (paper.discourse == again.discourse) != bool(render(paper, "brat").losses)
