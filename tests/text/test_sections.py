from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bioextract.document import Document
from bioextract.text.markup import plain_text
from bioextract.text.sections import find_sections, paragraph_starts, sections_of
from bioextract.text.segments import segment


def bodies(text):
    return [(s.kind, plain_text(text[s.body : s.end]).text.strip()) for s in find_sections(text)]


@pytest.mark.parametrize(
    "text",
    [
        "OBJECTIVE: Why. MAIN OUTCOME MEASURES: How. RESULTS: What.",
        "Background and Aims: Why. Materials & methods: How. Findings: What.",
        "BACKGROUND:Why.METHODS:How.METHODS AND RESULTS:What.",
        "OBJECTIVE(S): Why. Method(s): How. AUTHORS' RESULTS: What.",
        "Aims. Why. Design. How. Results. What.",
        "(1) Background: Why. (2) Methods: How. (3) Results: What.",
        "BACKGROUND Why. METHODS How. RESULTS What.",
        "Introduction\n\nWhy.\n\n2. Methods\r\nHow.\nRESULTS\nWhat.\n",
        "<h4>Purpose</h4>Why.<h4>Methods</h4>How.<h4>Results</h4>What.",
    ],
)
def test_headings_are_known_in_their_usual_forms(text):
    assert bodies(text) == [("introduction", "Why."), ("methods", "How."), ("results", "What.")]


@pytest.mark.parametrize(
    "text",
    [
        "Case report\nA man fell ill.",
        "The results were as follows: all died. Patients were assigned 1:1.",
        "NASBAS: A new assay. It works.",
        "We saw two things. Results. That is all.",
    ],
)
def test_titles_and_prose_hold_no_heading(text):
    assert find_sections(text) == []


def test_an_abstract_holds_its_own_sections_and_an_unknown_heading_ends_one():
    text = "Abstract\nAIM: Why. LESSONS: None.\nResults\nWhat. Methods: no heading here."
    assert bodies(text) == [
        ("abstract", "AIM: Why. LESSONS: None."),
        ("introduction", "Why."),
        ("other", "None."),
        ("results", "What. Methods: no heading here."),
    ]


def test_the_inputs_own_sections_win_if_they_have_offsets():
    text = "AIM: Why. RESULTS: What."
    own = [{"label": "Study design", "start": 0, "end": 24}, {"title": "Results"}, "x"]
    assert [s[:4] for s in sections_of(Document("1", text, sections=own))] == [
        (0, 24, "Study design", "methods")
    ]
    assert sections_of(Document("1", text, sections=own[1:])) == find_sections(text)


PARTS = ["Abstract", "RESULTS", "Aim", "(1) ", "Methods", ":", ".", " ", "\n", "It", "<p>", "<b>"]


@given(st.lists(st.sampled_from([*PARTS, "\nAbstract\n", ". Aim: "]), max_size=14).map("".join))
def test_sections_lie_in_the_text_and_never_cross(text):
    sections = find_sections(text)
    assert all(0 <= s.start < s.body <= s.end <= len(text) for s in sections)
    assert all(a.end <= b.start or a.end >= b.end for a, b in combinations(sections, 2))


def test_a_line_break_ends_a_paragraph_unless_the_text_is_wrapped():
    def starts(text):
        return paragraph_starts(text, segment(Document("1", text)).sentences)

    assert starts("A title.\nOne. Two.\nThree.<p>Four.") == [True, True, False, True, True]
    line = "The cells were grown in a medium that was changed on each of"
    wrapped = f"A title.\n{line}\nthe days that followed, and they were counted on the last day.\n"
    assert starts(f"{wrapped}{line}\nthe days.\n\nThey died.") == [True, True, False, True]
