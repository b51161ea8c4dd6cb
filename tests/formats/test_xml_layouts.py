import pytest

from bioextract.document import Document
from tests.inputs import (
    EXPECTED,
    LAYOUTS,
    article,
    citation,
    medline,
    records_of,
    texts,
    until_fault,
)

MATH = """<mml:math>
  <mml:mfrac> <mml:mi>a</mml:mi> <mml:mn>2</mml:mn> </mml:mfrac>
  <mml:annotation>no</mml:annotation>
</mml:math>"""


@pytest.fixture
def parse(tmp_path):
    return lambda content: records_of(tmp_path / "a.xml", content)


def sections(document):
    return [
        (s["heading"], s["kind"], document.text[s["start"] : s["end"]]) for s in document.sections
    ]


def test_a_structured_abstract_keeps_its_labels(parse):
    abstract = (
        '<AbstractText Label="UNLABELLED">First.</AbstractText>'
        '<AbstractText Label="WHAT WE DID" NlmCategory="METHODS">This.</AbstractText>'
        '<AbstractText Label="Findings" NlmCategory="UNASSIGNED">That.</AbstractText>'
        "<CopyrightInformation>Ours.</CopyrightInformation>"
    )
    (document,) = parse(medline(citation(abstract=abstract)))
    assert document.text == "T.\nFirst. WHAT WE DID: This. Findings: That."
    assert sections(document) == [
        ("WHAT WE DID", "methods", "WHAT WE DID: This."),
        ("Findings", "results", "Findings: That."),
    ]


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<i>TP53</i> and Ca<sup>2+</sup>  rise", "TP53 and Ca2+  rise"),
        ("P &lt; 0.05,&#xa0;&beta;<!-- </PubmedArticle> -->s", "P < 0.05,\xa0βs"),
        ("<![CDATA[a </PubmedArticle> &beta;]]>", "a </PubmedArticle> &beta;"),
        (f"of {MATH} each", "of a/2 each"),
        ("\n    wrapped\n    lines\n  ", "wrapped lines"),
    ],
)
def test_inline_markup_gives_its_words(parse, markup, text):
    assert texts(parse(medline(citation(abstract=markup)))) == [("1", f"T.\n{text}")]


def test_other_titles_and_abstracts_stand_in(parse):
    other = '<OtherAbstract Language="{}"><AbstractText>{}</AbstractText></OtherAbstract>'
    element = citation(
        title="[Not Available].",
        abstract="",
        article="<VernacularTitle>Titre.</VernacularTitle>",
        rest=other.format("fre", "Non.") + other.format("eng", "Yes."),
    )
    assert texts(parse(medline(element))) == [("1", "Titre.\nYes.")]


def test_dates_retractions_books_and_deletions_come_in_order(parse):
    date = "<PubDate><MedlineDate>Winter 1998-1999</MedlineDate></PubDate>"
    link = '<CommentsCorrections RefType="RetractionIn"><PMID>9</PMID></CommentsCorrections>'
    content = medline(
        citation(
            article=f"<Journal><JournalIssue>{date}</JournalIssue></Journal>",
            rest=f"<CommentsCorrectionsList>{link}</CommentsCorrectionsList>",
        ),
        '<DeleteCitation><PMID Version="2">2</PMID><PMID>3</PMID></DeleteCitation>',
        "<PubmedBookArticle><BookDocument><PMID>4</PMID><Book><BookTitle>B</BookTitle></Book>"
        "<PublicationType>Review</PublicationType></BookDocument></PubmedBookArticle>",
    )
    assert parse(content) == [
        Document("1", "T.\nA.", meta={"year": 1998, "retracted": True, "version": 1}),
        Document("2", "", meta={"version": 2}, deleted=True),
        Document("3", "", deleted=True),
        Document("4", "B", meta={"publication_types": ["Review"]}),
    ]


@pytest.mark.parametrize(
    "bad", [citation(title="R & D"), citation(title="<i>open"), citation().partition("</Art")[0]]
)
def test_a_malformed_record_costs_only_itself(parse, bad):
    first, rejected, last = parse(medline(citation("7"), bad, citation("8")))
    assert (first.id, last.id) == ("7", "8")
    assert (rejected.line, rejected.content) == (6, bad.strip().encode())


def test_a_document_that_is_cut_anywhere_is_an_error(tmp_path):
    content = LAYOUTS["medline.xml"].rstrip()
    for size in range(2, len(content), 3):
        found, message = until_fault(tmp_path / "a.xml", content[:size])
        assert texts(found) == EXPECTED[: content[:size].count("</PubmedArticle>")]
        assert "XML is" in message


def test_no_entity_is_expanded_or_dropped(tmp_path, parse):
    (secret := tmp_path / "secret").write_text("private")
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    doctype = f'[<!ENTITY e0 "ha]>"><!-- it\'s -->{laughs}<!ENTITY s SYSTEM "{secret.as_uri()}">]'
    records = citation(title="&e12;"), citation(title="&s;"), citation(rest="<Note>&s;</Note>")
    laughing, prying, harmless = parse(medline(*records, doctype=doctype))
    assert "&e12; is not expanded" in laughing.cause and "&s; is not" in prying.cause
    assert harmless.text == "T.\nA."


def test_a_paper_is_read_by_section(parse):
    figure = "<fig><label>Fig 1</label><caption><title>Cells.</title><p>Red.</p></caption></fig>"
    formula = (
        r"<inline-formula><alternatives><tex-math>\usepackage{x}\begin{document}$$x$$"
        r"\end{document}</tex-math><inline-graphic/></alternatives></inline-formula>"
    )
    rest = f"""<body>
      <sec><title>Results</title>
        <p>We saw p53<sup><xref>1</xref>,<xref>2</xref></sup>{figure}rise.</p>
        <sec><title>Patients</title>
          <p>All {formula}:<list><list-item><p>one</p></list-item></list></p>
          <table-wrap><caption><p>Doses.</p></caption><table><tr><td>5</td></tr></table></table-wrap>
        </sec></sec></body>
      <back><ref-list><ref><article-title>Cited.</article-title></ref></ref-list></back>"""
    about = "<pub-date><year>2008</year></pub-date><pub-date><year>2007</year></pub-date>"
    content = article(about=about, rest=rest).replace("<article>", '<article xmlns="urn:jats">')
    (document,) = parse(content)
    caption, patients = "Fig 1\n\nCells.\n\nRed.", "Patients\n\nAll x:\n\none\n\nDoses."
    results = f"Results\n\nWe saw p53 [1,2] rise.\n\n{caption}\n\n{patients}"
    assert (document.text, document.meta) == (f"T.\nA.\n\n{results}", {"year": 2007})
    assert sections(document) == [
        ("", "abstract", "A."),
        ("Results", "results", results),
        ("Fig 1", "captions", caption),
        ("Patients", "results", patients),
        ("", "captions", "Doses."),
    ]


@pytest.mark.parametrize(
    ("root", "name"),
    [("publications", "publication"), ("result", "doc"), ("result", "hit"), ("collection", "row")],
)
def test_the_records_of_a_users_own_xml_are_the_elements_around_the_texts(parse, root, name):
    content = LAYOUTS["plain.xml"].replace("<data>", f"<{root}><title>All</title>")
    content = content.replace("</data>", f"</{root}>").replace("row", name)
    assert texts(parse(content)) == EXPECTED


@pytest.mark.parametrize("name", ["summary/block", "block"])
def test_named_fields_find_the_records_of_any_xml(tmp_path, name):
    study = "<study><nct>N{0}</nct><summary><block>Text {0}.</block></summary></study>"
    content = f"<studies>{study.format(1)}{study.format(2)}</studies>"
    found = records_of(tmp_path / "a.xml", content, id="nct", text=(name,))
    assert texts(found) == [("N1", "Text 1."), ("N2", "Text 2.")]


def test_a_name_that_no_element_may_have_names_no_record(tmp_path):
    found, message = until_fault(tmp_path / "a.xml", "<all><a(><text>A.</text></a(></all>")
    assert not found and "elements found: all, a(" in message


def test_endnotes_styles_are_no_labels(parse):
    (document,) = parse(
        "<xml><records><record><titles><title><style>T.</style></title></titles>"
        "<dates><year><style>2020</style></year></dates><accession-num>7</accession-num>"
        '<abstract><style>On </style><style face="italic">p53</style></abstract>'
        "</record></records></xml>"
    )
    assert document == Document("7", "T.\nOn p53", meta={"year": 2020})


def test_tagged_citations_are_unwrapped_and_keep_what_they_say(tmp_path):
    content = (
        "PMID- 1\nDP  - 2006 Mar\nTI  - A long \n      title.\nPT  - Letter\nRIN - Gut. 2007\n"
        "PMID- 2\nBTI - A book\nOAB - Other.\n"
    )
    meta = {"year": 2006, "publication_types": ["Letter"], "retracted": True}
    expected = [Document("1", "A long title.", meta=meta), Document("2", "A book\nOther.")]
    assert records_of(tmp_path / "a.txt", content) == expected
