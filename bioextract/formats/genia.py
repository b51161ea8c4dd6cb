"""The GENIA term corpus: nested `cons` elements, inline in XML."""

import re

from lxml import etree

from bioextract.document import Document, Entity, Span
from bioextract.errors import RecordError

ROOT = "set"
# A coordination, "(AND G#cell_type G#cell_type)", is no mention in the corpus's usual form.
_TYPE = re.compile(r"\s*G#([^\s()]+)")


def document_from(article: etree._Element) -> Document:
    name = article.findtext("articleinfo/bibliomisc")
    if not name:
        raise RecordError("the article has no articleinfo/bibliomisc, so it is not GENIA's")
    text = ""
    sentences: list[Span] = []
    terms: list[tuple[int, int, str]] = []
    for part in ("title", "abstract"):
        for index, sentence in enumerate(article.iterfind(f"{part}/sentence")):
            text += "" if not text else " " if index else "\n"
            start = len(text)
            text += _flatten(sentence, start, terms)
            if len(text) > start:
                sentences.append((start, len(text)))
    terms.sort(key=lambda term: (term[0], -term[1]))
    entities = (Entity(f"T{n}", label, a, b) for n, (a, b, label) in enumerate(terms, 1))
    return Document(name.strip(), text, tuple(sentences), tuple(entities))


def _flatten(element: etree._Element, start: int, terms: list[tuple[int, int, str]]) -> str:
    """An element's text, which begins at `start`; its typed terms are added to `terms`."""
    text = element.text or ""
    for child in element:
        if isinstance(child.tag, str):  # not a comment
            text += _flatten(child, start + len(text), terms)
        text += child.tail or ""
    label = _TYPE.match(element.get("sem", ""))
    if label and text.strip():
        first = start + len(text) - len(text.lstrip())
        terms.append((first, start + len(text.rstrip()), label[1]))
    return text
