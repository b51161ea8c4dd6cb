import json
from collections import defaultdict
from dataclasses import astuple, replace

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from bioextract.cli import main
from bioextract.document import Document, Entity, Relation
from bioextract.scoring.counts import Counts, summed
from bioextract.scoring.exact import score_entities
from bioextract.scoring.nesting import LEVELS, score_levels
from bioextract.scoring.report import score

TEXT = "small cell lung cancer"
LUNG, CANCER, WHOLE = ("ANATOMY", 11, 15), ("DISO", 16, 22), ("DISO", 0, 22)


def mention(label, parts, given=True):
    start, end = min(start for start, _ in parts), max(end for _, end in parts)
    return Entity("T", label, start, end, None, tuple(parts) if len(parts) > 1 else (), given)


def document(*mentions):
    entities = tuple(Entity(f"T{n}", *fields) for n, fields in enumerate(mentions))
    return Document("1", TEXT, entities=entities)


spans = st.builds(lambda start, size: (start, start + size), st.integers(0, 9), st.integers(1, 4))
mentions = st.builds(
    mention,
    st.sampled_from("XY"),
    st.lists(spans, min_size=1, max_size=3),
    st.sampled_from([True, True, True, False]),
)


def brute_force(predicted, gold):
    def levels(entities):
        characters = {
            (e.type, e.parts): {n for part in e.parts for n in range(*part)}
            for e in entities
            if e.given
        }
        return {
            key: "inner" if any(own < other for other in characters.values()) else "outer"
            for key, own in characters.items()
        }

    ours, theirs = levels(predicted), levels(gold)
    counts = {level: defaultdict(Counts) for level in LEVELS}
    for key, level in theirs.items():
        counts[level][key[0]] += Counts(gold=1, matched_gold=key in ours)
    for key, level in ours.items():
        counts[level][key[0]] += Counts(predicted=1, matched_predicted=key in theirs)
    return counts


@given(*[st.lists(mentions, max_size=5)] * 3)
def test_levels_are_those_of_brute_force_and_add_up_to_the_layer(common, wrong, missed):
    pair = [Document("1", TEXT, entities=(*common, *own)) for own in (wrong, missed)]
    found = score_levels(*pair)
    expected = brute_force(*(side.entities for side in pair))
    assert {level: tally.types for level, tally in found.items()} == expected
    assert summed(found.values()).types == score_entities(*pair).types


@pytest.mark.parametrize(
    ("other", "inner"),
    [
        (mention("Y", [(4, 6)]), 0),
        (mention("Y", [(4, 5), (5, 6)]), 0),
        (mention("X", [(5, 9)]), 0),
        (mention("X", [(0, 2), (8, 9)]), 0),
        (mention("X", [(0, 9)], given=False), 0),
        (mention("X", [(4, 7)]), 1),
        (mention("X", [(0, 2), (4, 6)]), 1),
    ],
    ids=["same span", "same characters", "crossing", "gap", "site", "wider", "part"],
)
def test_what_makes_a_mention_inner(other, inner):
    gold = Document("1", TEXT, entities=(mention("X", [(4, 6)]), other))
    assert score_levels(gold, gold)["inner"].total.gold == inner


def test_many_mentions_are_not_compared_in_pairs():
    size = 5000
    deep = [mention("X", [(n, 2 * size - n)]) for n in range(size)]
    split = [mention("X", [(n, n + 1), (n + size, n + size + 1)]) for n in range(size)]
    for entities, inner in ((deep, size - 1), (split, 0)):
        gold = Document("1", TEXT, entities=tuple(entities))
        assert score_levels(document(), gold)["inner"].total.gold == inner


def test_each_side_is_classed_by_its_own_nesting():
    found = score_levels(document(LUNG), document(LUNG, WHOLE))
    assert astuple(found["inner"].total) == (1, 1, 0, 0)
    assert astuple(found["outer"].total) == (1, 0, 1, 1)


def test_types_go_before_nesting_is_decided_and_leave_relations_alone():
    gold = replace(document(LUNG, WHOLE), relations=(Relation("R1", "IN", "T1", "T0"),))
    predicted = replace(document(WHOLE, LUNG), relations=(Relation("R1", "IN", "T0", "T1"),))
    report = score([predicted], [gold], types={"ANATOMY"}).to_json()
    assert [report["entities"][level]["gold"] for level in LEVELS] == [0, 1]
    assert report["relations"]["f1"] == 100
    assert "|types:ANATOMY|" in report["signature"]


@pytest.fixture
def command(tmp_path):
    sides = {"pred": (CANCER, WHOLE, ("CHEM", 0, 5)), "gold": (LUNG, CANCER, WHOLE)}
    for name, found in sides.items():
        entities = [{"type": t, "start": s, "end": e, "score": 0.5} for t, s, e in found]
        record = {"format": 1, "id": "1", "text": TEXT, "entities": entities}
        (tmp_path / f"{name}.jsonl").write_text(json.dumps(record))

    def call(*options, status=0):
        arguments = "score", tmp_path / "pred.jsonl", tmp_path / "gold.jsonl", *options
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return call


def test_the_levels_have_the_keys_of_the_layer_and_rows_in_its_tables(command, tmp_path):
    against = "--against", tmp_path / "gold.jsonl"
    scores = json.loads(command(*against, "--json").stdout)["entities"]
    assert scores["inner"].keys() == scores["outer"].keys() == scores.keys() - set(LEVELS)
    assert [scores[f"macro_{key}"] for key in ("precision", "recall", "f1")] == [50, 50, 50]
    assert scores["inner"]["against"]["f1"]["difference"] == -50
    printed = " ".join(command(*against).stdout.split())
    assert "inner mentions 50.00 50.00 50.00 2 2 1 outer mentions 100.00" in printed
    assert "macro average 50.00 50.00 50.00" in printed
    assert "Inner macro F1 50.00" in printed and "inner F1 50.00 100.00 -50.00" in printed


def test_the_curve_follows_the_types(command):
    scores = json.loads(command("--types", "DISO", "--curve", "--json").stdout)["entities"]
    assert scores["f1"] == scores["curve"]["best"]["f1"] == 100


def test_types_that_cannot_be_scored_are_said_so(command):
    assert "Diso, which the gold lacks" in command("--types", "ANATOMY, Diso").stderr
    assert "it has ANATOMY, DISO" in command("--types", "Diso", status=2).stderr
    assert "at least one" in command("--types", ",", status=2).stderr
