"""JATS, PMC's full text: the title, the abstracts, the body by section, and the captions."""

from typing import Any

from bioextract.document import Document
from bioextract.formats.layouts.metadata import citation_meta
from bioextract.formats.layouts.structured import kind_of, section
from bioextract.formats.layouts.xml_text import text_of
from bioextract.formats.streams.xml_elements import Element
from bioextract.text.sections import ABSTRACT, OTHER

SETS = ("pmc-articleset",)

_CAPTIONS = "captions"
_SECTIONS = ("sec", "app", "boxed-text")
_FLOATS = ("fig", "table-wrap", "supplementary-material")
_GROUPS = frozenset(
    """list list-item def-list disp-quote statement caption fig-group table-wrap-group
    table-wrap-foot fn-group fn media""".split()
)
_LEFT_OUT = frozenset(
    """ref-list table array graphic inline-graphic object-id alt-text permissions sec-meta
    kwd-group""".split()
)
# These may stand inside a paragraph, whose sentences they would cut. They follow it instead.
_APART = frozenset((*_FLOATS, "fig-group", "table-wrap-group", "boxed-text", "list", "fn"))
_NOT_IN_A_PARAGRAPH = _APART | (_LEFT_OUT - {"inline-graphic"})
_RETRACTIONS = ("retraction-forward", "retraction")


def is_layout(element: Element) -> bool:
    return element.find("front/article-meta") is not None or element.find("body/*") is not None


def document_from(article: Element, fallback_id: str) -> Document:
    about = next(article.iterfind("front/article-meta"), article)
    titles = (about.find(f"title-group/{tag}") for tag in ("article-title", "subtitle"))
    paper = _Paper(": ".join(filter(None, (text_of(title, _APART) for title in titles))))
    for abstract in about.findall("abstract") or about.findall("trans-abstract"):
        paper.add_section(abstract, ABSTRACT)
    for path in ("body/*", "back/sec", "back/app-group/app", "floats-group/*", "floats-wrap/*"):
        for element in article.iterfind(path):
            paper.add(element, None)
    if (body := article.find("body")) is not None:
        paper.add_text(" ".join((body.text or "").split()))
    related = (link.get("related-article-type") for link in about.iterfind("related-article"))
    meta = citation_meta(
        year=min(filter(None, map(text_of, about.iterfind("pub-date/year"))), default=None),
        types=[article.get("article-type", "")],
        retracted=any(kind in _RETRACTIONS for kind in related)
        and article.get("article-type") != "retraction",
        version=about.findtext(".//article-version"),
    )
    sections = [item for item in paper.sections if item["start"] < item["end"]]
    text = "".join(paper.pieces)
    return Document(_id(about) or fallback_id, text, sections=sections or None, meta=meta or None)


def _id(about: Element) -> str | None:
    ids = {item.get("pub-id-type"): text_of(item) for item in about.iterfind("article-id")}
    pmc = ids.get("pmc") or ids.get("pmcid")
    return ids.get("pmid") or (pmc and f"PMC{pmc.removeprefix('PMC')}") or ids.get("doi")


class _Paper:
    """The title's line, and then headings and paragraphs with a blank line between them."""

    def __init__(self, title: str) -> None:
        self.pieces = [title]
        self.sections: list[dict[str, Any]] = []
        self._size = len(title)
        self._separator = "\n" if title else ""

    def add_text(self, text: str) -> None:
        if text:
            self.pieces += [self._separator, text]
            self._size += len(self._separator) + len(text)
            self._separator = "\n\n"

    def add(self, element: Element, outer: str | None) -> None:
        if element.tag in _SECTIONS:
            heading = text_of(element.find("title"), _APART)
            own = kind_of(heading)
            own = kind_of(element.get("sec-type", "")) if own == OTHER else own
            # "Patients" under "Results" is no methods section, but an abstract has all kinds.
            inherits = outer not in (None, OTHER, ABSTRACT) or own == OTHER
            self.add_section(element, (outer or OTHER) if inherits else own)
        elif element.tag in _FLOATS:
            self.add_section(element, _CAPTIONS)
        elif element.tag in _GROUPS:
            self._add_children(element, outer)
        elif element.tag not in _LEFT_OUT and not (outer == _CAPTIONS and _is_table(element)):
            self.add_text(text_of(element, _NOT_IN_A_PARAGRAPH))
            self._add_apart(element, outer)

    def add_section(self, element: Element, kind: str) -> None:
        label, title = (text_of(element.find(tag), _APART) for tag in ("label", "title"))
        own = section(self._size + len(self._separator), 0, title or label, kind)
        self.sections.append(own)
        self.add_text(f"{label} {title}".strip())
        self._add_children(element, kind, but=("label", "title"))
        own["end"] = self._size

    def _add_children(self, element: Element, kind: str | None, but: tuple[str, ...] = ()) -> None:
        if any(text and text.strip() for text in (element.text, *(e.tail for e in element))):
            self.add_text(text_of(element, {*_NOT_IN_A_PARAGRAPH, *but}))  # text without its <p>
            self._add_apart(element, kind)
            return
        for child in element:
            if child.tag not in but:
                self.add(child, kind)

    def _add_apart(self, element: Element, outer: str | None) -> None:
        for child in element:
            if child.tag in _APART:
                self.add(child, outer)
            elif child.tag not in _LEFT_OUT:
                self._add_apart(child, outer)


def _is_table(element: Element) -> bool:
    return element.tag.endswith("}table")  # in OASIS's model
