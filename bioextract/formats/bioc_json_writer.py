"""Writing BioC JSON: one collection, with a document on each line."""

from bioextract.document import Document
from bioextract.formats.bioc_writer import COLLECTION_INFONS, SOURCE, Annotation, contents
from bioextract.formats.jsonl_writer import Json, json_text

_HEAD = {"source": SOURCE, "date": "", "key": "", "infons": COLLECTION_INFONS, "documents": []}
FRAME = (json_text(_HEAD).removesuffix("]}") + "\n", ",\n", "\n]}\n")


def render(document: Document) -> tuple[str, dict[str, object]]:
    """The document's object, and whether it meets each of the format's limits."""
    infons, passages, links, lost = contents(document)
    text = document.text
    record = {
        "id": document.id,
        "infons": infons,
        "passages": [
            {
                "infons": passage.infons,
                "offset": passage.span[0],
                "text": text[slice(*passage.span)],
                "sentences": [],
                "annotations": [_annotation(item, text) for item in passage.annotations],
                "relations": [],
            }
            for passage in passages
        ],
        "relations": [
            {
                "id": link.id,
                "infons": link.infons,
                "nodes": [{"refid": name, "role": role} for role, name in link.nodes],
            }
            for link in links
        ],
    }
    return json_text(record), lost


def _annotation(annotation: Annotation, text: str) -> Json:
    return {
        "id": annotation.id,
        "infons": annotation.infons,
        "text": text[slice(*annotation.extent)],
        "locations": [{"offset": a, "length": b - a} for a, b in annotation.locations],
    }
