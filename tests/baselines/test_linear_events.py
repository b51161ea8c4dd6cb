import json
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bioextract.baselines.linear_events.collapsed import collapse, shortest_paths, steps_from
from bioextract.baselines.linear_events.policy import Actor, Problem
from bioextract.baselines.linear_events.sentence import Sentence
from bioextract.card import read_card
from bioextract.document import ROOT, Arc, Document
from bioextract.entities.mentions import Node
from bioextract.events.construction import construct
from bioextract.events.graph import Edge
from bioextract.events.search import Search
from bioextract.text.segments import segment
from bioextract.training.linear_policy import annotated_sentences, fit_policy, untrained_policy
from bioextract.training.recipe import EventsRecipe
from tests import toy
from tests.shell import bioextract, lines, records


def sentence(parse):
    """Each word is word/tag/head/label, with heads counted from 1. Capitals are genes."""
    words, tags, heads, labels = zip(*(word.split("/") for word in parse.split()), strict=True)
    (part,) = segment(Document("1", " ".join(words))).segments
    tree = [Arc(int(head) - 1, word, labels[word]) for word, head in enumerate(heads)]
    tokens = [part.plain(token, token + 1) for token in range(len(part.tokens))]
    genes = [Node(token, token + 1, "Gene") for token, text in enumerate(tokens) if text.isupper()]
    return Sentence(part, tags, tree, genes)


INTERACTIONS = (
    "interactions/NNS/0/root of/IN/3/case AA/NN/1/nmod and/CC/3/cc BB/NN/3/conj "
    "with/IN/7/case CC/NN/1/nmod"
)


@pytest.mark.parametrize(
    ("parse", "trigger", "paths"),
    [
        (INTERACTIONS, 0, [">nmod:of", ">nmod:of", ">nmod:with"]),
        ("AA/NN/2/nsubj binds/VBZ/0/root and/CC/2/cc kills/VBZ/2/conj", 3, [">nsubj"]),
        ("AA/NN/0/root which/WDT/3/nsubj binds/VBZ/1/acl:relcl", 2, [">nsubj"]),
        ("AA/NN/2/nsubj fails/VBZ/0/root to/TO/4/mark bind/VB/2/xcomp", 3, [">nsubj"]),
        ("AA-induced/JJ/3/amod BB/NN/3/compound loss/NN/0/root", 2, ["", "<amod>compound"]),
    ],
)
def test_paths_are_collapsed_and_conjuncts_propagated(parse, trigger, paths):
    parsed, node = sentence(parse), Node(trigger, trigger + 1, "Binding")
    assert [parsed.path_labels(node, gene) for gene in parsed.mentions] == paths


@given(
    st.lists(st.tuples(st.integers(0, 99), st.sampled_from(["conj", "nsubj", "xcomp"])), max_size=7)
)
def test_paths_are_as_short_as_floyd_and_warshall_find(drawn):
    tree = [Arc(ROOT, 0, "root")]
    tree += [Arc(head % word, word, label) for word, (head, label) in enumerate(drawn, 1)]
    words = range(len(tree))
    arcs = collapse(["word"] * len(tree), tree)
    joined = {frozenset(arc[:2]) for arc in arcs}
    far = {(a, b): 0 if a == b else 1 if {a, b} in joined else 99 for a in words for b in words}
    for via in words:
        far = {(a, b): min(n, far[a, via] + far[via, b]) for (a, b), n in far.items()}
    steps = steps_from(arcs, len(tree))
    assert far == {(a, b): len(path) for a in words for b, path in shortest_paths(steps, a).items()}


def test_a_trigger_is_reduced_to_its_syntactic_head():
    parsed = sentence("high/JJ/2/amod levels/NNS/0/root of/IN/4/case up-regulation/NN/2/nmod")
    assert [parsed.head_token(tokens) for tokens in ((0, 6), (2, 6), (3, 4))] == [1, 5, 3]
    assert parsed.lemmas[1] == "level"


@pytest.fixture(scope="module")
def annotated():
    random = Random(0)
    return [s for n in range(30) for s in annotated_sentences(toy.gene_document(str(n), random))]


def test_themes_of_a_binding_are_grouped_by_the_first_label_of_their_paths(annotated):
    parsed = sentence(INTERACTIONS)
    problem = Problem(untrained_policy(annotated, EventsRecipe()), parsed, "1")
    search = Search(problem.space)
    a, b, c = edges = [Edge(Node(0, 1, "Binding"), gene, "Theme") for gene in parsed.mentions]
    for edge in edges:
        search.take(edge, 1)
    together = problem.graph(search).together
    assert {both for both in together if together[both]} == {frozenset((a, c)), frozenset((b, c))}


def test_domains_double_the_features_and_the_baseline_has_no_structural_ones(annotated):
    def weights(**settings):
        recipe = EventsRecipe("linear", iterations=3, **settings)
        *_, policy = fit_policy(untrained_policy(annotated, recipe), annotated, recipe, seed=1)
        return set(policy.weights)

    adapted = weights(domains=True)
    general = {name for name in adapted if not name.startswith("abstract: ")}
    assert adapted - general == {f"abstract: {name}" for name in general} != set()
    assert any(" has " in name for name in weights())
    assert not any(" has " in name for name in weights(independent=True))


def test_cue_words_flag_the_event_of_a_noun(annotated):
    recipe = EventsRecipe("linear", iterations=2)
    *_, policy = fit_policy(untrained_policy(annotated, recipe), annotated, recipe, seed=1)
    flags = []
    for adverb in ("not/RB/5/neg", "also/RB/5/advmod"):
        subject = "AA/NN/2/compound expression/NN/5/nsubjpass"
        s = sentence(f"{subject} was/VBD/5/auxpass {adverb} seen/VBN/0/root")
        graph = policy.predict("1", s.segment, s.tags, s.tree, s.mentions)
        flags += [frame.flags.negated for frame in construct(graph, {s.mentions[0]: 1.0})]
    assert flags == [True, False]


def test_an_offset_moves_one_stage(annotated):
    recipe = EventsRecipe("linear", iterations=2)
    *_, policy = fit_policy(untrained_policy(annotated, recipe), annotated, recipe, seed=1)
    parsed = next(item.sentence for item in annotated if "induce" in item.sentence.lemmas)
    actor = Actor(Problem(policy, parsed, "1"), policy.weights)
    roles = [
        {e.role for e in actor.search(o).edges} for o in ({}, {"Cause": -99}, {"triggers": -99})
    ]
    assert roles == [{"Theme", "Cause"}, {"Theme"}, set()]


def test_a_linear_recipe_trains_resumes_and_runs_on_raw_text(toy_model, toy_data, tmp_path):
    def train(output, iterations):
        (tmp_path / "linear.toml").write_text(
            f'base = "searn"\nencoder.model = {json.dumps(str(toy_model))}\n'
            f"events.iterations = {iterations}\n"
            f'corpus = [{{ name = "g", schema = "ge", layers = ["events"], train = "g.jsonl" }}]'
        )
        return bioextract("train", tmp_path / "linear.toml", "--data", tmp_path, "-o", output)

    corpus = records((toy_data / "genes.jsonl").read_text())
    kept = ("id", "text", "entities", "events")  # without trees, so that the model parses it
    (tmp_path / "g.jsonl").write_text(lines(*({k: r[k] for k in kept} for r in corpus)))
    assert "Parsing 100 documents" in train(tmp_path / "model", 2).stderr
    assert "Resuming after iteration 2" in train(tmp_path / "model", 3).stderr
    before, after = read_card(toy_model), read_card(tmp_path / "model")
    assert after.default == before.default and "events/ge" not in after.calibration

    stdin = lines({"text": "ABC induces DEF expression ."})
    flags = ["--model", tmp_path / "model", "--schema", "ge", "--threshold", "events=0"]
    (record,) = records(bioextract("run", *flags, stdin=stdin).stdout)
    assert [(e["type"], [a["ref"] for a in e["args"]]) for e in record["events"]] == [
        ("Gene_expression", ["T2"]),
        ("Positive_regulation", ["E1", "T1"]),
    ]
