"""Seeded mutations of a sample for every parser. FUZZ_ROUNDS makes the run longer."""

import gzip
import json
import os
import pickle
import random
import re
import signal
from contextlib import contextmanager, suppress
from dataclasses import replace

import pytest

from bioextract.document import ROOT, Arc, Document, Syntax, find_fault
from bioextract.errors import BioextractError
from bioextract.formats.fields import Fields
from bioextract.formats.reading import read
from bioextract.formats.rendering import render
from tests.exports import PAPER, files, written
from tests.inputs import LAYOUTS, article, citation, json_lines, medline, saved

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "30"))
ARCS = (Arc(1, 0, "nsubj", 0.5), Arc(ROOT, 1, "root"))
PARSED = Document(
    "1", "It binds", ((0, 8),), syntax=Syntax(((0, 2), (3, 8)), ("A", "B"), ARCS, ARCS)
)
QUOTED = {"id": "a", "type": "X", "text": ["p53"], "offsets": [[0, 3]]}
OTHER_JSON = [
    {
        "passages": [QUOTED],
        "entities": [QUOTED | {"normalized": [{"db_name": "n", "db_id": "1"}]}],
        "relations": [{"id": "r", "arg1_id": "a", "arg2_id": "a"}],
        "events": [{"id": "e", "trigger": QUOTED, "arguments": [{"role": "T", "ref_id": "a"}]}],
    },
    {
        "text": "p53",
        "denotations": [{"id": "T1", "span": {"begin": 0, "end": 3}, "obj": "X"}],
        "attributes": [{"subj": "T1", "pred": "id", "obj": "1"}],
        "relations": [{"id": "R1", "subj": "T1", "pred": "_lexicallyChainedTo", "obj": "T1"}],
    },
    {"MedlineCitation": {"PMID": {"#text": "1"}, "Article": {"ArticleTitle": ["T"]}}},
    {"abstract": [{"label": "A", "text": "x"}], "meta": {"year": 2000}, "sections": [{"start": 0}]},
    {"id": {"0": 1}, "text": {"0": "a"}},
    {"columns": ["id", "text"], "data": [[1, "a"]]},
    {"abstract_inverted_index": {"a": [0]}, "pubTypeList": {"pubType": ["a"]}, "retracted": True},
]
BODY = """<body><sec><title>Results</title><p>a<sup><xref>1</xref></sup><fig><caption><p>b</p>
</caption></fig><mml:math><mml:mfenced><mml:mi>&beta;</mml:mi></mml:mfenced></mml:math></p></sec>
</body>"""
GENIA = """<set><article><articleinfo><bibliomisc>1</bibliomisc></articleinfo><title><sentence>
<cons sem="G#a"><cons sem="G#b">IL-2</cons> gene</cons>.</sentence></title></article></set>"""


def own_files(name):
    return {
        os.path.join(os.path.dirname(key), "1" + os.path.basename(key)): content
        for key, content in render(PAPER, name).files.items()
    }


SAMPLES = {
    **{name: {name: content} for name, content in LAYOUTS.items()},
    **{name: {"a": written(name, PAPER)} for name in ("bioc-xml", "bioc-json", "pubtator")},
    **{name: own_files(name) for name in ("standoff", "brat", "biodrb")},
    "ours": {"a.jsonl": written("jsonl", PAPER, PARSED, replace(PAPER, deleted=True))},
    "other json": {"a.jsonl": json_lines(OTHER_JSON)},
    "quoted": {"a.csv": 'sep=;\nid;text;year\n1;"a\n""b"";c";2000\n2.0;\\"d;\n3;["\\n"];\n'},
    "jats": {"a.xml": article(rest=BODY)},
    "deletions": {
        "a.xml": medline(
            citation(abstract='<AbstractText Label="A"><![CDATA[x]]><!-- c --></AbstractText>'),
            '<DeleteCitation><PMID Version="1">2</PMID></DeleteCitation>',
            doctype='[<!ENTITY a "b">]',
        )
    },
    "genia": {"a.xml": GENIA},
    "text": {"a.txt": "Café. Two."},
    "gzip": {"a.gz": gzip.compress(LAYOUTS["a.csv"].encode(), mtime=0)},
    "utf-16": {"a.csv": LAYOUTS["a.csv"].encode("utf-16")},
    "conllu": {"a.conllu": written("conllu", PARSED)},
    "chemprot": {f"a{key}": content for key, content in files("chemprot-tables", PAPER).items()},
    "relations": {"a.tsv": "1\tCPR:4\tArg1:T1\tArg2:T2\n"},
    "pgr": {
        "a.tsv": "FILE_ID\tSENTENCE\tGENE\n1\tp53 pain\tp53\tpain\t1\t2\t0\t3\t4\t8\tTrue\tC\n"
    },
    "semeval": {"a.txt": '1\t"A <e1>b</e1> <e2>c</e2>."\nCause-Effect(e1,e2)\nComment:\n\n'},
    "answers": {"a.txt": "1\tOther\n2\tCause-Effect(e1,e2)\n"},
    "nerel": {
        "texts/1.txt": "p53 pain",
        "a-ent.tsv": "document_id\tentity_type\tentity_text\tentity_span\n1\tG\tp53\t0-3\n",
        "a-rel.tsv": "document_id\trelation\thead_type\thead_span\ttail_type\ttail_span\n"
        "1\tR\tG\t0-3\tG\t0-3\n",
    },
    "brat config": own_files("brat") | {"annotation.conf": "[entities]\nGene\n[events]\nB\tT:G\n"},
}
PIECES = [
    *(bytes([byte]) for byte in b"\"'\\\n\r\t\0 ,;:|<>&{}[]-#\xff\xc3"),
    *rb"\ud800 \u0000 &#0; &x; <!-- <![CDATA[ <?x NaN 1e999 -1 0 null ../ <e1> %ff".split(),
    *(text.encode() for text in ("\ufeff", "²", "٣", "\u2028", "9" * 5000, "[" * 2000)),
]
VALUES = [
    None,
    True,
    -1,
    0,
    10**30,
    1.5,
    float("inf"),
    "",
    "x",
    [],
    {},
    [[]],
    [None],
    [{}],
    {"a": 1},
]
FIELDS = [Fields(), Fields(), Fields("pmid", ("title", "passages.text"), ("meta", "a.b", "id"))]


def with_another_value(value, chance):
    if not (isinstance(value, dict | list) and value) or chance.random() < 0.15:
        return chance.choice(VALUES)
    key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
    value[key] = with_another_value(value[key], chance)
    return value


def mutated(data, chance):
    lines = data.split(b"\n")
    at = chance.randrange(len(lines))
    if chance.random() < 0.6:
        with suppress(ValueError, RecursionError):  # a change of type, which keeps the JSON valid
            value = json.loads(lines[at].rstrip(b","))
            lines[at] = json.dumps(with_another_value(value, chance)).encode()
            return b"\n".join(lines)
    tokens = re.findall(rb"(?s)</?\w+>|\w+|.", data) or [b""]
    start = chance.randrange(len(tokens))
    end = start + chance.choice([0, 1, 1, 1, 3, 20])
    other = chance.randrange(len(tokens))
    tokens[start:end] = chance.choice(
        [[], [chance.choice(PIECES)], [chance.choice(PIECES)], tokens[other : other + end - start]]
    )
    return b"".join(tokens[: start if chance.random() < 0.05 else None])


@contextmanager
def time_limit(seconds):
    """Of the processor's time, so that a busy machine fails nothing."""
    previous = signal.signal(signal.SIGVTALRM, lambda *_: pytest.fail("the reader hangs"))
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)


def check(folder, fields=FIELDS[0]):
    with time_limit(10), suppress(BioextractError):
        for record in read([folder], allow_bare=True, fields=fields):
            pickle.dumps(record)
            if isinstance(record, Document):
                assert record.origin and find_fault(record) is None
                json.loads(render(record, "jsonl").files[".jsonl"], parse_constant=pytest.fail)
                str(record.warnings).encode()
            else:
                assert str(record).encode() and record.content and record.is_whole


@pytest.mark.parametrize("name", SAMPLES)
def test_no_mutation_crashes_or_hangs_a_reader(tmp_path, name):
    clean = {saved(tmp_path / key, content) for key, content in SAMPLES[name].items()}
    found = list(read([tmp_path], allow_bare=True))
    assert found and all(isinstance(record, Document) for record in found)
    chance = random.Random(name)
    for _ in range(ROUNDS):
        path = chance.choice(sorted(clean))
        data = original = path.read_bytes()
        for _ in range(chance.choice([1, 1, 2, 5])):
            data = mutated(data, chance)
        path.write_bytes(data)
        check(tmp_path, chance.choice(FIELDS))
        path.write_bytes(original)


@pytest.mark.parametrize(
    ("start", "repeated", "end"),
    [
        ('1\t"<e1>', "a</e1><e2>b</e2><e1>", ""),
        ("id,text\n", '1,a","b\n', ""),
        ("id\ttext\n", '1\t"a b c d e f g h\n', ""),
        ('[{"text": "', '\\"', ""),
        ('{"a": ', '{"results": ', ""),
        ('<?xml version="1.0"?><!DOCTYPE a [', "<!--", ""),
        ('<?xml version="1.0"?><a ', "b='", ""),
        ("<PubmedArticle><ArticleTitle>\n", " " * 8, "x</ArticleTitle></PubmedArticle>"),
        ("<PubmedArticle>&x;", "<!-- --><![CDATA[]]>&y", "</PubmedArticle>"),
        ("PMID- 1\nAB  - a\n", "      b\n", ""),
        ("1|t|T\n1\t0\t1\tT\tX\t", "a|", "\t" + "a" * 100),
    ],
    ids=range(11),
)
def test_long_repetition_takes_linear_time(tmp_path, start, repeated, end):
    saved(tmp_path / "a.txt", start + repeated * (200_000 // len(repeated)) + end)
    check(tmp_path)
