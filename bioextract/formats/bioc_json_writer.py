"""Writing BioC JSON: one collection, with a document on each line."""

import io
from collections.abc import Iterable, Iterator

from bioextract.document import Document
from bioextract.formats.bioc_writer import (
    COLLECTION_INFONS,
    SOURCE,
    Annotation,
    Link,
    Passage,
    contents,
)
from bioextract.formats.jsonl_writer import Json, json_text

_HEAD = {"source": SOURCE, "date": "", "key": "", "infons": COLLECTION_INFONS, "documents": []}
FRAME = (json_text(_HEAD).removesuffix("]}") + "\n", ",\n", "\n]}\n")


def render(document: Document) -> tuple[bytes, dict[str, object]]:
    """The document's object, and whether it meets each of the format's limits."""
    infons, passages, links, lost = contents(document)
    pieces = _object(
        {"id": document.id, "infons": infons},
        passages=(_passage(passage, document.text) for passage in passages),
        relations=map(_link, links),
    )
    stream = io.BytesIO()
    stream.writelines(piece.encode() for piece in pieces)
    return stream.getvalue(), lost


def _object(fields: Json, **arrays: Iterable[Iterable[str]]) -> Iterator[str]:
    """Piece by piece, since a long document's annotations would be huge as dictionaries."""
    yield json_text(fields).removesuffix("}")
    for key, items in arrays.items():
        yield f',"{key}":['
        for number, item in enumerate(items):
            yield "," if number else ""
            yield from item
        yield "]"
    yield "}"


def _passage(passage: Passage, text: str) -> Iterator[str]:
    start, end = passage.span
    return _object(
        {"infons": passage.infons, "offset": start, "text": text[start:end]},
        sentences=(),
        annotations=(_annotation(item, text) for item in passage.annotations),
        relations=(),
    )


def _annotation(annotation: Annotation, text: str) -> Iterator[str]:
    quote = text[slice(*annotation.extent)]
    locations = [{"offset": a, "length": b - a} for a, b in annotation.locations]
    return _object(
        {"id": annotation.id, "infons": annotation.infons, "text": quote, "locations": locations}
    )


def _link(link: Link) -> Iterator[str]:
    nodes = [{"refid": name, "role": role} for role, name in link.nodes]
    return _object({"id": link.id, "infons": link.infons, "nodes": nodes})
