"""MEDLINE's citations, books and deletions: in XML, and in the JSON that mirrors it."""

from typing import Any

from bioextract.document import Document
from bioextract.formats.fields import MISSING, find
from bioextract.formats.layouts.metadata import citation_meta
from bioextract.formats.layouts.structured import Part, titled
from bioextract.formats.layouts.xml_text import text_of
from bioextract.formats.streams.xml_elements import Element

CITATIONS = ("PubmedArticle", "PubmedBookArticle", "MedlineCitation", "BookDocument")
DELETIONS = ("DeleteCitation", "DeleteDocument")
SETS = ("PubmedArticleSet", "PubmedBookArticleSet", "MedlineCitationSet", "BookDocumentSet")

_NO_TITLE = ("", "[Not Available].", "[Not Available]")
_RETRACTION = "CommentsCorrectionsList/CommentsCorrections[@RefType='RetractionIn']"
_DATES = (
    "Journal/JournalIssue/PubDate/Year",
    "Journal/JournalIssue/PubDate/MedlineDate",
    "Book/PubDate/Year",
    "Book/PubDate/MedlineDate",
    "ArticleDate/Year",
)


def document_from(element: Element, fallback_id: str) -> Document:
    citation = next(element.iter("MedlineCitation", "BookDocument"), element)
    article = next(citation.iterchildren("Article"), citation)  # a book has none
    pmid = next(citation.iterchildren("PMID"), None)
    text, sections = titled(_title(article), _abstract(citation, article))
    types = article.findall("PublicationTypeList/PublicationType")
    meta = citation_meta(
        year=next(filter(None, map(article.findtext, _DATES)), None),
        types=map(text_of, types or article.iterchildren("PublicationType")),
        retracted=citation.find(_RETRACTION) is not None,
        version=None if pmid is None else pmid.get("Version"),
    )
    return Document(text_of(pmid) or fallback_id, text, sections=sections, meta=meta or None)


def deletion(pmid: Element) -> Document:
    meta = citation_meta(version=pmid.get("Version"))
    return Document(text_of(pmid), "", meta=meta or None, deleted=True)


def _title(article: Element) -> str:
    title = text_of(next(article.iterchildren("ArticleTitle"), None))
    if title not in _NO_TITLE:
        return title
    others = (text_of(article.find(path)) for path in ("VernacularTitle", "Book/BookTitle"))
    return next(filter(None, others), title)


def _abstract(citation: Element, article: Element) -> list[Part]:
    """The publisher's own, or else another's, in English if there is one."""
    others = sorted(
        citation.iterchildren("OtherAbstract"), key=lambda e: e.get("Language", "eng") != "eng"
    )
    for abstract in (*article.iterchildren("Abstract"), *others):
        parts = [
            Part(text_of(part), part.get("Label", ""), part.get("NlmCategory", ""))
            for part in abstract.iterchildren("AbstractText")
        ]
        if any(part.text for part in parts):
            return parts
    return []


def flattened(citation: Any) -> dict[str, Any]:
    """A `MedlineCitation` in JSON, under the keys of an ordinary record."""

    def first(*paths: str) -> Any:
        values = (find(citation, path) for path in paths)
        return next((value for value in values if value is not MISSING and value), None)

    links = first("CommentsCorrectionsList.CommentsCorrections.RefType")
    return {
        "pmid": first("PMID"),
        "version": first("PMID.Version"),
        "title": first("Article.ArticleTitle", "Article.VernacularTitle"),
        "abstract": first("Article.Abstract.AbstractText", "OtherAbstract.AbstractText"),
        "year": first(*(f"Article/{path}" for path in _DATES)),
        "publication_types": first("Article.PublicationTypeList"),
        "retracted": "RetractionIn" in (links if isinstance(links, list) else [links]),
    }
