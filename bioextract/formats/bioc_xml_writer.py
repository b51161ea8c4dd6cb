"""Writing BioC XML, piece by piece: a tree of a long document's elements would be huge."""

import io
import re
from collections.abc import Iterator

from bioextract.document import Document
from bioextract.formats.bioc_writer import COLLECTION_INFONS, SOURCE, Contents, Infons, contents

_FORBIDDEN = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")  # even as a reference
# A parser makes a newline of a raw CR, and in an attribute a space of a raw newline or tab.
_IN_TEXT = re.compile(r"[&<>\r\x7f-\x9f\u2028\u2029]")
_IN_AN_ATTRIBUTE = re.compile(rf'{_IN_TEXT.pattern}|["\n\t]')
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}


def render(document: Document) -> tuple[bytes, dict[str, object]]:
    """The document's element, and whether it meets each of the format's limits."""
    found = contents(document)
    element, replaced = io.BytesIO(), 0
    for piece in _document(document, found):
        allowed, count = _FORBIDDEN.subn(_stand_in, piece)
        element.write(allowed.encode())
        replaced += count
    return element.getvalue(), found.lost | {"control characters": replaced}


def _stand_in(match: re.Match[str]) -> str:
    """One character for one, so that offsets hold."""
    return " " if match[0].isspace() else "\ufffd"


def _document(document: Document, found: Contents) -> Iterator[str]:
    text = document.text
    yield f"  <document>\n    <id>{_text(document.id)}</id>\n{_infons(found.infons, 2)}"
    for infons, (start, end), annotations in found.passages:
        yield f"    <passage>\n{_infons(infons, 3)}      <offset>{start}</offset>\n"
        yield f"      <text>{_text(text[start:end])}</text>\n"
        for annotation in annotations:
            locations = "".join(
                f'        <location offset="{a}" length="{b - a}"/>\n'
                for a, b in annotation.locations
            )
            yield (
                f"      <annotation id={_quoted(annotation.id)}>\n"
                f"{_infons(annotation.infons, 4)}{locations}"
                f"        <text>{_text(text[slice(*annotation.extent)])}</text>\n"
                "      </annotation>\n"
            )
        yield "    </passage>\n"
    for name, infons, nodes in found.links:
        ends = "".join(f"      <node refid={_quoted(to)} role={_quoted(r)}/>\n" for r, to in nodes)
        yield f"    <relation id={_quoted(name)}>\n{_infons(infons, 3)}{ends}    </relation>\n"
    yield "  </document>\n"


def _infons(infons: Infons, depth: int) -> str:
    indent = "  " * depth
    return "".join(
        f"{indent}<infon key={_quoted(k)}>{_text(v)}</infon>\n" for k, v in infons.items()
    )


def _text(text: str) -> str:
    return _IN_TEXT.sub(_reference, text)


def _quoted(value: str) -> str:
    return f'"{_IN_AN_ATTRIBUTE.sub(_reference, value)}"'


def _reference(match: re.Match[str]) -> str:
    return _ENTITIES.get(match[0]) or f"&#{ord(match[0])};"


FRAME = (
    '<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE collection SYSTEM "BioC.dtd">\n'
    f"<collection>\n  <source>{SOURCE}</source>\n  <date></date>\n  <key></key>\n"
    + _infons(COLLECTION_INFONS, 1),
    "",
    "</collection>\n",
)
