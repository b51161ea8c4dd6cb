from functools import partial
from graphlib import TopologicalSorter
from random import Random

from hypothesis import given, settings
from hypothesis import strategies as st

from bioextract.events.construction import construct
from bioextract.events.gold import GoldEvents
from bioextract.events.graph import Edge, Frame
from bioextract.events.oracle import Oracle, gold_graph
from bioextract.events.search import Search, Slot, Space, possible_edges
from tests.events.fixtures import BINDING, DEATH, GENES, LABELS, REGION, REGULATIONS, SURE

INNER, OUTER = REGULATIONS[:2]
seeds = st.integers(0, 10**6)


def space(anchors, genes, random=None):
    edges = possible_edges(LABELS, anchors, genes)
    if random:
        random.shuffle(edges)
    return Space(LABELS, genes, [Slot(((), (node,))) for node in anchors], edges)


def every_outcome(search):
    if (decision := search.next()) is None:
        yield search
        return
    for choice in range(search.choices(decision)):
        branch = search.copy()
        branch.take(decision, choice)
        yield from every_outcome(branch)


def oracle_for(where, frames):
    anchors = {frame.trigger: frame.trigger[:2] for frame in frames}
    gold = GoldEvents(sorted(where.mentions), anchors, frames)
    return Oracle(where, gold, partial(gold_graph, gold=gold))


@given(seeds)
def test_any_path_keeps_the_stages_and_makes_no_cycle(seed):
    random, asked = Random(seed), []

    def policy(search, decision):
        if isinstance(decision, Edge):
            asked.append(decision)
            for node in decision[:2] if decision.role != "Theme" else decision[1:2]:
                assert node.kind not in ("Regulation", "Binding") or node in search.arguments
        return random.random() < 0.6

    anchors = [*REGULATIONS, BINDING, DEATH, REGION]
    search = Search(space(anchors, GENES[:2], random)).finish(policy)
    stages = [LABELS.roles.index(edge.role) for edge in asked]
    assert stages == sorted(stages) and len(set(asked)) == len(asked)
    assert len({edge[:2] for edge in search.edges}) == len(search.edges)
    below = {node: [edge.filler for edge in edges] for node, edges in search.arguments.items()}
    TopologicalSorter(below).prepare()  # raises on a cycle


def test_the_outcomes_are_all_the_valid_graphs_and_no_others():
    where = space([INNER, OUTER], GENES[:1])
    edges = possible_edges(LABELS, [INNER, OUTER], GENES[:1])

    def is_valid(chosen):
        pairs = {edge[:2] for edge in chosen}
        themed = {edge.trigger for edge in chosen if edge.role == "Theme"}
        is_cycle = {(INNER, OUTER), (OUTER, INNER)} <= pairs
        ends = {node for pair in pairs for node in pair} - set(GENES)
        return len(pairs) == len(chosen) and ends <= themed and not is_cycle

    subsets = (
        frozenset(edge for bit, edge in enumerate(edges) if mask >> bit & 1)
        for mask in range(2 ** len(edges))
    )
    reached = {frozenset(search.edges) for search in every_outcome(Search(where))}
    assert reached == set(filter(is_valid, subsets))


@settings(max_examples=30)
@given(seeds)
def test_the_optimal_policy_rebuilds_any_events_that_the_space_can_hold(seed):
    random = Random(seed)
    where = space([INNER, OUTER, BINDING], GENES[:3], random)
    drawn = Search(where).finish(lambda *_: random.random() < 0.6)
    frames = construct(gold_graph(drawn, GoldEvents()), SURE)
    oracle = oracle_for(where, frames)
    found = oracle.start().finish(oracle.optimal)
    rebuilt = construct(oracle.graph(found), SURE)
    assert sorted(frame.edges for frame in rebuilt) == sorted(frame.edges for frame in frames)


def test_the_optimal_policy_builds_nothing_on_a_wrong_event():
    inner = Frame(INNER, (("Theme", GENES[0]),))
    outer = Frame(OUTER, (("Theme", inner), ("Cause", GENES[1])))
    oracle = oracle_for(space([INNER, OUTER], GENES[:2]), [inner, outer])
    mistakes = {Edge(INNER, GENES[0], "Theme"): 0, Edge(INNER, GENES[1], "Theme"): 1}
    search = oracle.start().finish(lambda s, d: mistakes.get(d, oracle.optimal(s, d)))
    assert search.edges == [Edge(INNER, GENES[1], "Theme")]


def test_a_decision_pays_for_the_events_connected_with_it_and_no_others():
    inner, apart = Frame(INNER, (("Theme", GENES[0]),)), Frame(BINDING, (("Theme", GENES[1]),))
    frames = [inner, Frame(OUTER, (("Theme", inner),)), apart]
    oracle = oracle_for(space([INNER, OUTER, BINDING], GENES[:2]), frames)
    right, nothing = oracle.start().finish(oracle.optimal), oracle.start().finish(lambda *_: 0)
    assert oracle.errors(inner.edges[0], [nothing, right]) == [(0, 2), (0, 0)]
    assert oracle.errors(apart.edges[0], [nothing, right]) == [(0, 1), (0, 0)]
