from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bioextract.events.construction import construct
from bioextract.events.graph import Anchor, Edge, EventGraph, Flags, Frame
from bioextract.events.writing import distinct, numbered_roles
from tests.events.fixtures import BINDING, DEATH, GENES, LABELS, REGION, REGULATIONS, SURE

INNER, OUTER = REGULATIONS[:2]


def graph(edges, more=(), **parts):
    nodes = [*REGULATIONS, BINDING, REGION, *more]
    return EventGraph(LABELS, {node: Anchor(node[:2], 0.9) for node in nodes}, edges, **parts)


def test_every_theme_meets_every_cause_and_events_nest():
    denied = Edge(INNER, GENES[1], "Theme")
    edges = {Edge(INNER, GENES[0], "Theme"): 1.0, denied: 0.5, Edge(OUTER, INNER, "Theme"): 1.0}
    edges |= {Edge(OUTER, gene, "Cause"): 0.8 for gene in GENES[2:4]}
    first, second, *regulations = construct(graph(edges, flags={denied[:2]: Flags(True)}), SURE)
    assert (first.flags.negated, second.flags.negated) == (False, True)
    assert [frame.args for frame in regulations] == [
        (("Theme", theme), ("Cause", cause)) for theme in (first, second) for cause in GENES[2:4]
    ]
    assert regulations[-1].probability == pytest.approx(0.9 * (0.9 * 0.5) * 0.8)


def test_one_of_two_regulations_is_denied_by_the_theme_of_its_nested_event():
    edges = {Edge(INNER, gene, "Theme"): 1.0 for gene in GENES[:2]}
    edges[Edge(OUTER, INNER, "Theme")] = 1.0
    frames = construct(graph(edges, flags={(OUTER, GENES[1]): Flags(True)}), SURE)
    assert [frame.flags.negated for frame in frames] == [False, False, False, True]


def test_two_heads_of_one_trigger_give_one_event_that_keeps_the_denial():
    edges = {Edge(INNER, GENES[0], "Theme"): 0.5, Edge(OUTER, GENES[0], "Theme"): 1.0}
    both = graph(edges, flags={(INNER, GENES[0]): Flags(True)})
    both.anchors |= dict.fromkeys((INNER, OUTER), Anchor((10, 12), 0.8))
    (frame,) = distinct(construct(both, SURE), both)
    assert (frame.probability, frame.flags.negated) == (0.8, True)


@pytest.mark.parametrize(("trigger", "sizes"), [(INNER, [1] * 42), (BINDING, [5] * 8 + [2])])
def test_a_long_list_loses_no_theme(trigger, sizes):
    genes = [GENES[0]._replace(first=token, stop=token + 1) for token in range(30, 72)]
    edges = {Edge(trigger, gene, "Theme"): 1.0 for gene in genes}
    together = dict.fromkeys(map(frozenset, combinations(edges, 2)), True)
    frames = construct(graph(edges, together=together), dict.fromkeys(genes, 1.0))
    assert [len(frame.args) for frame in frames] == sizes


def test_arguments_that_do_not_go_together_are_kept_apart():
    a, b = (Edge(INNER, gene, "Theme") for gene in GENES[:2])
    cause = Edge(INNER, GENES[2], "Cause")
    apart = {frozenset((b, cause)): False}
    frames = construct(graph(dict.fromkeys((a, b, cause), 1.0), together=apart), SURE)
    assert [frame.edges for frame in frames] == [[a, cause], [b]]


def test_an_event_needs_its_required_role_and_no_other():
    edges = {Edge(INNER, GENES[0], "Cause"): 1.0, Edge(OUTER, DEATH, "Theme"): 1.0}
    death, regulation = construct(graph(edges, [DEATH], flags={(DEATH, DEATH): Flags(True)}), SURE)
    assert (death.args, death.flags.negated, regulation.args) == ((), True, (("Theme", death),))


def test_a_site_leaves_the_probability_alone_and_a_cause_site_needs_its_cause():
    edges = {Edge(trigger, GENES[0], "Theme"): 1.0 for trigger in (INNER, BINDING)}
    edges |= {Edge(INNER, REGION, "CSite"): 1.0, Edge(BINDING, REGION, "Site"): 0.6}
    regulation, binding = construct(graph(edges), SURE)
    assert [role for role, _ in regulation.args + binding.args] == ["Theme", "Theme", "Site"]
    assert regulation.probability == binding.probability == 0.9


def test_a_site_takes_the_number_of_the_nearest_theme():
    themes = tuple(("Theme", gene) for gene in (GENES[0], GENES[2], GENES[4]))
    roles = numbered_roles(Frame(BINDING, (*themes, ("Site", REGION))), LABELS)
    assert roles == ["Theme", "Theme2", "Theme3", "Site2"]


@given(st.sets(st.sampled_from(list(combinations(GENES, 2)))))
def test_theme_groups_are_the_maximal_cliques(links):
    cliques = [
        set(group)
        for size in range(1, 6)
        for group in combinations(GENES, size)
        if set(combinations(group, 2)) <= links
    ]
    expected = sorted(sorted(c) for c in cliques if not any(c < other for other in cliques))
    edges = {gene: Edge(BINDING, gene, "Theme") for gene in GENES}
    together = {frozenset((edges[a], edges[b])): True for a, b in links}
    frames = construct(graph(dict.fromkeys(edges.values(), 1.0), together=together), SURE)
    assert sorted([value for _, value in frame.args] for frame in frames) == expected


@given(
    st.dictionaries(
        st.tuples(st.sampled_from(REGULATIONS), st.sampled_from(GENES[:2] + REGULATIONS)).filter(
            lambda ends: ends[0] < ends[1] or ends[1] in GENES
        ),
        st.tuples(st.sampled_from(["Theme", "Cause"]), st.floats(0.05, 1)),
    )
)
def test_any_graph_gives_inner_events_first_and_never_less_probable(edges):
    frames = construct(graph({Edge(*ends, role): p for ends, (role, p) in edges.items()}), SURE)
    for index, frame in enumerate(frames):
        for _, value in frame.args:
            if isinstance(value, Frame):
                assert value in frames[:index] and value.probability >= frame.probability
