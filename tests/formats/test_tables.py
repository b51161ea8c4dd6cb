import csv
import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.inputs import EXPECTED, PAPERS, records_of, table, texts, until_fault, warnings


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize(
    "above", ["", "sep={}\n", "Abstracts, 2024\n\n", "Abstract\n", 'Query{0}"p53"{0}\n{0}{0}\n']
)
def test_the_header_is_found_below_any_title(tmp_path, delimiter, above):
    content = above.format(delimiter) + table(PAPERS, delimiter) + delimiter * 2 + "\n"
    for name in ("a.csv", "a.txt"):
        assert texts(records_of(tmp_path / name, content)) == EXPECTED


@given(
    st.lists(st.text('a ,;|"\n\\1', min_size=1).filter(str.strip), min_size=1, max_size=4),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_the_csv_module_writes_is_read_back(cells, delimiter, quoting):
    papers = [{"id": str(n), "text": cell, "last": "x"} for n, cell in enumerate(cells)]
    with tempfile.TemporaryDirectory() as folder:
        found = records_of(Path(folder, "a.csv"), table(papers, delimiter, quoting=quoting))
    assert texts(found) == [(paper["id"], paper["text"]) for paper in papers]


@pytest.mark.parametrize(
    "header",
    [
        "PubMed ID,Title,Abstract,Year,Document Type",
        "Pubmed Id,Article Title,Abstract,Publication Year,Document Type",
        "PM,TI,AB,PY,Publication types",
        "DOI,Title,Abstract Note,Publication Year,PUBLICATION_TYPE",
    ],
)
def test_the_columns_of_databases_are_known(tmp_path, header):
    (document,) = records_of(tmp_path / "a.csv", f"{header}\n7,T.,A.,2020.0,Review; Letter\n")
    assert (document.id, document.text) == ("7", "T.\nA.")
    assert document.meta == {"year": 2020, "publication_types": ["Review", "Letter"]}


@pytest.mark.parametrize("cell", ["1234.0", " 1234 ", '"1,234"', "1.234E+03", '"=""1234"""'])
def test_an_id_that_was_saved_as_a_number_is_restored(tmp_path, cell):
    assert texts(records_of(tmp_path / "a.csv", f"pmid,text\n{cell},A.\n")) == [("1234", "A.")]


def test_an_id_that_lost_its_digits_is_rejected(tmp_path):
    assert "lost digits" in records_of(tmp_path / "a.csv", "pmid,text\n3.13E+07,A.\n")[0].cause


@pytest.mark.parametrize("cell", ["", "NaN", "NA", "null", "[No abstract available]"])
def test_a_null_abstract_is_none(tmp_path, cell):
    found = records_of(tmp_path / "a.csv", f"pmid,title,abstract\n{cell},T.,{cell}\n")
    assert (texts(found), warnings(found)) == ([("a-1", "T.")], [])


@pytest.mark.parametrize("cell", ['"Smart" drugs', '"Smart drugs', 'A 5" disc', '"'])
def test_a_stray_quotation_mark_in_tsv_is_text(tmp_path, cell):
    content = f'id\ttext\n1\t{cell}\n2\tplain\n3\tends with 5"\n'
    expected = [("1", cell), ("2", "plain"), ("3", 'ends with 5"')]
    assert texts(records_of(tmp_path / "a.tsv", content)) == expected


@pytest.mark.parametrize("last", ["c", '"c, d"'])
def test_a_quotation_mark_left_open_in_csv_costs_its_own_row(tmp_path, last):
    first, *rest = records_of(tmp_path / "a.csv", f'id,text\n1,"a\nmore\n2,b\n3,{last}\n')
    assert (first.line, first.content) == (2, b'1,"a\nmore') and "not closed" in first.cause
    assert texts(rest) == [("2", "b"), ("3", last.strip('"'))]


def test_rows_inside_a_quoted_cell_are_warned_of(tmp_path):
    (warning,) = warnings(records_of(tmp_path / "a.csv", 'id,text\n1,"a\n2,b\n3,5"\n'))
    assert "look like rows" in warning


def test_ragged_rows_are_read_as_far_as_that_is_safe(tmp_path):
    content = "id,title,abstract,note\n1,T,A\n2,T,A,n,,\n3,T\n4,T,A,B,n\nTotal: 4\n"
    found = records_of(tmp_path / "a.csv", content)
    assert texts(found[:3]) == [("1", "T\nA"), ("2", "T\nA"), ("3", "T")]
    assert ["line 4 ends before" in warning for warning in warnings(found)] == [True]
    assert [(r.line, "the header has 4" in r.cause) for r in found[3:]] == [(5, True), (6, True)]


def test_titles_without_abstracts_are_read_with_one_warning(tmp_path):
    found = records_of(tmp_path / "a.csv", "PMID,Title,Summary\n1,T.,S.\n2,U.,S.\n")
    (warning,) = warnings(found)
    assert texts(found) == [("1", "T."), ("2", "U.")] and "Summary" in warning


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        (repr(["It's 5\xa0µg.", 'So "B".']), 'T.\nIt\'s 5\xa0µg. So "B".'),
        (json.dumps(["α 😀", "B."]), "T.\nα 😀 B."),
        ("['A.'\n 'B.']", "T.\nA. B."),
        ("[]", "T."),
        ("['Smart' drugs]", "T.\n['Smart' drugs]"),
    ],
)
def test_an_abstract_that_was_a_list_is_joined(tmp_path, cell, text):
    content = table([{"pmid": "1", "title": "T.", "abstract": cell}])
    assert texts(records_of(tmp_path / "a.csv", content)) == [("1", text)]


def test_a_deletion_survives_being_saved_as_a_table(tmp_path):
    found = records_of(tmp_path / "a.csv", "pmid,title,abstract,delete\n1,T,A,False\n2,,,True\n")
    assert [document.deleted for document in found] == [False, True]


def test_web_of_science_quotes_nothing_and_ends_its_rows_with_a_tab(tmp_path):
    content = 'PT\tTI\tDT\tAB\tPM\nJ\t"Smart" drugs\tReview\tA.\t7\t\n'
    (document,) = records_of(tmp_path / "savedrecs.txt", content)
    assert (document.id, document.text) == ("7", '"Smart" drugs\nA.')
    assert document.meta == {"publication_types": ["Review"]}


def test_a_single_column_may_hold_commas(tmp_path):
    found = records_of(tmp_path / "a.csv", 'abstract\nOne, two.\n"Three, ""four""."\n')
    assert texts(found) == [("a-1", "One, two."), ("a-2", 'Three, "four".')]


@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
@pytest.mark.parametrize(
    ("content", "listed"),
    [("key;story\n1;It is so.\n", "key, story"), ("1\tIt is so.\n2\tSo is this.\n", "1, It is")],
)
def test_a_table_without_a_known_column_is_an_error(tmp_path, name, content, listed):
    found, message = until_fault(tmp_path / name, content)
    assert not found and f"fields found: {listed}" in message and "--text-field" in message
