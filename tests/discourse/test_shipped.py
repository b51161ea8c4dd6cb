"""The shipped discourse layer, on sentences that any working one gets right."""

from dataclasses import replace
from itertools import pairwise

import pytest

from bioextract.card import find_model
from bioextract.document import Document
from bioextract.formats.reading import read_strictly
from bioextract.model import load_model
from bioextract.pipeline import Pipeline
from bioextract.plan import Request, make_plan
from tests.shell import EXAMPLES, bioextract, lines, records

DOCUMENTS = [*read_strictly([EXAMPLES]), Document("x", "It bound. However, it did not act.")]


@pytest.fixture(scope="module")
def model():
    return load_model(find_model("en"))


def annotate(model, documents, **request):
    plan = make_plan(model.card, Request(frozenset(["discourse"]), **request))
    return Pipeline(model, plan)(documents)


def said(model, text, **request):
    (document,) = annotate(model, [Document("1", text)], **request)

    def quote(parts):
        return "|".join(text[start:end] for start, end in parts)

    return [
        (r.kind, r.sense, *map(quote, (r.connective, r.arg1, r.arg2))) for r in document.discourse
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "The mice died because the drug blocked insulin secretion.",
            ("Cause.Reason", "because", "The mice died", "the drug blocked insulin secretion"),
        ),
        (
            "In order to measure apoptosis, we stained the cells.",
            ("Purpose.Goal", "In order to", "we stained the cells", "measure apoptosis"),
        ),
        (
            "The mice died (because we had starved them).",
            ("Cause.Reason", "because", "The mice died", "we had starved them"),
        ),
        (
            "If the cells grow, then they divide.",
            ("Condition.Hypothetical", "If|then", "they divide", "the cells grow"),
        ),
        (
            "The trial was stopped owing to a lack of patients.",
            ("Cause.Reason", "owing to", "The trial was stopped", "a lack of patients"),
        ),
        (
            "The kinase was active. The mice, however, were healthy.",
            (
                "Concession.Contra-expectation",
                "however",
                "The kinase was active",
                "The mice|were healthy",
            ),
        ),
        (
            "Ca<sup>2+</sup> levels rose, whereas the cells lost <i>TP53</i>.",
            ("Contrast", "whereas", "Ca<sup>2+</sup> levels rose", "the cells lost <i>TP53</i>"),
        ),
    ],
)
def test_a_connective_gets_its_arguments_and_sense_and_displaces_the_implicit(
    model, text, expected
):
    assert said(model, text) == [("Explicit", *expected)]


@pytest.mark.parametrize(
    "text",
    [
        "IL-2 and IL-4 bind to receptors that are expressed by T cells.",
        "A trial of aspirin.\nOBJECTIVE: To assess the effect of aspirin on stroke.",
    ],
)
def test_other_uses_of_the_same_words_are_no_connectives(model, text):
    assert said(model, text) == []


def test_adjacent_sentences_of_a_paragraph_are_related_and_headings_left_out(model):
    text = "A title.\nMETHODS: The cells were lysed. The lysate was centrifuged.\n\nAll died."
    ((kind, _, *quotes),) = said(model, text)
    assert (kind, quotes) == (
        "Implicit",
        ["", "The cells were lysed", "The lysate was centrifuged"],
    )


def test_an_altlex_has_its_expression_inside_its_second_argument(model):
    claim = "These results indicate that the kinase is required for growth"
    ((kind, sense, expression, _, arg2),) = said(model, f"The mutant cells did not grow. {claim}.")
    assert (kind, sense, arg2) == ("AltLex", "Cause.Claim", claim)
    assert expression.startswith("These results indicate")


def test_a_new_section_of_an_abstract_has_no_relation_to_the_last(model):
    text = "METHODS: We enrolled 40 patients. RESULTS: The mean age was 61 years."
    assert said(model, text) == [
        ("NoRel", None, "", "We enrolled 40 patients", "The mean age was 61 years")
    ]


def test_raising_the_threshold_only_removes(model):
    found = [
        {(d.id, replace(r, id="")) for d in documents for r in d.discourse}
        for threshold in (0, 0.3, 0.8)
        for documents in [annotate(model, DOCUMENTS, thresholds={"discourse": threshold})]
    ]
    assert all(low > high for low, high in pairwise(found)) and found[-1]


def test_the_forest_that_the_other_layers_read_makes_no_difference(model):
    assert annotate(model, DOCUMENTS, forest={"gamma": 0.99}) == annotate(model, DOCUMENTS)


def test_a_document_does_not_depend_on_its_neighbours(model):
    def scores(document):
        return {replace(r, score=None): r.score for r in document.discourse}

    for source, together in zip(DOCUMENTS, annotate(model, DOCUMENTS), strict=True):
        assert scores(annotate(model, [source])[0]) == pytest.approx(scores(together), abs=2e-3)


def test_it_is_on_by_default_with_sections_and_the_claims_of_each_argument():
    text = "RESULTS: Imatinib inhibits ABL1. Therefore, the expression of MYC falls."
    source = lines({"id": "1", "text": text})
    (record,) = records(bioextract("run", stdin=source).stdout)
    (relation,) = record["discourse"]
    assert record["sections"] == [{"start": 0, "end": 72, "heading": "RESULTS", "kind": "results"}]
    assert relation["sense"].startswith("Cause.") and "R1" in relation["arg1_refs"]
    expression = next(e["id"] for e in record["events"] if e["type"] == "Gene_expression")
    assert expression in relation["arg2_refs"] and expression not in relation["arg1_refs"]
    assert "discourse" not in records(bioextract("run", "--schema", "ge", stdin=source).stdout)[0]


def test_given_connectives_keep_their_ids_and_spans_and_none_is_added():
    text = "The cells grew, and the mice died because they starved. They were buried."
    wrong = {"sense": "Contrast", "arg1": [[0, 1]], "arg2": [[1, 2]]}
    given = {"id": "D1", "kind": "Explicit", "connective": [[16, 19]], **wrong}
    source = lines({"id": "1", "text": text, "discourse": [given]})
    flags = ["--given-connectives", "--layers"]
    (record,) = records(bioextract("run", *flags, "discourse", stdin=source).stdout)
    own, implicit = record["discourse"]
    assert (own["id"], own["connective"], own["arg1"]) == ("D1", [[16, 19]], [[0, 14]])
    assert own["sense"] == "Conjunction" and (implicit["id"], implicit["kind"]) == (
        "D2",
        "Implicit",
    )
    assert "entities" not in record
    assert (
        "needs the discourse" in bioextract("run", *flags, "events", stdin=source, status=2).stderr
    )


def test_a_given_connective_with_nothing_to_connect_is_reported():
    given = {
        "id": "D7",
        "kind": "Explicit",
        "connective": [[0, 4]],
        "arg1": [[0, 1]],
        "arg2": [[1, 2]],
    }
    source = lines({"id": "1", "text": "Thus.", "discourse": [given]})
    assert (
        "1: left out the given connectives"
        in bioextract("run", "--given-connectives", stdin=source).stderr
    )
