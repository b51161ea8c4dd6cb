from dataclasses import astuple, replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bioextract.document import DISCOURSE_KINDS, DiscourseRelation, Document
from bioextract.scoring.discourse import align, cover, overlap, score_discourse, sense_tally

TEXT = (
    "Cells grew. We saw that they died because IL-2 fell.\nMice lived. Rats did not. Dogs did too."
)
SENSES = ["Cause.Reason", "Cause.Result", "Purpose.Goal", "Contrast"]


def spans(*phrases):
    return tuple((TEXT.index(p), TEXT.index(p) + len(p)) for p in phrases if p)


def relation(kind, sense, arg1, arg2, connective="", **rest):
    return DiscourseRelation("D", kind, sense, spans(connective), spans(arg1), spans(arg2), **rest)


def document(*relations, name="1"):
    numbered = (replace(r, id=f"D{n}") for n, r in enumerate(relations, 1))
    return Document(name, TEXT, discourse=tuple(numbered))


BECAUSE = relation("Explicit", "Cause.Reason", "they died", "IL-2 fell", "because")
LONG = relation("Implicit", "Contrast", "Cells grew", "Mice lived. Rats did not")
MICE = replace(LONG, arg2=spans("Mice lived"))
RATS = relation("Implicit", "Contrast", "Mice lived", "Rats did not")


def counts(predicted, gold):
    return astuple(score_discourse(document(*predicted), document(*gold)).total)


def paired(predicted, gold):
    matches = align(document(*predicted), document(*gold)).matches
    return {(ours.arg2, theirs.arg2) for ours, theirs in matches}


@pytest.mark.parametrize(
    ("changes", "right"),
    [
        ({}, 1),
        ({"arg1": spans("they", "died ")}, 1),
        ({"connective": spans(" because")}, 1),
        ({"sense2": "Contrast"}, 1),
        ({"arg2": spans("IL-2 fell.")}, 0),
        ({"arg1": spans("died")}, 0),
        ({"connective": spans("died because")}, 0),
        ({"sense": "Cause.Result"}, 0),
        ({"sense": "Contrast", "sense2": "Cause.Reason"}, 0),
        ({"sense": None}, 0),
        ({"kind": "AltLex"}, 0),
    ],
)
def test_end_to_end_needs_everything_but_the_spaces(changes, right):
    assert counts([replace(BECAUSE, **changes)], [BECAUSE]) == (1, right, 1, right)


def test_either_of_the_gold_s_senses_will_do():
    gold = replace(BECAUSE, sense="Contrast", sense2="Cause.Reason")
    assert counts([BECAUSE], [gold]) == (1, 1, 1, 1)


def test_an_altlex_is_right_whatever_its_expression():
    gold = replace(MICE, kind="AltLex", connective=spans("Mice"))
    assert counts([replace(gold, connective=spans("lived"))], [gold]) == (1, 1, 1, 1)


def test_a_long_arg2_goes_with_its_first_sentence_or_with_none():
    assert paired([RATS, MICE], [LONG]) == {(MICE.arg2, LONG.arg2)}
    assert paired([RATS], [LONG]) == paired([LONG], [RATS]) == set()
    assert paired([RATS], [LONG, RATS]) == {(RATS.arg2, RATS.arg2)}


def test_arg2s_may_start_apart_in_a_sentence_but_must_overlap():
    whole, clause, tail = (
        replace(MICE, arg2=spans(arg2))
        for arg2 in ("We saw that they died", "they died because IL-2 fell", "IL-2 fell")
    )
    assert paired([whole], [clause]) == {(whole.arg2, clause.arg2)}
    assert paired([whole], [tail]) == set()
    assert paired([whole, tail], [clause]) == {(whole.arg2, clause.arg2)}


def test_a_repeated_relation_is_right_once_and_the_better_answer_is_paired():
    assert counts([BECAUSE, BECAUSE], [BECAUSE]) == (1, 1, 2, 1)
    assert counts([replace(BECAUSE, sense="Cause.Claim"), BECAUSE], [BECAUSE]) == (1, 1, 2, 1)


def test_a_score_is_judged_by_the_pairing_and_the_type_of_its_sense():
    dogs = relation("NoRel", None, "Rats did not", "Dogs did too")
    gold = document(BECAUSE, LONG, dogs)
    predicted = document(
        replace(BECAUSE, sense="Cause.Result", arg1=spans("Cells"), score=0.9),
        replace(BECAUSE, connective=spans("that"), score=0.8),
        replace(MICE, kind="AltLex", score=0.7),
        replace(RATS, score=0.6),
        replace(dogs, score=0.5),
    )
    explicit, others = (sense_tally(predicted, gold, explicit) for explicit in (True, False))
    assert sorted(explicit.verdicts) == [(0.8, False), (0.9, True)]
    assert sorted(others.verdicts) == [(0.5, True), (0.6, False), (0.7, True)]
    assert (astuple(explicit.total), astuple(others.total)) == ((1, 1, 2, 1), (2, 2, 3, 2))
    for ours, theirs in ((MICE, replace(MICE, kind="NoRel")), (dogs, replace(dogs, kind="AltLex"))):
        assert not sense_tally(document(ours), document(theirs), False).total.matched_gold


def parts(edges):
    span = st.sets(st.sampled_from(edges), min_size=2, max_size=2).map(sorted).map(tuple)
    return st.lists(span, min_size=1, max_size=2).map(tuple)


# Few edges, so that relations often compete for one partner.
arguments = parts([0, 10, 12, 23, 24, 51, 53, 57, 63, 65, 77])
relations = st.lists(
    st.builds(
        DiscourseRelation,
        id=st.just("D"),
        kind=st.sampled_from(DISCOURSE_KINDS),
        sense=st.sampled_from([None, *SENSES]),
        connective=parts([33, 34, 41]),
        arg1=arguments,
        arg2=arguments,
        sense2=st.sampled_from([None, *SENSES]),
        score=st.sampled_from([None, 0.2, 0.9]),
    ),
    max_size=6,
)


def characters(spans):
    return {n for span in spans for n in range(*span) if not TEXT[n].isspace()}


@given(*[parts(range(6, 20)).filter(characters)] * 2)
def test_spans_compare_as_their_sets_of_characters(one, other):
    ours, theirs = cover(one, TEXT), cover(other, TEXT)
    assert (ours == theirs) == (characters(one) == characters(other))
    assert overlap(ours, theirs) == bool(characters(one) & characters(other))
    assert cover([(n, n + 1) for n in characters(one)], TEXT) == ours


@given(relations, relations, st.data())
def test_the_order_of_either_side_does_not_matter(ours, theirs, data):
    shuffled = (document(*data.draw(st.permutations(side))) for side in (ours, theirs))
    assert align(*shuffled) == align(document(*ours), document(*theirs))


def distance(ours, theirs):
    """None if the two may not be paired."""
    if "Explicit" in (ours.kind, theirs.kind):
        return 0 if (ours.kind, ours.connective) == (theirs.kind, theirs.connective) else None
    first, second = sorted(link.arg2[0][0] for link in (ours, theirs))
    shared = overlap(ours.arg2, theirs.arg2)
    return second - first if shared and "." not in TEXT[first:second] else None


@given(relations, relations)
def test_the_alignment_is_one_to_one_and_no_two_relations_would_rather_be_paired(ours, theirs):
    found = align(document(*ours), document(*theirs))
    assert (len(found.predicted), len(found.gold)) == (len(ours), len(theirs))
    distances = [distance(*match) for match in found.matches]
    assert None not in distances
    distances += [len(TEXT)] * (len(ours) + len(theirs))  # those without a partner come last
    for one, own in zip(found.predicted, distances, strict=False):
        for other, its_own in zip(found.gold, distances, strict=False):
            gap = distance(one, other)
            assert gap is None or gap >= min(own, its_own)
