"""Writing BioDRB's pipe format, in the corpus's own folders."""

import re

from bioextract.document import DiscourseRelation, Document
from bioextract.formats import biodrb
from bioextract.formats.brat_config import LIKE_AN_ESCAPE, escaped

FOLDERS = (f"{biodrb.ANNOTATIONS}/Genia", f"{biodrb.TEXTS}/Genia")
_UNSAFE = re.compile(rf"\||[^\S ]|{LIKE_AN_ESCAPE}")  # what could end a column or a line


def render(document: Document) -> dict[str, str]:
    """The content of the document's files, by folder and suffix."""
    annotations, texts = FOLDERS
    lines = "".join(map(_line, document.discourse or ()))
    return {f"{annotations}/.txt": lines, f"{texts}/.txt": document.text}


def _line(relation: DiscourseRelation) -> str:
    columns = list(biodrb.usual_columns(relation.kind))
    for name, value in relation.attributes:
        if name in biodrb.OTHER_COLUMNS:  # standoff gives an empty value back as a binary one
            columns[biodrb.OTHER_COLUMNS[name]] = value if isinstance(value, str) else ""
    columns[biodrb.KIND] = relation.kind
    columns[biodrb.CONNECTIVE] = biodrb.spell(relation.connective)
    columns[biodrb.INSERTED] = relation.inserted or ""
    columns[biodrb.SENSE] = relation.sense or ""
    columns[biodrb.SENSE2] = relation.sense2 or ""
    columns[biodrb.ARG1] = biodrb.spell(relation.arg1)
    columns[biodrb.ARG2] = biodrb.spell(relation.arg2)
    return "|".join(_UNSAFE.sub(escaped, column) for column in columns) + "\n"


def losses(document: Document) -> dict[str, bool]:
    """Whether the discourse layer has each of the things that no column holds."""
    relations = document.discourse or ()
    return {
        "notes, normalisations or other attributes than BioDRB's": any(
            r.note or r.normalisations or dict(r.attributes).keys() - biodrb.OTHER_COLUMNS.keys()
            for r in relations
        ),
        "offsets inside the words of a text with CRLF or a byte-order mark": bool(
            biodrb.moved_for_windows(relations, document.text)
        ),
    }
