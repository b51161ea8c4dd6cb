import json
import re
from dataclasses import replace

import pytest
from hypothesis import given, settings

from bioextract.document import Arc, Cut, Document, Entity, Syntax
from bioextract.formats import conllu
from bioextract.formats.records import STDIN
from bioextract.formats.rendering import frames, render
from tests.exports import ODD, PAPER, lost, odd_documents, written

STREAMED = ("jsonl", "conllu", "bioc-xml", "bioc-json", "pubtator", "chemprot", "tsv", "csv")
OTHERS = (*STREAMED[1:], "chemprot-tables", "standoff", "brat", "biodrb")


@settings(max_examples=30)
@given(odd_documents())
def test_no_odd_character_reaches_a_terminal_or_breaks_a_line(document):
    for output_format in STREAMED:
        assert not set(written(output_format, document)) & set(ODD) - {"\n", "\t"}
    for output_format in ("standoff", "brat"):
        for key, content in render(document, output_format).files.items():
            for line in content.decode().splitlines() if key != ".txt" else ():
                assert re.match(r"[TERAMN#*]\S*\t\S", line)
                assert line[0] != "T" or line.count("\t") == 2
    (relations, _) = render(document, "biodrb").files.values()
    assert [line.count("|") for line in relations.decode().splitlines()] == [26] * len(
        document.discourse
    )


@pytest.mark.parametrize("odd", ODD)
def test_conllu_escapes_odd_characters_and_restores_the_text(odd):
    syntax = Syntax(((0, 3), (4, 5)), (f"N{odd}N", "NN"), (Arc(-1, 0, f"r{odd}t"), Arc(0, 1, "x")))
    document = Document(f"a{odd}b", f"x{odd}y{odd}z", syntax=syntax)
    content = written("conllu", document)
    assert content.replace("\n", "").replace("\t", "").isprintable()
    (found,) = conllu.read(STDIN, enumerate(content.encode().split(b"\n"), 1))
    assert (found.id, found.text, found.syntax.words) == ("a b", document.text, syntax.words)
    assert lost(document, "conllu") == ("spaces and other odd characters in ids and labels",)


def test_jsonl_escapes_controls_and_has_no_nan():
    document = Document("1", ODD, meta={"year": float("nan"), "odds": [1.5, float("inf")]})
    record = json.loads(written("jsonl", document))
    assert (record["text"], record["meta"]) == (ODD, {"year": None, "odds": [1.5, None]})


@pytest.mark.parametrize("output_format", OTHERS)
def test_what_only_jsonl_holds_is_reported(output_format):
    deleted = render(Document("1", "", deleted=True), output_format)
    assert (deleted.files, deleted.losses) == ({}, ("deleted citations",))
    full = replace(PAPER, syntax=Syntax(((0, 1),)), cut_short=(Cut(0, 9, "too many pairs"),))
    added = set(lost(full, output_format)) - set(lost(PAPER, output_format))
    assert ("syntax" in added) == (output_format != "conllu")
    assert ("the flags on what was cut short" in added) == ("bioc" not in output_format)
    assert lost(full, "jsonl") == ()


def test_the_details_of_a_lost_layer_go_without_saying():
    document = Document("1", "p53", entities=(Entity("T1", "Gene", 0, 3, 0.5),))
    assert lost(document, "standoff") == ("scores",)
    assert lost(document, "biodrb") == ("entities",)


@pytest.mark.parametrize("output_format", [*STREAMED, "chemprot-tables"])
def test_each_file_has_a_frame(output_format):
    assert list(render(PAPER, output_format).files) == list(frames(output_format))


@pytest.mark.parametrize(("output_format", "key"), [("standoff", ".a2"), ("brat", ".ann")])
def test_standoff_flags_denied_relations_and_events(output_format, key):
    lines = render(PAPER, output_format).files[key].decode()
    assert sorted(re.findall(r"\tNegation (\w+)", lines)) == ["E2", "R2"]
