from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given

from bioextract.document import Argument, Document, Entity, Event, Trigger
from bioextract.formats import standoff
from bioextract.formats.reading import read
from bioextract.formats.rendering import render
from bioextract.formats.writing import FolderWriter
from tests.folders import write_folder
from tests.strategies import curated_documents


def write(folder, **files):
    for suffix, content in files.items():
        (folder / f"d.{suffix}").write_text(content)
    return [folder]


@given(curated_documents())
def test_a_document_survives_the_round_trip(document):
    with TemporaryDirectory() as name:
        folder = write_folder("standoff", Path(name) / "out", document)
        assert list(read([folder])) == [document]


def test_events_share_a_trigger_line_and_ids_become_valid():
    entities = (Entity("gene one", "Protein", 0, 1), Entity("T4", "Protein", 2, 3))
    events = tuple(
        Event(f"E{n}", "Binding", Trigger(4, 8), (Argument("Theme", e.id),), negated=n == 2)
        for n, e in enumerate(entities, 1)
    )
    files = standoff.render(Document("d", "A B bind", entities=entities, events=events))
    assert files[".a1"] == "T5\tProtein 0 1\tA\nT4\tProtein 2 3\tB\n"
    assert files[".a2"].splitlines() == [
        "T6\tBinding 4 8\tbind",
        "E1\tBinding:T6 Theme:T5",
        "E2\tBinding:T6 Theme:T4",
        "M1\tNegation E2",
    ]


def test_a_repeated_id_overwrites_nothing(tmp_path):
    writer = FolderWriter(tmp_path, "standoff")
    warnings = [writer.write(render(Document("a", text), "standoff")) for text in "xy"]
    assert warnings[0] is None and "a~2" in warnings[1]
    assert [document.text for document in read([tmp_path])] == ["x", "y"]


@pytest.mark.parametrize(
    ("a1", "place", "cause"),
    [
        ("\nT1\tProtein 0 x\tA\n", "d.a1:2", "malformed line"),
        ("T1\tProtein 0 1\tB\n", "d.a1:1", "its offsets give 'A'"),
        ("X1\tOther T1\n", "d.a1:1", "unsupported annotation"),
    ],
)
def test_a_bad_line_is_located(tmp_path, a1, place, cause):
    (rejected,) = read(write(tmp_path, txt="A binds", a1=a1))
    assert place in str(rejected) and cause in rejected.cause


def test_the_a2_is_not_opened_for_given_entities(tmp_path):
    paths = write(tmp_path, txt="A binds", a1="T1\tProtein 0 1\tA\n", a2="broken")
    (document,) = read(paths, ["entities"])
    assert (len(document.entities), document.events) == (1, None)


def test_annotations_without_text_are_only_for_scoring(tmp_path):
    paths = write(tmp_path, a2="T2\tBinding 2 7\tbinds\nE1\tBinding:T2 Theme:T1\n")
    assert "without their text" in next(read(paths)).cause
    assert next(read(paths, allow_bare=True)).events[0].args == (Argument("Theme", "T1"),)
