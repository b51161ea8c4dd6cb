from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bioextract.entities.mentions import Node
from bioextract.events.construction import Edge, EventGraph, Frame, TriggerScore, construct

GENES = [Node(index, index + 1, "Gene") for index in range(5)]
TRIGGERS = [Node(index, index + 1, "Regulation") for index in range(10, 14)]
SURE = dict.fromkeys(GENES, 1.0)


def graph(edges, together=None):
    triggers = {node: TriggerScore(node[:2], 0.9) for node in TRIGGERS}
    return EventGraph(triggers, list(edges), together or {})


def test_every_theme_meets_every_cause_and_events_nest():
    inner, outer = TRIGGERS[:2]
    edges = [Edge(inner, GENES[0], "Theme", 1.0), Edge(inner, GENES[1], "Theme", 0.5, negated=0.9)]
    edges += [Edge(outer, inner, "Theme", 1.0), *(Edge(outer, g, "Cause", 0.8) for g in GENES[2:4])]
    first, second, *regulations = construct(graph(edges), SURE)
    assert (first.negated, second.negated) == (False, True)
    assert [frame.args for frame in regulations] == [
        (("Theme", theme), ("Cause", cause)) for theme in (first, second) for cause in GENES[2:4]
    ]
    assert regulations[-1].probability == pytest.approx(0.9 * (0.9 * 0.5) * 0.8)


def test_a_trigger_without_a_theme_makes_no_event():
    assert construct(graph([Edge(TRIGGERS[0], GENES[0], "Cause", 1.0)]), SURE) == []


@given(st.sets(st.sampled_from(list(combinations(GENES, 2)))))
def test_theme_groups_are_the_maximal_cliques(links):
    cliques = [
        set(group)
        for size in range(1, 6)
        for group in combinations(GENES, size)
        if set(combinations(group, 2)) <= links
    ]
    expected = sorted(sorted(c) for c in cliques if not any(c < other for other in cliques))
    together = {(TRIGGERS[0], frozenset(link)): 1.0 for link in links}
    frames = construct(graph((Edge(TRIGGERS[0], g, "Theme", 1.0) for g in GENES), together), SURE)
    assert sorted([value for _, value in frame.args] for frame in frames) == expected
    for frame in frames:
        roles = [role for role, _ in frame.args]
        assert roles == ["Theme", "Theme2", "Theme3", "Theme4", "Theme5"][: len(roles)]


@given(
    st.dictionaries(
        st.tuples(st.sampled_from(TRIGGERS), st.sampled_from(GENES[:2] + TRIGGERS)),
        st.tuples(st.sampled_from(["Theme", "Cause"]), st.floats(0.05, 1)),
    )
)
def test_any_graph_gives_inner_events_first_and_never_less_probable(edges):
    frames = construct(graph(Edge(*ends, *rest) for ends, rest in edges.items()), SURE)
    for index, frame in enumerate(frames):
        for _, value in frame.args:
            if isinstance(value, Frame):
                assert value in frames[:index] and value.probability >= frame.probability
