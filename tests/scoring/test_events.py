"""Each rule of the GE scorer, on one sentence. Counts read: gold, matched, predicted, matched."""

import json
from dataclasses import astuple, replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bioextract.document import Argument, Document, Entity, Event, Trigger
from bioextract.formats import jsonl, standoff
from bioextract.scoring.events import Matching, count_denied_events, score_events
from bioextract.scoring.report import score
from tests.shell import bioextract

TEXT = "A (B) binds the long tail of C and so blocks the growth that D induces"


def span(words):
    return TEXT.index(words), TEXT.index(words) + len(words)


def site(name, words):
    return Entity(name, "Entity", *span(words), given=False)


ENTITIES = (
    *(Entity(f"T{n}", "Protein", *span(name)) for n, name in enumerate("ABCD", 1)),
    *(site("T5", "tail"), site("T6", "long"), site("T7", "growth"), site("T8", "tail")),
)


def document(*lines, entities=ENTITIES, **fields):
    """A line is an id, a type, a trigger word, and then arguments and flags."""
    events = []
    for name, kind, word, *rest in map(str.split, lines):
        args = tuple(Argument(*part.split(":")) for part in rest if ":" in part)
        flags = "negated" in rest, "speculated" in rest
        events.append(Event(name, kind, Trigger(*span(word)), args, *flags))
    return Document("1", TEXT, entities=entities, events=tuple(events), **fields)


def counts(predicted, gold, **matching):
    return astuple(score_events(predicted, gold, Matching(**matching)).total)


RIGHT, WRONG = (1, 1, 1, 1), (1, 0, 1, 0)
BINDING = "E1 Binding binds Theme:T1 Theme2:T3 Site2:T5"


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("Site:T8 Theme:T3 Theme2:T1", RIGHT),
        ("Theme:T3 Theme2:T1 Site2:T5", WRONG),
        ("Theme:T1 Theme2:T3 Site2:T7", WRONG),
        ("Theme:T1 Theme2:T3", WRONG),
    ],
)
def test_in_task_2_a_site_goes_with_its_theme(arguments, expected):
    predicted = document(f"E1 Binding binds {arguments}")
    assert counts(predicted, document(BINDING), task=2) == expected
    assert counts(predicted, document(BINDING)) == RIGHT


def test_ignoring_triggers_frees_them_at_any_depth_and_leaves_sites_approximate():
    gold = document(BINDING, "E2 Regulation blocks Theme:E1", entities=ENTITIES[:5])
    moved = BINDING.replace("binds", "induces"), "E2 Regulation growth Theme:E1"
    assert counts(document(*moved), gold) == (2, 0, 2, 0)
    for name, matched in (("T6", 2), ("T7", 1)):
        predicted = document(moved[0].replace("T5", name), moved[1])
        assert counts(predicted, gold, task=2, ignore_triggers=True) == (2, matched, 2, matched)


def test_sites_are_duplicates_by_their_ids():
    twice = document(*(f"E{n} Binding binds Theme:T4 Site:T{n}" for n in (5, 8)))
    assert counts(twice, document(BINDING), task=2) == (1, 0, 2, 0)
    assert counts(twice, document(BINDING)) == WRONG


def test_a_site_that_covers_a_protein_is_still_a_span():
    line = "E1 Binding binds Theme:T1 Site:T5"
    gold = document(line, entities=(*ENTITIES[:4], site("T5", "of C")))
    predicted = document(line, entities=(*ENTITIES[:4], site("T5", "C")))
    assert counts(predicted, gold, task=2) == RIGHT


def test_a_mention_that_is_no_gold_protein_may_serve_as_a_site():
    region = Entity("T5", "DNA", *span("tail"))
    predicted = document(BINDING, entities=(*ENTITIES[:4], region))
    assert counts(predicted, document(BINDING), task=2) == RIGHT


def test_a_flag_needs_its_event_s_themes_but_not_its_cause():
    gold = document("E1 Regulation blocks Theme:T3 Cause:T1 negated")
    predicted = document("E1 Regulation blocks Theme:T3 negated speculated")
    types = score_events(predicted, gold, Matching(task=3)).types
    assert {label: astuple(found) for label, found in types.items()} == {
        "Negation": RIGHT,
        "Speculation": (0, 0, 1, 0),
    }
    assert counts(predicted, gold, task=3, approximate_recursive=False) == (1, 0, 2, 0)
    assert counts(document("E1 Regulation blocks Theme:T4 negated"), gold, task=3) == WRONG


def test_the_flags_of_duplicates_pass_to_the_one_that_is_kept():
    lines = (f"E{n} Binding binds Theme:T1 Site:T{n} {'negated' * (n > 5)}" for n in (5, 6, 7))
    assert counts(document(*lines), document("E1 Binding binds Theme:T1 negated"), task=3) == RIGHT


def test_decomposing_carries_only_themes_upward():
    outer = "E2 Regulation blocks Theme:E1 Cause:T4"
    predicted = document("E1 Binding binds Theme:T3 Site:T5", outer)

    def rows(task):
        tally = score_events(
            predicted, document(BINDING, outer), Matching(task=task, decomposed=True)
        )
        return {label: astuple(found) for label, found in tally.types.items()}

    half = (2, 1, 1, 1)
    assert rows(1) == {"Theme-Binding": half, "Theme-Regulation": half, "Cause-Regulation": RIGHT}
    assert rows(2) == {"Site-Binding": RIGHT}


def test_pieces_that_equiv_makes_equal_merge_in_the_prediction_alone():
    aliases = "E1 Binding binds Theme:T1", "E2 Binding binds Theme:T2"
    gold = document(*aliases, equivalences=(("T1", "T2"),))
    assert counts(document(*aliases), gold, decomposed=True) == (2, 2, 1, 1)
    assert counts(document(*aliases), gold) == RIGHT


def test_an_event_without_arguments_is_matched_by_its_type_and_trigger():
    outer = "E2 Regulation blocks Theme:E1"
    gold, other = document("E1 Growth growth", outer), document("E1 Growth binds", outer)
    assert (counts(gold, gold), counts(other, gold)) == ((2, 2, 2, 2), (2, 0, 2, 0))
    assert [counts(side, gold, decomposed=True) for side in (gold, other)] == [RIGHT, WRONG]


@pytest.mark.parametrize(("role", "in_task_1"), [("FromLoc", RIGHT), ("Instrument", WRONG)])
def test_further_roles_are_core_unless_they_are_locations(role, in_task_1):
    gold = document(f"E1 Transport binds Theme:T1 {role}:T3")
    predicted = document("E1 Transport binds Theme:T1")
    assert (counts(predicted, gold), counts(predicted, gold, task=2)) == (in_task_1, WRONG)


@settings(max_examples=30)
@given(
    st.sampled_from(["Theme", "Participant", "Site"]),
    st.lists(st.sampled_from(["T1", "T3", "T5", "T7", "E1", "E2"]), min_size=2, unique=True),
    st.data(),
)
def test_the_order_of_a_repeated_role_decides_nothing(role, fillers, data):
    def side(order, inner):
        args = " ".join(f"{role}{n}:{ref}" for n, ref in enumerate(order, 1))
        return document(*inner, f"E3 Pathway blocks {args}")

    inner = ["E1 Growth growth Theme:T1", "E2 Growth growth Theme:T3"]
    gold = side(fillers, inner)
    swapped = [
        {"E1": "E2", "E2": "E1"}.get(ref, ref) for ref in data.draw(st.permutations(fillers))
    ]
    inner = ["E1 Growth growth Theme:T3", "E2 Growth growth Theme:T1"]
    assert counts(side(swapped, inner), gold, task=2) == (3, 3, 3, 3)
    assert counts(side(["T4", *swapped[1:]], inner), gold, task=2) == (3, 2, 3, 2)


def test_binding_themes_need_numbers_only_where_the_gold_has_them():
    numbered, plain = document(BINDING), document("E1 Binding binds Theme:T3 Theme:T1")
    assert counts(plain, numbered) == WRONG
    assert counts(plain, plain) == counts(numbered, plain) == RIGHT


def test_denied_events_are_followed_up():
    lines = [f"E{n} Binding binds Theme:T{n}" for n in (1, 2, 3, 4)]
    gold = document(*(f"{line} negated" for line in lines), "E5 Growth growth")
    predicted = document(
        lines[0], f"{lines[1]} negated", f"{lines[2]} speculated", "E5 Growth growth"
    )
    found = count_denied_events(predicted, gold, Matching())
    assert found == {"gold": 4, "as_facts": 1, "as_denials": 1}


def test_groups_are_totalled_only_for_ge_s_types():
    gold = document(BINDING, "E2 Regulation blocks Theme:E1", "E3 Localization growth Theme:T4")
    groups = score([gold], [gold]).to_json()["events"]["groups"]
    assert {name: row["gold"] for name, row in groups.items()} == {"SVT": 1, "EVT": 2, "REG": 1}
    other = document(BINDING, "E2 Growth growth")
    assert "groups" not in score([other], [other]).to_json()["events"]


def test_sites_and_flags_are_scored_from_jsonl_and_from_bare_a2_files(tmp_path):
    gold = document(f"{BINDING} negated", entities=ENTITIES[:5])
    own = (replace(ENTITIES[0], id="T3"), replace(ENTITIES[2], id="T5"), site("T1", "long"))
    renamed = document("E1 Binding binds Theme:T5 Site:T1 Theme2:T3 negated", entities=own)
    for name in ("gold", "bare"):
        (tmp_path / name).mkdir()
    for suffix, content in standoff.render(gold).items():
        (tmp_path / f"gold/1{suffix}").write_text(content)
    (tmp_path / "bare/1.a2").write_text(standoff.render(document(BINDING))[".a2"])
    (tmp_path / "own.jsonl").write_text(jsonl.render(renamed))

    def printed(name, *options, status=0):
        return bioextract("score", tmp_path / name, tmp_path / "gold", *options, status=status)

    report = json.loads(printed("own.jsonl", "--task", 2, "--span", "ignore", "--json").stdout)
    assert (report["events"]["f1"], report["events"]["denials"]["as_denials"]) == (100, 1)
    assert "|events:ge11-task2|span:ignore|" in report["signature"]
    table = " ".join(printed("bare", "--task", 2, "--decomposed").stdout.split())
    assert "Site total 100.00" in table and "1 event; 1 come out as plain facts" in table
    assert "ge11-task2-decomposed" in table
    assert "no decomposed mode" in printed("bare", "--task", 3, "--decomposed", status=2).stderr
