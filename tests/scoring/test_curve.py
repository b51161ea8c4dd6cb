import json
import sys
from dataclasses import replace

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from bioextract.cli import main
from bioextract.cli.score_plots import in_characters
from bioextract.document import Argument, Document, Entity, Event, Relation, Trigger
from bioextract.scoring.counts import Counts
from bioextract.scoring.curve import Curve, Point, scores_of, sweep
from bioextract.scoring.events import Matching
from bioextract.scoring.report import scorers
from tests.shell import lines

TEXT = "a b c d e f g"
MODES = [Matching(task=task) for task in (1, 2, 3)]
MODES += [Matching(False, False), Matching(ignore_triggers=True, decomposed=True)]


@st.composite
def annotations(draw):
    """Choices are few, so that matches, duplicates and nesting are common."""

    def one_of(*choices):
        return draw(st.sampled_from(choices))

    def score():
        return one_of(0.07, 0.3, 0.555, 1.0, None)

    names = ["T0", "T2"]
    entities = [Entity(f"T{n}", one_of("X", "Y"), n, n + 1, score()) for n in (0, 2)]
    relations = [Relation(f"R{n}", one_of("X", "Y"), *names, score=score()) for n in range(3)]
    events = []
    for number in range(4):
        roles = one_of(["Theme"], ["Theme", "Cause"], ["Theme", "Site"])
        args = tuple(Argument(role, one_of(*names)) for role in roles)
        trigger, negated = Trigger(*one_of((6, 7), (8, 9))), one_of(True, False)
        events.append(Event(f"E{number}", "X", trigger, args, negated, score=score()))
        names.append(f"E{number}")
    return Document("1", TEXT, None, tuple(entities), tuple(relations), tuple(reversed(events)))


def cut(document, layer, threshold):
    """What scores too low goes, and then whatever dangles, until nothing does."""
    gone = {i.id for i in getattr(document, layer) if i.score is not None and i.score < threshold}
    for _ in document.events:
        gone |= {e.id for e in document.events if any(arg.ref in gone for arg in e.args)}
    gone |= {r.id for r in document.relations if {r.head, r.tail} & gone}
    layers = {name: getattr(document, name) for name in ("entities", "relations", "events")}
    kept = {name: tuple(i for i in items if i.id not in gone) for name, items in layers.items()}
    return replace(document, **kept)


@settings(max_examples=30)
@given(annotations(), annotations(), st.sampled_from(MODES))
def test_each_point_is_the_score_of_the_prediction_cut_there(predicted, gold, matching):
    pairs = [(predicted, gold), (gold, gold)]
    for layer in ("entities", "relations", "events"):
        scorer = scorers(matching)[layer]
        points = dict(sweep(pairs, layer, scorer).points)
        for threshold in (0, 0.07, 0.08, 0.3, 0.55, 0.56, 1):
            totals = (scorer(cut(p, layer, threshold), g).total for p, g in pairs)
            assert points[threshold] == sum(totals, Counts())


def test_the_scores_of_sites_are_not_those_of_the_entities_layer():
    entities = Entity("T1", "Protein", 0, 1, 1.0), Entity("T2", "Entity", 2, 3, 0.6, given=False)
    assert scores_of([Document("1", TEXT, entities=entities)], "entities") == [1.0]


def test_the_plot_in_characters_puts_each_point_at_its_recall_and_precision():
    counts = Counts(4, 4, 16, 4), Counts(4, 3, 4, 3), Counts(4, 1, 1, 1), Counts(4, 0, 0, 0)
    *rows, _, recalls = in_characters(Curve(tuple(map(Point, range(4), counts))).to_json())
    assert recalls.split() == ["20", "40", "60", "80", "100", "recall"]
    # A row spans 5 points of precision from the top, and a column 4/3 of recall from 20.
    marks = [
        (y, x - 5, c) for y, row in enumerate(rows[1:]) for x, c in enumerate(row) if c in "o*"
    ]
    assert marks == [(0, 4, "o"), (5, 41, "*"), (15, 60, "o")]


def record(*scores):
    entities = [
        {"type": "Gene", "start": 2 * n, "end": 2 * n + 1, "score": score}
        for n, score in enumerate(scores)
    ]
    syntax = {"words": [[0, 1]], "tree": [[-1, 0, "root", 0.9]]}
    return lines({"id": "1", "text": TEXT, "entities": entities, **syntax})


@pytest.fixture
def score(tmp_path):
    """Scores a prediction whose first two entities are right."""
    (tmp_path / "gold").mkdir()
    (tmp_path / "gold/1.jsonl").write_text(record(None, None))

    def call(*options, scores=(0.9, 0.63, 0.4, 0.05), status=0):
        (tmp_path / "pred.jsonl").write_text(record(*scores))
        arguments = "score", tmp_path / "pred.jsonl", tmp_path / "gold", *options
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return call


def test_the_best_point_is_marked_in_the_table_the_plot_and_the_json(score):
    curve = json.loads(score("--curve", "--json").stdout)["entities"]["curve"]
    assert [point["predicted"] for point in curve["points"][::25]] == [4, 3, 2, 1, 0]
    assert (curve["best"]["threshold"], curve["best"]["f1"]) == (0.63, 100)
    printed = " ".join(score("--curve").stdout.split())
    assert "0.63 * 100.00" in printed and "100 + o *" in printed
    assert "--threshold entities=0.63" in printed


def test_what_has_no_curve_or_only_part_of_one_is_said_so(score):
    said = score("--curve").stderr
    assert "syntax layer has no scores" in said and "--threshold 0" not in said
    assert "below 0.6; for the whole curve" in score("--curve", scores=(0.9, 0.6)).stderr
    assert "run --threshold 0" in score("--curve", scores=(None,), status=1).stderr
    assert "as given ones do" in score("--curve", scores=(1, 1), status=1).stderr
    said = score("--curve", "--layers", "syntax", status=1).stderr
    assert "syntax layer has no scores" in said and "--threshold 0" not in said


def test_a_plot_overwrites_an_earlier_one_only_by_force_and_an_input_never(score, tmp_path):
    plot = tmp_path / "curve.svg"
    plot.write_text("earlier")
    assert "--force" in score("--plot", plot, status=1).stderr
    score("--plot", plot, "--force")
    assert "best F1 100.00, at 0.63" in plot.read_text()
    (tmp_path / "link.png").symlink_to(tmp_path / "pred.jsonl")
    for name in ("link.png", "gold/curve.pdf"):
        assert "change the input" in score("--plot", tmp_path / name, "--force", status=2).stderr
    assert ".svg, .png, .pdf" in score("--plot", tmp_path / "curve.txt", status=2).stderr


def test_a_plot_without_matplotlib_names_the_extra(score, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    assert ".[plot]" in score("--plot", tmp_path / "curve.svg", status=1).stderr
