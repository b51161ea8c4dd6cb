"""The shipped model, on sentences that any working model gets right."""

from dataclasses import replace
from itertools import pairwise

import pytest
import torch
from hypothesis import given, settings

from benchmarks.events.validity import standoff_faults
from bioextract.assembly import Findings, assemble
from bioextract.card import find_model
from bioextract.document import LAYERS, ROOT, Document, Entity, find_fault
from bioextract.encoders.precision import choose_dtype, lower_precision
from bioextract.entities.mentions import Mention, Node
from bioextract.errors import UsageError
from bioextract.formats import standoff
from bioextract.formats.reading import read_strictly
from bioextract.model import load_model
from bioextract.pipeline import Pipeline
from bioextract.plan import Request, make_plan
from bioextract.relations.classifier import Link
from tests.shell import EXAMPLES
from tests.shell import ROOT as CHECKOUT
from tests.strategies import texts

DOCUMENTS = list(read_strictly([EXAMPLES]))


@pytest.fixture(scope="module")
def model():
    return load_model(find_model("en"))


def annotate(model, documents, **request):
    return Pipeline(model, make_plan(model.card, Request(**request)))(documents)


def claims(document):
    """Each prediction in words, without its id, mapped to its score."""
    words = {e.id: f"{e.type}:{document.text[e.start : e.end]}" for e in document.entities}
    found = {(words[e.id], e.start): e.score for e in document.entities}
    starts = {e.id: e.start for e in document.entities}
    for r in document.relations or ():
        stance = "not " * r.negated + "maybe " * r.speculated
        claim = f"{stance}{r.type}({words[r.head]}, {words[r.tail]})"
        found[claim, starts[r.head], starts[r.tail]] = r.score
    for e in document.events or ():
        args = ", ".join(f"{role}={words[ref]}" for role, ref in e.args)
        words[e.id] = f"{'not ' * e.negated}{e.type}({args})"
        starts[e.id] = (e.trigger, *(starts[ref] for _, ref in e.args))
        found[words[e.id], starts[e.id]] = e.score
    return found


def said(model, text, **request):
    (document,) = annotate(model, [Document("1", text)], **request)
    return {claim[0] for claim in claims(document)}


def test_relations_nested_mentions_and_nested_events_are_found(model):
    assert "INHIBITOR(Chemical:Imatinib, Gene:ABL1)" in said(model, "Imatinib inhibits ABL1.")
    assert {"Gene:CD23", "RNA:CD23 mRNA"} <= said(model, "IL-4 increases CD23 mRNA levels.")
    nested = "Positive_regulation(Theme=Phosphorylation(Theme=Gene:STAT6), Cause=Gene:IL-4)"
    assert nested in said(model, "IL-4 induces the phosphorylation of STAT6 in B cells.")


def test_a_mention_never_binds_one_nested_in_it(model):
    entities = (
        Entity("T1", "Gene", 0, 12),
        Entity("T2", "Gene", 7, 12),
        Entity("T3", "Gene", 22, 26),
    )
    source = Document("1", "Active STAT6 binds to CD23.", entities=entities)
    (document,) = annotate(model, [source], given_entities=True, thresholds={"events": 0})
    themes = [
        {ref for _, ref in event.args} for event in document.events if event.type == "Binding"
    ]
    assert themes and not any({"T1", "T2"} <= group for group in themes)


def test_a_denied_event_is_flagged(model):
    found = said(model, "CD19 was not expressed in these cells.")
    assert "not Gene_expression(Theme=Gene:CD19)" in found


def test_an_aim_is_a_speculated_event(model):
    source = Document("1", "We examined whether IL-4 regulates the expression of CD23.")
    (document,) = annotate(model, [source])
    flags = {event.type: event.speculated for event in document.events}
    assert flags == {"Gene_expression": False, "Regulation": True}


def test_sites_and_locations_are_arguments_and_no_mentions(model):
    text = "We saw tyrosine phosphorylation of STAT6 and nuclear translocation of STAT1."
    assert {
        "Phosphorylation(Theme=Protein:STAT6, Site=Entity:tyrosine)",
        "Localization(Theme=Protein:STAT1, ToLoc=Entity:nuclear)",
    } <= said(model, text, schema="ge")
    (document,) = annotate(model, [Document("1", text)], schema="ge")
    assert {e.type: e.given for e in document.entities} == {"Protein": True, "Entity": False}
    assert not any("Entity" in claim for claim in said(model, text, thresholds={"events": 1}))
    (merged,) = annotate(model, [Document("1", text)], thresholds={"events": 0})
    assert len({entity.parts for entity in merged.entities}) == len(merged.entities)


def test_the_standoff_is_valid_for_the_shared_task(model):
    listed = Document("x", "STAT1 and STAT3 bind the CD23 promoter, but do not interact with JAK2.")
    everything = {"schema": "ge", "thresholds": dict.fromkeys(LAYERS, 0)}
    files = [standoff.render(d) for d in annotate(model, [*DOCUMENTS, listed], **everything)]
    assert [list(standoff_faults(f[".a1"], f[".a2"])) for f in files] == [[]] * len(files)
    assert "Theme2:" in files[-1][".a2"] and "\tNegation E" in files[-1][".a2"]


@pytest.mark.parametrize(
    ("text", "claim"),
    [
        ("Imatinib did not inhibit ABL1.", "not INHIBITOR"),
        ("Imatinib is not a substrate of ABL1.", "not SUBSTRATE"),
        ("Imatinib did not increase ABL1 expression.", "not INDIRECT-UPREGULATOR"),
        ("Imatinib failed to activate ABL1.", "not ACTIVATOR"),
        ("Imatinib may inhibit ABL1.", "maybe INHIBITOR"),
        ("We examined the inhibition of ABL1 by Imatinib.", "maybe INHIBITOR"),
    ],
)
def test_a_denied_or_hedged_relation_is_flagged(model, text, claim):
    found = said(model, text, layers=frozenset(["relations"]))
    assert found == {"Chemical:Imatinib", "Gene:ABL1", f"{claim}(Chemical:Imatinib, Gene:ABL1)"}


def test_pgr_relates_given_entities_or_borrows_the_models_genes_and_diseases(model):
    entities = (Entity("g", "Gene", 13, 18), Entity("d", "Disease", 25, 33))
    source = Document("1", "Mutations in SCN1A cause epilepsy.", entities=entities)
    for given_entities in (True, False):
        (document,) = annotate(model, [source], schema="pgr", given_entities=given_entities)
        assert ("Association(Gene:SCN1A, Phenotype:epilepsy)", 13, 25) in claims(document)
    without_diseases = replace(model.card, default={"Gene": "drugprot"})
    with pytest.raises(UsageError, match="without --given-entities"):
        make_plan(without_diseases, Request(schema="pgr"))


def test_the_default_finds_the_whole_merged_inventory(model):
    text = (
        "The EGFR T790M mutation is rare in melanoma. Cisplatin damaged the kidney in rats. "
        "HeLa cells lack CD4 mRNA. The IL-2 promoter is active in T cells."
    )
    assert {
        *("Gene:EGFR", "Variant:T790M", "Disease:melanoma", "Chemical:Cisplatin", "Species:rats"),
        *("Anatomy:kidney", "CellLine:HeLa", "RNA:CD4 mRNA", "CellType:T cells"),
        *("Gene:IL-2", "DNA:IL-2 promoter"),
    } <= said(model, text)


def test_a_name_has_one_type_in_its_document_and_its_outvoted_relations_go(model):
    source = Document("1", "Abc binds KIT. Abc rose. Abc fell.", entities=())
    pipeline = Pipeline(model, make_plan(model.card, Request(frozenset(LAYERS[:2]))))
    drug, gene, target = (
        Mention(Node(first, first + 1, kind), kind, 0.99)
        for first, kind in ((0, "Chemical"), (0, "Gene"), (2, "Gene"))
    )
    (passage,) = pipeline.prepare(source)
    link = Link(drug.node, target.node, "INHIBITOR", 0.99, 0.0)

    def written(*later):
        findings = [Findings([drug, target], [link]), *(Findings([m]) for m in later)]
        document = assemble(passage.document, passage.split, findings, pipeline.plan)
        return [e.type for e in document.entities], len(document.relations)

    assert written(drug, gene) == (["Chemical", "Gene", "Chemical", "Chemical"], 1)
    assert written(gene, gene) == (["Gene"] * 4, 0)


@pytest.mark.parametrize(
    ("schema", "expected"),
    [
        ("bc5cdr", {"Chemical:Cisplatin", "Disease:renal failure"}),
        ("biored", {"ChemicalEntity:Cisplatin", "DiseaseOrPhenotypicFeature:renal failure"}),
        ("nerel-bio", {"CHEM:Cisplatin", "DISO:renal failure", "ANATOMY:renal"}),
    ],
)
def test_a_schema_of_mentions_answers_in_its_own_labels(model, schema, expected):
    assert expected <= said(model, "Cisplatin can cause renal failure.", schema=schema)


def test_the_chosen_forest_is_written_and_read(model):
    def run(**forest):
        everything = {"layers": frozenset(LAYERS), "thresholds": dict.fromkeys(LAYERS, 0)}
        return annotate(model, DOCUMENTS[:1], forest=forest, **everything)[0]

    tree, five, ten = run(kind="tree"), run(kind="kbest", k=5), run(kind="kbest")
    assert tree.syntax.forest == tree.syntax.tree == ten.syntax.tree
    assert set(tree.syntax.forest) < set(five.syntax.forest) < set(ten.syntax.forest)
    assert set(run(gamma=0.3).syntax.forest) < set(run(gamma=0.01).syntax.forest)
    assert tree.entities == ten.entities and tree.relations != ten.relations


def test_a_schema_answers_in_its_own_labels(model):
    found = said(model, "Imatinib inhibits ABL1.", schema="chemprot")
    assert "CPR:4(CHEMICAL:Imatinib, GENE:ABL1)" in found
    with pytest.raises(UsageError, match="the schema chemprot has no events layer"):
        said(model, "", schema="chemprot", layers=frozenset(["events"]))


@pytest.mark.parametrize("layers", [["entities"], ["relations"], ["events"], LAYERS[:3]])
def test_raising_a_threshold_only_removes_and_nothing_dangles(model, layers):
    found = []
    for threshold in (0, 0.3, 0.8, 1):
        documents = annotate(model, DOCUMENTS, thresholds=dict.fromkeys(layers, threshold))
        assert [find_fault(document) for document in documents] == [None] * len(documents)
        scores = [x.score for d in documents for layer in layers for x in getattr(d, layer)]
        assert min(scores, default=1) >= threshold
        found.append({(d.id, *item) for d in documents for item in claims(d).items()})
    assert all(low >= high for low, high in pairwise(found)) and found[0] > found[-1]


def test_one_layer_gives_the_same_predictions_with_just_the_mentions_it_needs(model):
    (whole,) = annotate(model, DOCUMENTS[:1])
    (part,) = annotate(model, DOCUMENTS[:1], layers=frozenset(["relations"]))
    assert part.events is None and part.relations == whole.relations != ()
    assert {e.id for e in part.entities} == {x for r in part.relations for x in (r.head, r.tail)}


def test_given_entities_keep_their_ids_and_none_is_added(model):
    entities = (Entity("R1", "CHEMICAL", 0, 8), Entity("g", "GENE-Y", 18, 22))
    source = Document("1", "Imatinib inhibits ABL1 and KIT.", entities=entities)
    (document,) = annotate(model, [source], given_entities=True)
    assert document.entities == tuple(replace(entity, score=1.0) for entity in entities)
    assert [(r.id, r.head, r.tail) for r in document.relations] == [("R2", "R1", "g")]


def test_syntax_gives_a_tree_for_each_sentence_and_a_forest(model):
    source = Document("1", "Imatinib inhibits ABL1. The cells die.")
    (document,) = annotate(model, [source], layers=frozenset(["syntax"]))
    syntax = document.syntax
    assert document.entities is None and syntax.tags[4:7] == ("DT", "NNS", "VBP")
    assert [arc.head for arc in syntax.tree] == [1, ROOT, 1, 1, 5, 6, ROOT, 6]
    assert min(arc.probability for arc in syntax.forest) >= 0.2
    assert {arc for arc in syntax.tree if arc.probability > 0.21} <= set(syntax.forest)


def test_a_document_does_not_depend_on_its_neighbours(model):
    for source, together in zip(DOCUMENTS, annotate(model, DOCUMENTS), strict=True):
        assert claims(annotate(model, [source])[0]) == pytest.approx(claims(together), abs=2e-3)


@settings(max_examples=40)
@given(texts)
def test_any_text_gives_a_consistent_document(model, text):
    everything = {"layers": frozenset(LAYERS), "thresholds": dict.fromkeys(LAYERS, 0)}
    (document,) = annotate(model, [Document("1", text)], **everything)
    assert document.text == text and find_fault(document) is None


def test_the_hard_texts_give_consistent_documents(model):
    sources = list(read_strictly([CHECKOUT / "tests/data/hard-texts.jsonl"]))
    documents = annotate(model, sources, layers=frozenset(LAYERS))
    assert [find_fault(document) for document in documents] == [None] * len(sources)


@pytest.mark.parametrize(
    ("device", "dtype"), [("cpu", "int8"), ("cpu", "bf16"), ("cuda", "fp32"), ("cuda", "bf16")]
)
def test_other_devices_and_precisions_agree_on_confident_predictions(model, device, dtype):
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("needs CUDA")
    try:
        choose_dtype(dtype, torch.device(device))
    except UsageError as error:
        pytest.skip(str(error))
    lowered = load_model(find_model("en"))
    lower_precision(lowered.network.to(device).encoder, dtype)
    results = (annotate(m, DOCUMENTS, layers=frozenset(LAYERS)) for m in (model, lowered))
    for exact, close in zip(*results, strict=True):
        assert {c for c, score in claims(exact).items() if score > 0.8} <= claims(close).keys()
