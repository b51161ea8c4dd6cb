"""The GENIA term corpus: nested `cons` elements, inline in XML."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from lxml import etree

from bioextract.document import Document, Entity, Span
from bioextract.errors import BioextractError, RecordError
from bioextract.formats.records import Record, checked, open_bytes

# A coordination, "(AND G#cell_type G#cell_type)", is no mention in the corpus's usual form.
_TYPE = re.compile(r"\s*G#([^\s()]+)")


def read(path: Path) -> Iterator[Record]:
    with open_bytes(path) as stream:
        articles = etree.iterparse(stream, tag="article", resolve_entities=False, no_network=True)
        try:
            for _, article in articles:
                yield checked(partial(_document, article), path, article.sourceline)
                article.clear()
        except etree.XMLSyntaxError as error:
            raise BioextractError(f"{path} is not well-formed XML: {error}") from error


def _document(article: etree._Element) -> Document:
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
