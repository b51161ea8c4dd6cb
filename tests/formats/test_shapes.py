"""Real files of each layout, against a reading of them with the standard library alone."""

import csv
import json
import re
from xml.etree import ElementTree

from bioextract.formats.reading import read_strictly

KEYS = ("title", "abstract", "abstractText", "content", "text", "ArticleTitle", "AbstractText")


def in_json(value):
    if isinstance(value, list):
        return [text for item in value for text in in_json(item)]
    if not isinstance(value, dict):
        return [value] if isinstance(value, str) else []
    inner = "articles documents resultList result passages MedlineCitation Article Abstract".split()
    return [text for key in (*KEYS, *inner) for text in in_json(value.get(key))]


def in_xml(path):
    for element in ElementTree.parse(path).iter():
        if element.tag in ("ArticleTitle", "AbstractText"):
            yield element.get("Label", "") + ":" * ("Label" in element.attrib)
            yield from element.itertext()
        elif element.tag == "passage":
            yield element.findtext("text")


def expected(path):
    content = path.read_text("utf-8")
    if path.suffix == ".jsonl":
        return in_json([json.loads(line) for line in content.split("\n") if line])
    return {
        ".json": lambda: in_json(json.loads(content)),
        ".xml": lambda: in_xml(path),
        ".csv": lambda: (row["Title"] for row in csv.DictReader(content.splitlines())),
        ".nbib": lambda: re.findall(r"^(?:TI|AB)  - (.*(?:\n {6}.*)*)", content, re.MULTILINE),
        ".pubtator": lambda: re.findall(r"\|[ta]\|(.*)", content),
    }[path.suffix]()


def letters(texts):
    return "".join("".join(texts).split())


def test_each_shape_gives_its_count_and_its_whole_text(shared):
    folder = shared / "inputs" / "shapes"
    counts = re.findall(r"^\| (\S+) \| (\d+) \|", (folder / "README.md").read_text(), re.MULTILINE)
    assert len(counts) == len(list(folder.iterdir())) - 1
    for name, count in counts:
        documents = [d for d in read_strictly([folder / name]) if not d.deleted]
        assert len(documents) == int(count), name
        assert all(re.fullmatch(r"(PMC)?\d{4,}", d.id) for d in documents), name
        if name != "jats.nxml":
            assert letters(d.text for d in documents) == letters(expected(folder / name)), name
    whole = [d for d in read_strictly([folder]) if not d.deleted]
    assert len(whole) == sum(int(count) for _, count in counts)


def test_a_real_paper_has_every_paragraph_and_no_reference(shared):
    path = shared / "inputs" / "shapes" / "jats.nxml"
    (document,) = read_strictly([path])
    root, text = ElementTree.parse(path), letters(document.text)
    for part in ("front/article-meta/abstract", "body"):
        for element in (*root.iterfind(f"{part}//p"), *root.iterfind(f"{part}//title")):
            assert letters(element.itertext()) in text
    assert not any(letters(e.itertext()) in text for e in root.iterfind("back//article-title"))
